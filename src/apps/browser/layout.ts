// The size of each part of the screen. Handlers need these as well as components, to page and to fetch, so they are
// worked out from the state rather than measured from Ink's boxes.
import type { State } from './state.ts';
import { type Line, paragraph } from './text/line.ts';

export interface Area {
  readonly width: number;
  readonly height: number;
}

export interface Layout {
  /** All that lies between the header and the notices. */
  readonly body: Area;
  /** The preview stands beside the list rather than under it. */
  readonly isWide: boolean;
  /** Without its heading, which takes one more row above it. */
  readonly list: Area | null;
  /** Its first row is its heading. */
  readonly preview: Area | null;
}

export const COLUMNS_FOR_PREVIEW_BESIDE = 110;
/** With fewer rows, the list and the preview take turns. */
export const ROWS_FOR_BOTH_PANES = 20;
/** With this many rows, one can be spared for a rule above the footer. */
export const ROWS_FOR_RULE = 28;

const MESSAGE_MARKS = { success: '✓ ', error: '✗ ', muted: '' };

function standingNotices({ timeline, message, views }: State): readonly string[] {
  if (views.length > 0) return [];
  // The message after a rewind already says how to resume, and the notice would say it again.
  return timeline.notices.filter(({ kind }) => kind !== message?.covers).map(({ text }) => text);
}

/** The message and the project's warnings, which take their rows from the body. */
export function noticeLines(state: State): Line[] {
  const { message, size } = state;
  const lines = standingNotices(state).flatMap((notice) => paragraph(`! ${notice}`, size.columns, 'warning'));
  const running = state.bisection?.running;
  if (running) lines.unshift(...paragraph(`Bisecting: ${running}. Esc stops it.`, size.columns, 'accent'));
  if (message) lines.unshift(...paragraph(MESSAGE_MARKS[message.tone] + message.text, size.columns, message.tone));
  return lines.slice(0, Math.max(1, Math.floor(size.rows / 3)));
}

export function bodyArea(state: State): Area {
  const { columns, rows } = state.size;
  const bars = rows >= ROWS_FOR_RULE ? 3 : 2;
  return { width: columns, height: Math.max(1, rows - bars - noticeLines(state).length) };
}

export function layoutOf(state: State): Layout {
  const { columns, rows } = state.size;
  const body = bodyArea(state);
  const list = { ...body, height: body.height - 1 };
  const previewOnly = { body, isWide: false, list: null, preview: body };
  if (state.isEnlarged) return previewOnly;
  if (columns >= COLUMNS_FOR_PREVIEW_BESIDE) {
    const width = clamp(Math.round(columns * 0.43), 56, 84);
    return { body, isWide: true, list: { ...list, width }, preview: { ...body, width: columns - width - 1 } };
  }
  if (rows < ROWS_FOR_BOTH_PANES)
    return state.focus === 'list' ? { body, isWide: false, list, preview: null } : previewOnly;
  const height = Math.min(Math.max(5, state.list.entries.length), Math.max(4, Math.round((body.height - 10) * 0.6)));
  return { body, isWide: false, list: { ...body, height }, preview: { ...body, height: list.height - height } };
}

/** If the bounds cross, as they do for the indexes of an empty list, the lower one wins. */
export const clamp = (value: number, lowest: number, highest: number): number =>
  Math.max(lowest, Math.min(highest, value));

function scrollMargin(height: number): number {
  if (height >= 8) return 2;
  return height >= 4 ? 1 : 0;
}

/** The first line to show so that `index` is in view, a little off the edge, moving as little as possible. */
export function scrolledTo(top: number, index: number, height: number, length: number): number {
  const margin = scrollMargin(height);
  const wanted = Math.min(Math.max(top, index + margin + 1 - height), index - margin);
  return clamp(wanted, 0, length - height);
}
