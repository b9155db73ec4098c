// The preview, the full diff and the conversation: a heading, and a window onto a document.

import { formatAgo } from '../../../base/durations.ts';
import { shortId } from '../../../store/entries.ts';
import type { Area } from '../layout.ts';
import { openDocument } from '../sources.ts';
import { type ConversationView, type DiffView, type Reading, type State, selectedRow } from '../state.ts';
import { fitPath } from '../text/cells.ts';
import { type Line, rule, spread, text } from '../text/line.ts';

/** Until the page for a far scroll has come, the nearest lines of the last one stay. */
function windowOf({ page, top }: Reading, height: number): { lines: readonly Line[]; first: number } {
  if (!page) return { lines: [], first: 0 };
  const last = page.total === null ? page.lines.length - height : page.lines.length - 1;
  const first = Math.max(0, Math.min(top - page.from, last));
  return { lines: page.lines.slice(first, first + height), first };
}

function position({ page, top }: Reading, height: number): string {
  const isAtEnd = typeof page?.total === 'number' && top + height >= page.total;
  return `${top > 0 ? '↑' : ''}${page && !isAtEnd ? '↓' : ''}`;
}

/** Once a file's own heading has scrolled away, its name shows above. */
function fileLabel(reading: Reading, first: number, room: number): Line {
  const file = reading.top > 0 ? reading.page?.files[first] : undefined;
  if (!file) return [];
  const [path] = text(file.path);
  return [
    [fitPath(path, Math.max(8, room - 9)), 'accent'],
    text(file.of > 1 ? ` ${file.number}/${file.of}` : '', 'muted'),
  ];
}

export function previewLines(state: State, { width, height }: Area, now: number): Line[] {
  const { preview, focus } = state;
  const row = selectedRow(state);
  const { lines, first } = windowOf(preview, height - 1);
  const when = row ? formatAgo(now - Date.parse(row.time)) : 'Since the last checkpoint';
  const label = fileLabel(preview, first, width - 20);
  const right = [position(preview, height - 1), row?.checkpoint && shortId(row.checkpoint.id)]
    .filter(Boolean)
    .join(' ');
  const style = focus === 'preview' ? 'accent' : 'rule';
  return [
    rule(label.length > 0 ? label : [text(when, 'muted')], right ? [text(right, 'muted')] : [], width, style),
    ...lines,
  ];
}

function settingsOf({ diffOptions: { context, left } }: State): string {
  const around = context === 3 ? [] : [context > 1000 ? 'whole file' : `context ${context}`];
  return [...around, ...(left > 0 ? [`→${left}`] : [])].join(' ');
}

export function readerLines(state: State, view: DiffView | ConversationView, { width, height }: Area): Line[] {
  const { lines, first } = windowOf(view.reading, height - 1);
  const isDiff = view.kind === 'diff';
  const status = [isDiff ? settingsOf(state) : '', position(view.reading, height - 1)].filter(Boolean).join(' ');
  const right: Line = [text(' '), ...fileLabel(view.reading, first, width >> 1), text(` ${status} `, 'muted')];
  const heading = spread([text(` ${isDiff ? view.title : view.row.title}`, 'strong')], right, width);
  const isLoading = !view.reading.page && openDocument(state);
  return [heading, ...(isLoading ? [[text(' Reading…', 'muted')]] : lines)];
}
