import { Box } from 'ink';
import type { ReactElement } from 'react';
import { useSelector, useShallowSelector } from '../../components/context.ts';
import { Lines } from '../../components/lines.tsx';
import { type Area, layoutOf } from '../../layout.ts';
import type { State } from '../../state.ts';
import { type Line, text } from '../../text/line.ts';
import { ListPane } from './list-pane.tsx';
import { PreviewPane } from './preview-pane.tsx';
import { Welcome } from './welcome.tsx';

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
