import { Box } from 'ink';
import type { ReactElement } from 'react';
import { useSelector } from '../components/context.ts';
import { Lines } from '../components/lines.tsx';
import type { Page } from '../documents/page.ts';
import { type Area, clamp } from '../layout.ts';
import { fitPath } from '../text/cells.ts';
import { type Line, markMatches, over, spaces, spread, text } from '../text/line.ts';
import { type FilesView, treeLines, treeWidth } from './file-tree.ts';
import { nearestPlace, type Reading } from './reading.ts';

/** The index in the page of the first line to show. Until the page for a far scroll has come, the nearest lines stay. */
function firstShown(page: Page, top: number, height: number): number {
  const last = page.total === null ? page.lines.length - height : page.lines.length - 1;
  return clamp(top - page.from, 0, last);
}

/** Arrows that say whether there is more above and below. */
export function scrollArrows({ page, top }: Reading, height: number): string {
  const hasMore = page !== null && (page.total === null || top + height < page.total);
  return `${top > 0 ? '↑' : ''}${hasMore ? '↓' : ''}`;
}

/** The file that is being read, for once its own heading may have scrolled away. */
export function fileLabel(reading: Reading, room: number): Line {
  const file = reading.top > 0 ? nearestPlace(reading).file : undefined;
  if (!file) return [];
  const [path] = text(file.path);
  return [
    [fitPath(path, Math.max(8, room - 9)), 'accent'],
    text(file.of > 1 ? ` ${file.number}/${file.of}` : '', 'muted'),
  ];
}

export function visibleLines({ page, top }: Reading, height: number, query: string): Line[] {
  if (!page) return [];
  const first = firstShown(page, top, height);
  return page.lines.slice(first, first + height).map((line) => markMatches(line, query));
}

/** The margin has the cursor, and a bar beside the hunk that a key would act on. */
function withMargin(reading: Reading, height: number, query: string): Line[] {
  const { page, top, cursor } = reading;
  if (!page) return [[text(' Reading…', 'muted')]];
  const first = firstShown(page, top, height);
  const { hunk, file } = nearestPlace(reading);
  return visibleLines(reading, height, query).map((line, row) => {
    const place = page.places[first + row];
    if (page.from + first + row === cursor) {
      // In a diff the line's numbers light up with it.
      const lit = place?.line !== undefined && /\d/.test(line[0]?.[0] ?? '') ? 1 : 0;
      return [text('›', 'selection strong'), ...over('selection', line.slice(0, lit)), ...line.slice(lit)];
    }
    const isInHunk = hunk !== undefined && place?.isInHunk && place.hunk === hunk && place.file?.path === file?.path;
    return [isInHunk ? text('▌', 'accent') : spaces(1), ...line];
  });
}

interface ReaderProps extends Area {
  readonly title: Line;
  /** It is shown at the right of the heading. */
  readonly status: Line;
  readonly reading: Reading;
  readonly files?: FilesView;
  readonly isDone?: (path: string) => boolean;
}

/** A document that fills the body, under a heading. */
export function Reader({
  title,
  status,
  reading,
  files,
  isDone = () => false,
  width,
  height,
}: ReaderProps): ReactElement {
  const query = useSelector((state) => state.query);
  const tree = useSelector(treeWidth);
  const shown = height - 1;
  const right: Line = [spaces(1), ...status, text(` ${scrollArrows(reading, shown)} `, 'muted')];
  return (
    <>
      <Lines width={width} lines={[spread([spaces(1), ...title], right, width)]} />
      <Box flexShrink={0}>
        {files && tree > 0 && <Lines width={tree} lines={treeLines(files, isDone, tree, shown)} />}
        <Lines width={width - tree} lines={withMargin(reading, shown, query)} />
      </Box>
    </>
  );
}
