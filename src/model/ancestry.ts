// The history of the code as a graph, for merges: it leaps where the code leapt, and joins where lines were merged.

import type { Checkpoint, CheckpointId } from '../store/entries.ts';
import type { Store } from '../store/store.ts';
import { checkpointsNewestFirst } from './lineage.ts';

function parentsOf({ parent, completes, merged }: Checkpoint): (CheckpointId | null | undefined)[] {
  if (completes?.leaps) return [completes.target];
  return completes?.kind === 'merge' ? [parent, completes.target] : [parent, merged];
}

export interface Divergence {
  /** The newest checkpoint that both lines have. */
  readonly base: CheckpointId | undefined;
  /** What only the other line has, oldest first. */
  readonly theirs: Checkpoint[];
}

/** The way by which the code came to a checkpoint since `ours`, oldest first. A merge is one step on it. */
export function lineTo(store: Store, ours: CheckpointId | undefined, end: CheckpointId): Checkpoint[] {
  const line: Checkpoint[] = [];
  let next: CheckpointId | null | undefined = end;
  for (const checkpoint of divergence(store, ours, end).theirs.toReversed()) {
    if (checkpoint.id !== next) continue;
    line.push(checkpoint);
    [next] = parentsOf(checkpoint);
  }
  return line.reverse();
}

export function divergence(store: Store, ours: CheckpointId | undefined, theirs: CheckpointId): Divergence {
  const [inOurs, inTheirs] = [new Set<CheckpointId | null | undefined>([ours]), new Set<CheckpointId | null>([theirs])];
  const only: Checkpoint[] = [];
  let base: CheckpointId | undefined;
  // Whatever a checkpoint descends from stands before it in the journal.
  for (const checkpoint of checkpointsNewestFirst(store, true)) {
    const [isOurs, isTheirs] = [inOurs.has(checkpoint.id), inTheirs.delete(checkpoint.id)];
    if (isOurs) for (const parent of parentsOf(checkpoint)) if (parent) inOurs.add(parent);
    if (isOurs && isTheirs) base ??= checkpoint.id;
    else if (isTheirs) {
      only.push(checkpoint);
      for (const parent of parentsOf(checkpoint)) if (parent) inTheirs.add(parent);
    }
    if (inTheirs.size === 0) break;
  }
  return { base, theirs: only.reverse() };
}
