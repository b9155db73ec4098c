import { scrolledTo } from '../../layout.ts';
import { cellWidth, fitPath } from '../../text/cells.ts';
import { countsLine } from '../../text/counts.ts';
import { clip, fit, type Line, spaces, text, under } from '../../text/line.ts';
import { type PlanItem, planItems } from './items.ts';
import type { PlanView } from './state.ts';

const VERB_STYLES: Readonly<Record<string, string>> = {
  restore: 'plus',
  change: 'plus',
  delete: 'minus',
  conflict: 'error',
  leave: 'warning',
};

function itemLine({ verb, path, counts, note }: PlanItem, pathWidth: number): Line {
  const [name] = text(path);
  return [
    text(`${verb} `.padEnd(8), VERB_STYLES[verb]),
    ...fit([[fitPath(name, pathWidth), verb === 'leave' ? 'muted' : '']], pathWidth),
    ...(counts ? countsLine(counts, 5) : []),
    text(`  ${note}`, 'muted'),
  ];
}

/** As many of the plan's files as fit, scrolled to the selected one. */
export function fileLines(view: PlanView, width: number, height: number): Line[] {
  const items = planItems(view);
  const room = items.length > height ? Math.max(1, height - 1) : height;
  const top = view.cursor === null ? 0 : scrolledTo(0, view.cursor, room, items.length);
  const visible = items.slice(top, top + room);
  const longestPath = Math.max(0, ...visible.map(({ path }) => cellWidth(text(path)[0])));
  const pathWidth = Math.min(longestPath, Math.max(14, width - 32));
  const lines = visible.map((item, index) => {
    const line = clip(itemLine(item, pathWidth), width - 4);
    return top + index === view.cursor ? under('selection', fit([text(' › '), ...line], width)) : [spaces(3), ...line];
  });
  const hidden = items.length - top - visible.length;
  return hidden > 0 ? [...lines, [text(`   and ${hidden} more`, 'muted')]] : lines;
}
