// What the preview shows for the selected entry.
import type { Row } from '../../../../operations/inspect/rows.ts';
import type { DocumentSpec } from '../../documents/document.ts';
import { layoutOf } from '../../layout.ts';
import type { OpenDocument } from '../../reader/reading.ts';
import { rowSource, sourceUntilNow, turnSource } from '../../reader/sources.ts';
import type { State } from '../../state.ts';
import type { RowEntry } from './list.ts';
import { selectedEntry } from './state.ts';

function remarkOn({ checkpoint, kind, remark, title }: Row): string | undefined {
  if (kind === 'tip') return 'Rewind to this row to return to that attempt. It would bring back:';
  if (kind === 'saved' && checkpoint?.trigger === 'import') return `Imported from ${checkpoint.origin}.`;
  if (kind === 'saved' && checkpoint?.tags) return `A checkpoint of every file. Tags: ${checkpoint.tags.join(', ')}.`;
  if (kind === 'saved') return 'A checkpoint of every file.';
  if (kind === 'compaction') return 'Rewind to this row to get the uncompacted conversation back.';
  if (kind === 'session') return `${checkpoint?.anchor?.agent} session ${checkpoint?.anchor?.session}`;
  if (kind === 'uncertain') return 'These changed while more than one party was at work.';
  if (kind === 'step' && checkpoint?.tool?.kind === 'shell') return `$ ${title}`;
  return remark;
}

function rowSpec(state: State, { row, type }: RowEntry, width: number): DocumentSpec {
  const source = rowSource(row, state.filter);
  const key = `preview:${source.key}:${row.end?.id}:${width}`;
  const remark = type === 'smaller' ? undefined : remarkOn(row);
  return { kind: 'preview', key, width, source, turn: turnSource(row), remark };
}

function nowSpec(state: State, width: number): DocumentSpec {
  const source = sourceUntilNow(state, state.timeline.head ?? null);
  const isOnlyEntry = state.list.entries.length === 1;
  const remark = isOnlyEntry ? 'Give your agent a prompt. It will appear here, with all that it changes.' : undefined;
  return { kind: 'preview', key: `preview:${source.key}:${width}`, width, source, remark };
}

export function previewDocument(state: State): OpenDocument | null {
  const area = layoutOf(state).preview;
  const entry = selectedEntry(state);
  if (!area || !entry || state.timeline.rows.length === 0) return null;
  const spec = 'row' in entry ? rowSpec(state, entry, area.width) : nowSpec(state, area.width);
  return { spec, reading: state.preview, height: area.height - 1 };
}
