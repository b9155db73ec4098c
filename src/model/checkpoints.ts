// Checkpoints by their place in the journal. Each of these reads from the journal's end, and no further than it must.

import { Refusal } from '../base/errors.ts';
import { type Checkpoint, isLocal, isReversal } from '../store/entries.ts';
import type { CheckpointId } from '../store/ids.ts';
import { shortId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';

/** The local ones, unless `all`. Each local checkpoint is the parent of the one that comes before it here. */
export function* checkpointsNewestFirst(store: Store, all = false): Generator<Checkpoint> {
  if (all) yield* [...store.journal.supposed.values()].reverse();
  for (const { entry } of store.journal.newestFirst()) {
    if (all || isLocal(entry)) yield entry;
  }
}

/** The whole journal, oldest first. */
export const allCheckpoints = (store: Store): Checkpoint[] =>
  Array.from(store.journal.oldestFirst(), ({ entry }) => entry);

/** The ids of all checkpoints, whether local or from elsewhere. */
export const allCheckpointIds = (store: Store): Set<CheckpointId> =>
  new Set(Array.from(store.journal.oldestFirst(), ({ entry }) => entry.id));

export function checkpointById(store: Store, id: CheckpointId | null | undefined): Checkpoint | undefined {
  return id ? store.journal.find(id)?.entry : undefined;
}

export function requireCheckpoint(store: Store, id: CheckpointId): Checkpoint {
  const checkpoint = checkpointById(store, id);
  if (!checkpoint) throw new Refusal('not-found', `Checkpoint ${shortId(id)} is no longer in the store.`);
  return checkpoint;
}

/** The local checkpoints after one, newest first. With null, all of them. */
export function checkpointsSince(store: Store, since: CheckpointId | null): Checkpoint[] {
  const later: Checkpoint[] = [];
  for (const checkpoint of checkpointsNewestFirst(store)) {
    if (checkpoint.id === since) break;
    later.push(checkpoint);
  }
  return later;
}

/** The record of the operation with that safety checkpoint. For an undo or a redo, that of the one at the start of the chain. */
export function originalOperation(store: Store, safetyId: CheckpointId): Checkpoint | undefined {
  let safety = checkpointById(store, safetyId);
  while (safety?.begins && isReversal(safety.begins.kind)) safety = checkpointById(store, safety.begins.target);
  const id = safety?.id;
  return id && checkpointsSince(store, id).find(({ completes }) => completes?.safety === id);
}
