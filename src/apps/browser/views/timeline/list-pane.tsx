import { Box } from 'ink';
import { type ReactElement, useMemo } from 'react';
import { useSelector, useShallowSelector } from '../../components/context.ts';
import { Lines } from '../../components/lines.tsx';
import type { Area } from '../../layout.ts';
import { fit, type Line, over, spaces, text, under } from '../../text/line.ts';
import type { ListEntry } from './list.ts';
import { entryLine, rowContext } from './row-line.ts';

const NO_MATCH: Line = [text(' Nothing matches this filter.', 'muted')];

/** Moving the selection changes only two lines, so the others are kept until something that they show changes. */
function useEntryLines(width: number): (entry: ListEntry) => Line {
  const context = useShallowSelector(rowContext);
  return useMemo(() => {
    const known = new Map<ListEntry, Line>();
    return (entry) => {
      const line = known.get(entry) ?? [spaces(1), ...fit(entryLine(context, entry, width - 1), width - 1)];
      known.set(entry, line);
      return line;
    };
  }, [context, width]);
}

export function ListPane({ width, height }: Area): ReactElement {
  const lineOf = useEntryLines(width);
  const entries = useSelector((state) => state.list.entries);
  const top = useSelector((state) => state.listTop);
  const selected = useSelector((state) => state.selected);
  const hasFocus = useSelector((state) => state.focus === 'list');
  const lines = entries.slice(top, top + height).map((entry) => {
    if (entry.key !== selected) return lineOf(entry);
    // The first segment is the margin, where the pointer goes.
    const [, ...line] = lineOf(entry);
    return hasFocus ? under('selection', [text('›', 'strong'), ...line]) : over('strong', [text('›'), ...line]);
  });
  return (
    <Box width={width} height={height} flexShrink={0}>
      <Lines width={width} lines={lines.length > 0 ? lines : [NO_MATCH]} />
    </Box>
  );
}
