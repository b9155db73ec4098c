// The history of the code as a graph, for merges and for publishing. A checkpoint's parent here is the one that its
// files follow on from: the target of an operation that went back as a whole, and both sides of a merge.

import { completionOf, foreignOf } from '../store/checkpoint-facts.ts';
import type { Checkpoint } from '../store/entries.ts';
import type { CheckpointId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';
import { Timeline } from './timeline.ts';

function parentsOf(checkpoint: Checkpoint): CheckpointId[] {
  const { parent } = checkpoint;
  const completes = completionOf(checkpoint);
  const merged = foreignOf(checkpoint)?.merged;
  if (completes?.leaps) return [completes.target];
  const other = completes?.kind === 'merge' ? completes.target : merged;
  return [parent, other].filter((id) => id !== null && id !== undefined);
}

/** What leads to `theirs` and not to `ours`, oldest first. */
export function onlyTheirs(store: Store, ours: CheckpointId | undefined, theirs: CheckpointId): Checkpoint[] {
  const inOurs = new Set([ours]);
  const inTheirs = new Set([theirs]);
  const only: Checkpoint[] = [];
  // Whatever a checkpoint descends from stands before it in the journal.
  for (const checkpoint of Timeline.of(store).withForeign()) {
    const isTheirs = inTheirs.delete(checkpoint.id);
    if (inOurs.has(checkpoint.id)) {
      for (const parent of parentsOf(checkpoint)) inOurs.add(parent);
    } else if (isTheirs) {
      only.push(checkpoint);
      for (const parent of parentsOf(checkpoint)) inTheirs.add(parent);
    }
    if (inTheirs.size === 0) break;
  }
  return only.reverse();
}

/** The way by which the code came to a checkpoint, oldest first, from after `since` if given. A merge is one step on it. */
export function lineOf(store: Store, end: CheckpointId, since?: CheckpointId): Checkpoint[] {
  const line: Checkpoint[] = [];
  let next: CheckpointId | undefined = end;
  for (const checkpoint of onlyTheirs(store, since, end).toReversed()) {
    if (checkpoint.id !== next) continue;
    line.push(checkpoint);
    [next] = parentsOf(checkpoint);
  }
  return line.reverse();
}

const OURS = 1;
const THEIRS = 2;
/** Marks an ancestor of a base that has been found already. It is older than that base, so it is not one itself. */
const SUPERSEDED = 4;

/**
 * The common ancestors that no other common ancestor descends from, newest first. There are several when each side has
 * merged something that the other has merged too.
 */
export function mergeBases(store: Store, ours: readonly CheckpointId[], theirs: CheckpointId): Checkpoint[] {
  const marks = new Map<CheckpointId, number>(ours.map((id) => [id, OURS]));
  marks.set(theirs, (marks.get(theirs) ?? 0) | THEIRS);
  const bases: Checkpoint[] = [];
  for (const checkpoint of Timeline.of(store).withForeign()) {
    let mark = marks.get(checkpoint.id);
    if (mark === undefined) continue;
    marks.delete(checkpoint.id);
    if (mark === (OURS | THEIRS)) {
      bases.push(checkpoint);
      mark |= SUPERSEDED;
    }
    for (const parent of parentsOf(checkpoint)) marks.set(parent, (marks.get(parent) ?? 0) | mark);
    if ([...marks.values()].every((pending) => pending & SUPERSEDED)) break;
  }
  return bases;
}
