import { formatAge } from '../../../base/durations.ts';
import { count } from '../../../base/text.ts';
import type { BranchNode } from '../../../model/branch-tree.ts';
import type { Area } from '../layout.ts';
import { scrolledTo } from '../layout.ts';
import type { BranchesView } from '../state.ts';
import type { Line } from '../text/line.ts';
import { fit, paragraph, rule, spaces, spread, text, under } from '../text/line.ts';

function branchLine(
  { name, stem, isCurrent, turns, latest, tip }: BranchNode,
  isMarked: boolean,
  column: number,
  width: number,
  now: number,
): Line {
  const label: Line = [
    text(stem, 'rule'),
    text(isCurrent ? '● ' : '○ ', isCurrent ? 'success' : 'muted'),
    text(name, isCurrent ? 'strong' : ''),
  ];
  const marks: Line = isMarked ? [text('‹marked› ', 'accent')] : [];
  const facts = text(` ${count(turns, 'turn')} ${formatAge(now - Date.parse(tip.time)).padStart(4)} `, 'muted');
  return spread([...fit(label, column), ...marks, text(latest, 'muted')], [facts], width);
}

export function branchesLines({ nodes, cursor, mark }: BranchesView, { width, height }: Area, now: number): Line[] {
  const column = Math.min(width >> 1, Math.max(...nodes.map(({ stem, name }) => stem.length + name.length)) + 4);
  const top = scrolledTo(0, cursor, height - 1, nodes.length);
  const rows = nodes.slice(top, top + height - 1).map((node, index) => {
    const line = branchLine(node, node.name === mark, column, width - 2, now);
    return top + index === cursor ? under('selection', [text(' ›', 'strong'), ...line]) : [spaces(2), ...line];
  });
  const about =
    'A branch is a line of code and conversation together. Start one to try another way, and keep this one.';
  return [
    rule([text('Branches', 'strong')], [], width),
    ...rows,
    ...(nodes.length < 2 ? [[], ...paragraph(about, width, 'muted', 2)] : []),
  ];
}
