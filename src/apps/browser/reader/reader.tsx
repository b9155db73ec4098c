import type { ReactElement } from 'react';
import { Lines } from '../components/lines.tsx';
import type { Page } from '../documents/document.ts';
import { type Area, clamp } from '../layout.ts';
import { fitPath } from '../text/cells.ts';
import { type Line, spread, text } from '../text/line.ts';
import type { Reading } from './reading.ts';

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

/** The file that is being read, for once its own heading has scrolled away. */
export function fileLabel({ page, top }: Reading, height: number, room: number): Line {
  const file = page && top > 0 ? page.files[firstShown(page, top, height)] : undefined;
  if (!file) return [];
  const [path] = text(file.path);
  return [
    [fitPath(path, Math.max(8, room - 9)), 'accent'],
    text(file.of > 1 ? ` ${file.number}/${file.of}` : '', 'muted'),
  ];
}

export function DocumentLines({ reading, width, height }: Area & { readonly reading: Reading }): ReactElement | null {
  const { page, top } = reading;
  if (!page) return null;
  const first = firstShown(page, top, height);
  return <Lines width={width} lines={page.lines.slice(first, first + height)} />;
}

interface ReaderProps extends Area {
  readonly title: string;
  /** It is shown at the right of the heading. */
  readonly status?: string;
  readonly reading: Reading;
}

/** A document that fills the body, under a heading. */
export function Reader({ title, status, reading, width, height }: ReaderProps): ReactElement {
  const shown = height - 1;
  const position = [status, scrollArrows(reading, shown)].filter(Boolean).join(' ');
  const right: Line = [text(' '), ...fileLabel(reading, shown, width >> 1), text(` ${position} `, 'muted')];
  return (
    <>
      <Lines width={width} lines={[spread([text(` ${title}`, 'strong')], right, width)]} />
      {!reading.page && <Lines width={width} lines={[[text(' Reading…', 'muted')]]} />}
      <DocumentLines reading={reading} width={width} height={shown} />
    </>
  );
}
