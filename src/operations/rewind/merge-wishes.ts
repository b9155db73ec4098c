// What a revert, a merge or a pick wants each file to become.

import { runsOf, spansByPath } from '../../model/spans.ts';
import { storyOf } from '../../model/story.ts';
import { type Change, differences, stateAt } from '../../store/changes.ts';
import { type Checkpoint, isLocal, shortId } from '../../store/entries.ts';
import { type Snapshot, snapshotOf } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { sameItem } from '../../store/trees.ts';
import type { Project } from '../context.ts';
import { type Patch, patcherOf } from './patcher.ts';
import type { Request } from './plan.ts';
import { reversed, SAME_LINES } from './three-way.ts';
import { mergedWish, type Wishes } from './wishes.ts';

/** A file that the base did not capture counts as new, so that it is merged or conflicts, and never goes missing. */
function changesSinceBase(store: Store, base: Snapshot, tip: Snapshot): Change[] {
  const view = store.snapshots.view(tip);
  return differences(store, store.snapshots.view(base), view).files.flatMap(({ path, after }) => {
    const { state } = stateAt(store, base, path);
    const before = typeof state === 'string' ? null : state;
    return (after || !view.whyAbsent(path)) && !sameItem(before, after) ? [{ path, before, after }] : [];
  });
}

export function patchFor({ store }: Project, request: Request, target: Checkpoint): Patch {
  const label = request.branch ?? `${request.kind} of ${shortId(target.id)}`;
  const singly = (changes: readonly Change[]) => new Map(changes.map((change) => [change.path, [change]]));
  if (request.kind === 'merge') {
    const from = (request.base && store.journal.find(request.base)?.entry) || store.snapshots.empty();
    return { byPath: singly(changesSinceBase(store, from, target)), from, towards: target, label };
  }
  const { spans, changes, end } = storyOf(store, target);
  const byPath = isLocal(target)
    ? new Map([...spansByPath(store, spans)].map(([path, own]) => [path, runsOf(store, path, own)]))
    : singly(changes);
  const start = spans[0]?.from ?? store.journal.find(target.parent ?? '')?.entry ?? target;
  if (request.kind === 'pick') return { byPath, from: start, towards: end, label };
  return {
    byPath: new Map([...byPath].map(([path, runs]) => [path, reversed(runs)])),
    from: end,
    towards: start,
    label,
  };
}

export function mergeWishes(project: Project, request: Request, patch: Patch, present: Snapshot): Wishes {
  const { skipped } = project.store.snapshots.view(patch.towards).extra;
  const patcher = patcherOf(project, patch, present);
  return {
    target: snapshotOf(patch.towards),
    isWhole: false,
    paths: () => [...patcher.paths, ...skipped.keys()].filter(Boolean),
    wish: (path, now) => skipped.get(path) ?? mergedWish(patcher.apply(path), now, ''),
    notes: (files) => [
      ...(request.kind === 'merge' && !request.base
        ? ['The two have no state in common, so every file counts as new on both sides, and none is deleted.']
        : []),
      ...(files.some(({ conflict }) => conflict === SAME_LINES)
        ? ['Where both sides changed the same lines, both versions are written, between conflict markers.']
        : []),
    ],
  };
}
