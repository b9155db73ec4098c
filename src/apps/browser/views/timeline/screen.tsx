import { Box } from 'ink';
import type { ReactElement } from 'react';
import { formatAgo } from '../../../../base/durations.ts';
import { shortId } from '../../../../operations/index.ts';
import { useSelector, useShallowSelector } from '../../components/context.ts';
import { Lines, Rule } from '../../components/lines.tsx';
import { type Area, layoutOf } from '../../layout.ts';
import { fileLabel, scrollArrows, visibleLines } from '../../reader/reader.tsx';
import type { State } from '../../state.ts';
import { type Line, text } from '../../text/line.ts';
import { ListPane } from './list-pane.tsx';
import { selectedRow } from './state.ts';
import { Welcome } from './welcome.tsx';

/** The height is that of the document under the heading. */
function Heading({ width, height }: Area): ReactElement {
  const reading = useSelector((state) => state.preview);
  const row = useSelector(selectedRow);
  const now = useSelector((state) => state.now);
  const hasFocus = useSelector((state) => state.focus === 'preview');
  const isStale = useSelector((state) => state.preview.page?.subject !== state.selected);
  // The lines below are still those of another row, so they must not stand under this one's id.
  if (isStale) return <Rule width={width} left={[text('Reading…', 'muted')]} />;
  const file = fileLabel(reading, width - 20);
  const when = row ? formatAgo(now - Date.parse(row.time)) : 'Since the last checkpoint';
  const status = [scrollArrows(reading, height), row?.checkpoint && shortId(row.checkpoint.id)].filter(Boolean);
  return (
    <Rule
      width={width}
      left={file.length > 0 ? file : [text(when, 'muted')]}
      right={status.length > 0 ? [text(status.join(' '), 'muted')] : []}
      style={hasFocus ? 'accent' : 'rule'}
    />
  );
}

/** It is apart from the heading so that it is not painted again when the selection moves, but only when its page comes. */
function Content({ width, height }: Area): ReactElement {
  const reading = useShallowSelector((state) => state.preview);
  const search = useSelector((state) => state.search);
  return <Lines width={width} lines={visibleLines(reading, height, search)} />;
}

function PreviewPane({ width, height }: Area): ReactElement {
  return (
    <Box flexDirection="column" width={width} height={height} flexShrink={0}>
      <Heading width={width} height={height - 1} />
      <Content width={width} height={height - 1} />
    </Box>
  );
}

const DIVIDER: Line = [text('│', 'rule')];

const hasNothingToList = ({ timeline }: State): boolean =>
  timeline.rows.length === 0 || (timeline.scan !== null && !timeline.head);

export function TimelineScreen({ width, height }: Area): ReactElement {
  const showsWelcome = useSelector(hasNothingToList);
  const isWide = useSelector((state) => layoutOf(state).isWide);
  const list = useShallowSelector((state) => layoutOf(state).list);
  const preview = useShallowSelector((state) => layoutOf(state).preview);
  if (showsWelcome) return <Welcome width={width} />;
  return (
    <Box flexDirection={isWide ? 'row' : 'column'} flexShrink={0}>
      {list && <ListPane {...list} />}
      {isWide && <Lines width={1} lines={Array(height).fill(DIVIDER)} />}
      {preview && <PreviewPane {...preview} />}
    </Box>
  );
}
