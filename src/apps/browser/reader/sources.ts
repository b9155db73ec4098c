// Names what the query thread is to read. A source's key identifies its content, and answers are cached under it.

import { type Checkpoint, EARLIER, originOf, promptOf, type Row, snapshotOf } from '../../../operations/index.ts';
import type { ChangeSource, TurnSource } from '../documents/spec.ts';
import type { State } from '../state.ts';
import { type Filter, pathsAt } from '../views/timeline/filter.ts';

/** Whether ignored files can have gone in the course of a row's work. */
export function mayHaveLost(row: Row): row is Row & { checkpoint: Checkpoint; end: Checkpoint } {
  const { kind, checkpoint, end } = row;
  return (kind === 'turn' || kind === 'step') && !!checkpoint && !!end && checkpoint.extra !== end.extra;
}

export function rowSource(row: Row, filter: Filter | null): ChangeSource {
  const paths = pathsAt(filter, row.time);
  if (row.commit) return { key: row.key, commit: row.commit };
  const between = mayHaveLost(row) ? ([snapshotOf(row.checkpoint), snapshotOf(row.end)] as const) : undefined;
  const key = `${row.key}:${row.spans.length}:${paths ?? ''}:${between?.[1].extra ?? ''}`;
  return { key, spans: [...row.spans], between, paths };
}

export function sourceBetween(from: Checkpoint, to: Checkpoint): ChangeSource {
  return { key: `${from.id}..${to.id}`, from: snapshotOf(from), to: snapshotOf(to) };
}

export function sourceUntilNow(state: State, from: Checkpoint | null): ChangeSource {
  const key = `now:${from?.id}:${state.timeline.head?.id}:${state.filesVersion}`;
  if (!from) return { key, spans: [] };
  return { key, from: snapshotOf(from), to: 'now', paths: pathsAt(state.filter, from.time) };
}

/** Undefined unless the row is a turn of a conversation. */
export function turnSource({ checkpoint, kind, reply, cut }: Row): TurnSource | undefined {
  if (kind !== 'turn' || !checkpoint?.anchor) return undefined;
  return {
    anchor: checkpoint.anchor,
    prompt: promptOf(checkpoint),
    reply,
    cut,
    isEarlier: originOf(checkpoint) === EARLIER,
  };
}
