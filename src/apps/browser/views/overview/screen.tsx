import { Box } from 'ink';
import type { ReactElement } from 'react';
import { tildePath } from '../../../../base/host.ts';
import { count } from '../../../../base/text.ts';
import { useBrowser, useSelector } from '../../components/context.ts';
import { Lines, Rule } from '../../components/lines.tsx';
import { type Area, clamp } from '../../layout.ts';
import { cellWidth } from '../../text/cells.ts';
import { fit, type Line, paragraph, rule, spaces, text, under } from '../../text/line.ts';
import { type Columns, entryLine, previewLines } from './lines.ts';
import {
  entriesOf,
  firstShown,
  type OverviewView,
  overviewLayout,
  selectedConversation,
  selectedIndex,
} from './state.ts';

const DIVIDER: Line = [text('│', 'rule')];
const NOTHING_YET =
  'No conversation has been recorded yet. Give an agent a prompt in any project, and it appears here.';

function searchHeading({ query, found }: NonNullable<OverviewView['search']>): Line {
  if (!found) return [text(`Searching every project for "${query}"…`, 'muted')];
  return [text(`${count(found.length, 'result')} for "${query}"`, 'strong')];
}

export function OverviewScreen({ view, width, height }: Area & { readonly view: OverviewView }): ReactElement {
  const { host } = useBrowser().outside;
  const state = useSelector((whole) => whole);
  const entries = entriesOf(state, view);
  if (entries.length === 0 && !view.search)
    return <Lines width={width} lines={[[], ...paragraph(NOTHING_YET, width, 'muted', 3)]} />;

  const { list, preview, isWide } = overviewLayout(state, view);
  const [top, selected] = [firstShown(state, view), selectedIndex(state, view)];
  const visible = entries.slice(top, top + list.height);
  const longest = Math.max(
    0,
    ...visible.map((entry) => (entry.type === 'row' ? cellWidth(text(entry.row.place)[0]) : 0)),
  );
  const columns: Columns = {
    width: list.width,
    place: clamp(longest, 4, list.width >> 2),
    now: state.now,
    folderOf: (path) => tildePath(host, path),
  };
  const lines = visible.map((entry, index): Line => {
    if (entry.type === 'project') {
      const { name, root, store } = entry.project;
      const isAmbiguous = state.projects.some((other) => other.name === name && other.store !== store);
      return rule([text(name, 'strong')], isAmbiguous ? [text(columns.folderOf(root), 'muted')] : [], list.width);
    }
    const line = fit(entryLine(entry, view, columns), list.width - 1);
    return top + index === selected ? under('selection', [text('›', 'strong'), ...line]) : [spaces(1), ...line];
  });
  const row = selectedConversation(state, view);
  return (
    <Box flexDirection={isWide ? 'row' : 'column'} flexShrink={0}>
      {view.search && <Rule width={width} left={searchHeading(view.search)} />}
      <Lines width={list.width} lines={lines} />
      {isWide && <Lines width={1} lines={Array(height).fill(DIVIDER)} />}
      {preview && row && <Lines width={preview.width} lines={previewLines(row, view, columns, preview)} />}
    </Box>
  );
}
