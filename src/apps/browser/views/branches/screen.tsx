import { Box } from 'ink';
import type { ReactElement } from 'react';
import { formatAge } from '../../../../base/durations.ts';
import { count } from '../../../../base/text.ts';
import type { BranchNode } from '../../../../operations/index.ts';
import { useSelector } from '../../components/context.ts';
import { Lines, Rule } from '../../components/lines.tsx';
import { type Area, scrolledTo } from '../../layout.ts';
import { fit, type Line, paragraph, spaces, spread, text, under } from '../../text/line.ts';
import type { BranchesView } from './state.ts';

const INTRODUCTION =
  'A branch is a line of code and conversation together. Start one to try another way, and keep this one.';

interface BranchRowProps {
  readonly branch: BranchNode;
  readonly isSelected: boolean;
  readonly isMarked: boolean;
  readonly nameWidth: number;
  readonly width: number;
}

function BranchRow({ branch, isSelected, isMarked, nameWidth, width }: BranchRowProps): ReactElement {
  const { name, stem, isCurrent, turns, latest, tip } = branch;
  const age = useSelector(({ now }) => formatAge(now - Date.parse(tip.time)));
  const label: Line = isCurrent ? [text('● ', 'success'), text(name, 'strong')] : [text('○ ', 'muted'), text(name)];
  const left: Line = [
    isSelected ? text(' ›', 'strong') : spaces(2),
    ...fit([text(stem, 'rule'), ...label], nameWidth),
    text(isMarked ? '‹marked› ' : '', 'accent'),
    text(latest, 'muted'),
  ];
  const line = spread(left, [text(` ${count(turns, 'turn')} ${age.padStart(4)} `, 'muted')], width);
  return <Lines width={width} lines={[isSelected ? under('selection', line) : line]} />;
}

export function BranchesScreen({ view, width, height }: Area & { readonly view: BranchesView }): ReactElement {
  const { nodes, cursor, mark } = view;
  const longestName = Math.max(...nodes.map(({ stem, name }) => stem.length + name.length));
  const top = scrolledTo(0, cursor, height - 1, nodes.length);
  return (
    <>
      <Rule width={width} left={[text('Branches', 'strong')]} />
      {nodes.slice(top, top + height - 1).map((branch, index) => (
        <BranchRow
          key={branch.name}
          branch={branch}
          isSelected={top + index === cursor}
          isMarked={branch.name === mark}
          nameWidth={Math.min(width >> 1, longestName + 4)}
          width={width}
        />
      ))}
      {nodes.length < 2 && (
        <Box marginTop={1} flexShrink={0}>
          <Lines width={width} lines={paragraph(INTRODUCTION, width, 'muted', 2)} />
        </Box>
      )}
    </>
  );
}
