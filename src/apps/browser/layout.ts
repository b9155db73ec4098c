// Where each part of the screen goes.
import type { State } from './state.ts';
import { type Line, paragraph, rule } from './text/line.ts';

export interface Area {
  readonly width: number;
  readonly height: number;
}

export interface Layout {
  readonly notices: readonly Line[];
  /** All that lies between the notices and the footer. */
  readonly body: Area;
  readonly isWide: boolean;
  readonly list: Area | null;
  /** Its first row is its heading. */
  readonly preview: Area | null;
}

const PREVIEW_BESIDE_FROM = 110;
export const BOTH_FROM = 20;
/** With this many rows, one can be spared to set the footer apart. */
const RULE_FROM = 28;

function noticeLines({ timeline, message, size, views }: State): Line[] {
  const marks = { success: '✓ ', error: '✗ ', muted: '' };
  const standing =
    views.length > 0
      ? []
      : timeline.notices.filter(
          (notice) => !(message?.text.includes('rewind-tui resume') && notice.includes('rewind-tui resume')),
        );
  return [
    ...(message ? paragraph(marks[message.tone] + message.text, size.columns, message.tone) : []),
    ...standing.flatMap((notice) => paragraph(`! ${notice}`, size.columns, 'warning')),
  ].slice(0, Math.max(1, Math.floor(size.rows / 3)));
}

export function layoutOf(state: State): Layout {
  const { columns, rows } = state.size;
  const notices = [...(rows >= RULE_FROM ? [rule([], [], columns)] : []), ...noticeLines(state)];
  const body = { width: columns, height: Math.max(1, rows - 2 - notices.length) };
  const isWide = columns >= PREVIEW_BESIDE_FROM;
  const common = { notices, body, isWide };
  if (isWide) {
    const width = Math.min(84, Math.max(56, Math.round(columns * 0.43)));
    return { ...common, list: { ...body, width }, preview: { ...body, width: columns - width - 1 } };
  }
  if (rows < BOTH_FROM)
    return { ...common, list: state.focus === 'list' ? body : null, preview: state.focus === 'list' ? null : body };
  const height = Math.min(Math.max(6, state.list.entries.length), Math.round(body.height * 0.45));
  return { ...common, list: { ...body, height }, preview: { ...body, height: body.height - height } };
}

/** The first line to show so that `index` is in view, a little off the edge, moving as little as possible. */
export function scrolledTo(top: number, index: number, height: number, length: number): number {
  const margin = height >= 8 ? 2 : height >= 4 ? 1 : 0;
  const wanted = Math.min(Math.max(top, index + margin + 1 - height), index - margin);
  return Math.max(0, Math.min(wanted, length - height));
}
