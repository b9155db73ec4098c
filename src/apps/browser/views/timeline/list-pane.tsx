import { Box } from 'ink';
import { type ReactElement, useMemo } from 'react';
import { count } from '../../../../base/text.ts';
import { remember } from '../../collections.ts';
import { useBrowser, useDeepSelector, useSelector, useShallowSelector } from '../../components/context.ts';
import { Lines } from '../../components/lines.tsx';
import type { Area } from '../../layout.ts';
import type { State } from '../../state.ts';
import { fit, type Line, over, rule, spaces, text, under } from '../../text/line.ts';
import { dayLabel, dayOf, momentLabel } from './labels.ts';
import type { ListEntry } from './list.ts';
import { entryLine, rowContext } from './row-line.ts';
import { selectedTurn } from './state.ts';

const NO_MATCH: Line = [text(' Nothing matches this filter.', 'muted')];

/** Moving the selection changes only two lines, so the others are kept until something that they show changes. */
function useEntryLines(width: number): (entry: ListEntry) => Line {
  const context = useShallowSelector(rowContext);
  return useMemo(() => {
    const known = new Map<ListEntry, Line>();
    return (entry) => {
      if (entry.type === 'day') return rule([text(dayLabel(entry.day, context.now), 'strong')], [], width);
      if (entry.type === 'seen')
        return rule(
          [text(dayLabel(entry.day, context.now), 'strong')],
          [text('you last looked here', 'accent')],
          width,
        );
      return remember(known, entry, () => [spaces(1), ...fit(entryLine(context, entry, width - 1), width - 1)]);
    };
  }, [context, width]);
}

/** The day of the rows under it, what there is to review, and the place in the list. */
function headingOf(state: State, reviewKey: string, width: number): Line {
  const { list, listTop, now, unreviewed, timeline } = state;
  const top = list.entries[listTop];
  const day = (top?.type === 'day' ? list.entries[listTop - 1] : top)?.day ?? dayOf(now);
  const { amount = 0, of = 'hunk' } = unreviewed.found ?? {};
  const review = amount > 0 ? [text(`${count(amount, of)} to review (${reviewKey})`, 'accent')] : [];
  const turn = selectedTurn(state);
  const place =
    turn && text(`${list.rows.indexOf(turn) + 1}/${list.rows.length}${timeline.isWhole ? '' : '+'}`, 'muted');
  const right = place ? [...review, text(review.length > 0 ? ' · ' : '', 'muted'), place] : review;
  const isNew = state.look && listTop < list.newEntries;
  const label = isNew
    ? text(`New since ${momentLabel(state.look.time, now)}`, 'strong accent')
    : text(dayLabel(day, now), 'strong');
  return rule([label], right, width);
}

function Heading({ width }: { readonly width: number }): ReactElement {
  const reviewKey = useBrowser().outside.keymap.label('review', 'timeline');
  return <Lines width={width} lines={[useDeepSelector((state) => headingOf(state, reviewKey, width))]} />;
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
    <Box flexDirection="column" width={width} height={height + 1} flexShrink={0}>
      <Heading width={width} />
      <Lines width={width} lines={lines.length > 0 ? lines : [NO_MATCH]} />
    </Box>
  );
}
