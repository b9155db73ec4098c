// What the screen needs from the query thread, worked out from the state.

import { EARLIER } from '../../operations/inspect/earlier.ts';
import type { Row } from '../../operations/inspect/rows.ts';
import { snapshotOf } from '../../store/snapshot.ts';
import type { ChangeSource, DocumentSpec, TurnSource } from './documents/document.ts';
import { layoutOf } from './layout.ts';
import { type Reading, type State, selectedEntry, topView } from './state.ts';

const SIDE_BY_SIDE_FROM = 140;

const filteredPaths = ({ filter }: State): string[] | undefined => (filter?.by === 'file' ? [filter.path] : undefined);

export function rowSource(state: State, row: Row): ChangeSource {
  const paths = filteredPaths(state);
  return { key: `${row.key}:${row.spans.length}:${paths ?? ''}`, spans: [...row.spans], paths };
}

export function sourceUntilNow(state: State, from: Row['checkpoint']): ChangeSource {
  const key = `now:${from?.id}:${state.timeline.head?.id}:${state.epoch}`;
  return from ? { key, from: snapshotOf(from), to: 'now', paths: filteredPaths(state) } : { key, spans: [] };
}

/** The turn that a row is, or is a step of. */
export function turnSource(row: Row, turn: Row = row): TurnSource | undefined {
  const { checkpoint, kind, reply } = turn;
  return kind === 'turn' && checkpoint?.anchor
    ? { anchor: checkpoint.anchor, prompt: checkpoint.prompt, reply, isEarlier: checkpoint.origin === EARLIER }
    : undefined;
}

function remarkOn(row: Row): string | undefined {
  const { checkpoint, kind, remark } = row;
  if (kind === 'tip') return 'Rewind to this row to return to that attempt. It would bring back:';
  if (checkpoint?.trigger === 'import' && kind === 'saved') return `Imported from ${checkpoint.origin}.`;
  if (kind === 'saved')
    return `A checkpoint of every file.${checkpoint?.tags ? ` Tags: ${checkpoint.tags.join(', ')}.` : ''}`;
  if (kind === 'compaction') return 'Rewind to this row to get the uncompacted conversation back.';
  if (kind === 'session') return `${checkpoint?.anchor?.agent} session ${checkpoint?.anchor?.session}`;
  if (kind === 'uncertain') return 'These changed while more than one party was at work.';
  return kind === 'step' && checkpoint?.tool?.kind === 'shell' ? `$ ${row.title}` : remark;
}

function previewSpec(state: State, width: number): DocumentSpec | null {
  const entry = selectedEntry(state);
  if (!entry) return null;
  if (!('row' in entry)) {
    const source = sourceUntilNow(state, state.timeline.head ?? null);
    const isAlone = state.list.entries.length === 1;
    return {
      kind: 'preview',
      key: `preview:${source.key}:${width}`,
      width,
      source,
      turn: undefined,
      remark: isAlone ? 'Give your agent a prompt. It will appear here, with all that it changes.' : undefined,
    };
  }
  const { row } = entry;
  const source = rowSource(state, row);
  const remark = entry.type === 'smaller' ? undefined : remarkOn(row);
  return {
    kind: 'preview',
    key: `preview:${source.key}:${row.end?.id}:${width}`,
    width,
    source,
    turn: turnSource(row),
    remark,
  };
}

export const isSideBySide = ({ diffOptions, size }: State): boolean =>
  diffOptions.sideBySide ?? size.columns >= SIDE_BY_SIDE_FROM;

export interface OpenDocument {
  readonly spec: DocumentSpec;
  readonly reading: Reading;
  readonly height: number;
}

/** The one document that is on the screen. */
export function openDocument(state: State): OpenDocument | null {
  const { body, preview } = layoutOf(state);
  const view = topView(state);
  const { width } = body;
  if (view?.kind === 'diff') {
    const options = { ...state.diffOptions, sideBySide: isSideBySide(state) };
    const key = `diff:${view.source.key}:${width}:${JSON.stringify(options)}`;
    return {
      spec: { kind: 'diff', key, width, source: view.source, options },
      reading: view.reading,
      height: body.height - 1,
    };
  }
  if (view?.kind === 'conversation') {
    const key = `conversation:${view.row.key}:${state.timeline.head?.id}:${state.epoch}:${width}:${view.unfolded}`;
    return {
      spec: { kind: 'conversation', key, width, turn: view.turn, unfolded: view.unfolded },
      reading: view.reading,
      height: body.height - 1,
    };
  }
  const spec = !view && preview && state.timeline.rows.length > 0 ? previewSpec(state, preview.width) : null;
  return spec && preview && { spec, reading: state.preview, height: preview.height - 1 };
}

/** The state with the open document's reading changed. */
export function withReading(state: State, reading: Reading): Partial<State> {
  const view = topView(state);
  if (!view) return { preview: reading };
  return 'reading' in view ? { views: [...state.views.slice(0, -1), { ...view, reading }] } : {};
}
