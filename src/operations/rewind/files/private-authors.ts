// What the journal knows of who has changed a private file since a checkpoint.

import type { Ownership } from '../../../model/ownership.ts';
import { runsOf } from '../../../model/spans.ts';
import { itemOf, stateAt } from '../../../store/changes.ts';
import { toolOf } from '../../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../../store/entries.ts';
import type { Snapshot } from '../../../store/snapshot.ts';
import type { Store } from '../../../store/store.ts';
import { sameItem } from '../../../store/trees.ts';
import type { PrivateReason } from '../codes.ts';

/** Null when the steps that are being rewound, and operations, account for all that has happened to the file. */
export function othersChangeSince(
  store: Store,
  target: Checkpoint,
  present: Snapshot,
  ownership: Ownership,
  path: string,
): PrivateReason | null {
  const party = ownership.lastStaying(path);
  if (party) return { kind: 'private', cause: 'changed-by', party };

  // Nobody is recorded for what happened to a file while it was not captured, as when it was too big for a while.
  const { made, lost } = ownership.routeOf(path);
  const then = itemOf(stateAt(store, target, path));
  const now = store.snapshots.view(present).file(path);
  const [run = { before: now, after: now }, ...later] = runsOf(store, path, made);
  const isAccountedFor =
    later.length === 0 && sameItem(run.after, now) && (lost.length > 0 || sameItem(run.before, then));
  return isAccountedFor ? null : { kind: 'private', cause: 'changed-by', party: { by: 'uncertain' } };
}

export function isMadeByEditSince(store: Store, target: Checkpoint, ownership: Ownership, path: string): boolean {
  const making = ownership.routeOf(path).made.findLast(({ from }) => !store.snapshots.view(from).file(path));
  if (!making) return false;
  if (making.operation === target.id) return true;
  const step = ownership.checkpoints.find(({ id }) => id === making.author.step);
  const tool = toolOf(step);
  if (tool) return tool.paths?.includes(path) === true;
  // The tier records no steps, clean-up has taken this one, or an operation has brought the file back.
  return store.snapshots.view(making.to).file(path)?.isNamed === true;
}
