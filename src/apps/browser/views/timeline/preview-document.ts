// What the preview shows for the selected entry.

import { type Row, remarkLine, tagsOf } from '../../../../operations/index.ts';
import type { DocumentSpec } from '../../documents/spec.ts';
import { type Area, layoutOf } from '../../layout.ts';
import type { OpenDocument } from '../../reader/reading.ts';
import { rowSource, sourceUntilNow, turnSource } from '../../reader/sources.ts';
import type { State } from '../../state.ts';
import { hasDetails } from './details.ts';
import type { RowEntry } from './list.ts';
import { selectedEntry } from './state.ts';
import { isInProgress } from './steps.ts';

function remarkOn({ checkpoint, kind, remark, commit, title }: Row): string | undefined {
  if (commit) return `Commit ${commit.slice(0, 7)}: ${title}`;
  if (kind === 'tip') return 'Rewind to this row to return to that attempt. It would bring back:';
  if (kind === 'saved' && checkpoint?.trigger === 'import') return `Imported from ${checkpoint.origin}.`;
  const tags = tagsOf(checkpoint);
  if (kind === 'saved' && tags) return `A checkpoint of every file. Tags: ${tags.join(', ')}.`;
  if (kind === 'saved') return 'A checkpoint of every file.';
  if (kind === 'compaction') return 'Rewind to this row to get the uncompacted conversation back.';
  if (kind === 'session') return `${checkpoint?.anchor?.agent} session ${checkpoint?.anchor?.session}`;
  if (kind === 'uncertain') return 'These changed while more than one party was at work.';
  return remark;
}

function remarksOn(entry: RowEntry): string[] {
  if (entry.type === 'smaller') return [];
  if (entry.isUndone) return ['This was undone at once. Unfold the row to see both.'];
  return [remarkOn(entry.row) ?? [], entry.row.completion?.remarks?.map(remarkLine) ?? []].flat();
}

function rowSpec(state: State, entry: RowEntry, { width, height }: Area): DocumentSpec {
  const { row, turn = row, key: subject } = entry;
  const source = rowSource(row, state.filter);
  const isLatest = subject === state.list.newest && isInProgress(state, turn);
  // No hook tells of the agent's words, so they are read again as the clock moves.
  const version = isLatest
    ? state.now
    : `${row.end?.id}:${turn.holds.length}:${!!turn.cut}:${isInProgress(state, turn)}`;
  const [opened, own] = [turn.checkpoint?.id, row.checkpoint?.id];
  const hasReport = hasDetails(turn) && entry.type === 'row' && !row.commit;
  const key = `preview:${source.key}:${version}:${width}:${height}`;
  const step = row.kind === 'step' && !row.commit ? { run: row.run, isLatest } : undefined;
  return {
    kind: 'preview',
    key,
    subject,
    width,
    height,
    source,
    turn: turnSource(turn),
    step,
    report: hasReport && opened ? { turn: opened, step: row === turn ? undefined : own } : undefined,
    remarks: remarksOn(entry),
  };
}

function nowSpec(state: State, { width, height }: Area): DocumentSpec {
  const source = sourceUntilNow(state, state.timeline.head ?? null);
  const remarks =
    state.list.entries.length === 1 ? ['Give your agent a prompt. It will appear here, with all that it changes.'] : [];
  return { kind: 'preview', key: `preview:${source.key}:${width}`, subject: 'now', width, height, source, remarks };
}

export function previewDocument(state: State): OpenDocument | null {
  const pane = layoutOf(state).preview;
  const entry = selectedEntry(state);
  if (!pane || !entry || state.timeline.rows.length === 0) return null;
  const area = { width: pane.width, height: pane.height - 1 };
  const spec = 'row' in entry ? rowSpec(state, entry, area) : nowSpec(state, area);
  return { spec, reading: state.preview, height: area.height };
}
