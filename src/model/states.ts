// The states that the files went through on their way to a checkpoint, without the work that was rewound.

import { authorsOf, isLocal } from '../store/checkpoint-facts.ts';
import type { Checkpoint } from '../store/entries.ts';
import type { CheckpointId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';
import { lineOf } from './ancestry.ts';
import { opensTurn, turnEndedAt } from './boundaries.ts';

export interface State {
  /** The first checkpoint to have it, which is the one that recorded the change. */
  readonly checkpoint: Checkpoint;
  /** The start of the turn that made it, if one did. */
  readonly turn: Checkpoint | undefined;
  /** Two states with the same files have the same key. Private files do not count. */
  readonly key: string;
  /** At some moment when the files were like this, no turn was half done. */
  isBetweenTurns: boolean;
}

function lineFrom(store: Store, from: Checkpoint, to: Checkpoint): Checkpoint[] {
  const line = lineOf(store, to.id, from.id);
  // A commit is no ancestor of any checkpoint. The work since it begins where it became git's HEAD.
  const commit = isLocal(from) ? null : from.git?.commit;
  const start = commit ? line.findIndex(({ git }) => git?.commit === commit) : 0;
  return [from, ...line.slice(Math.max(0, start))];
}

/** Oldest first. Each differs from the one before it. */
export function statesUpTo(store: Store, to: Checkpoint, from?: Checkpoint): State[] {
  const states: State[] = [];
  const turns = new Map<CheckpointId | undefined, Checkpoint>();
  for (const checkpoint of from ? lineFrom(store, from, to) : lineOf(store, to.id)) {
    if (opensTurn(checkpoint)) turns.set(checkpoint.id, checkpoint);
    const view = store.snapshots.view(checkpoint);
    const key = [view.tree, ...view.skipped().map(({ path }) => view.file(path)?.id)].join();
    const isBetweenTurns = !checkpoint.turn || opensTurn(checkpoint) || turnEndedAt(checkpoint) !== undefined;
    const last = states.at(-1);
    if (last?.key === key) last.isBetweenTurns ||= isBetweenTurns;
    else states.push({ checkpoint, turn: turns.get(authorsOf(checkpoint)?.[0]?.turn), key, isBetweenTurns });
  }
  return states;
}
