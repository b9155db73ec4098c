// The state that a merge compares both sides with.

import { mergeBases, onlyTheirs } from '../../../model/ancestry.ts';
import { type Change, differences, itemOf, stateAt } from '../../../store/changes.ts';
import { isPulledBase } from '../../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../../store/entries.ts';
import type { CheckpointId } from '../../../store/ids.ts';
import type { Snapshot } from '../../../store/snapshot.ts';
import { snapshotOf } from '../../../store/snapshot.ts';
import type { Store } from '../../../store/store.ts';
import { isUnnamedPrivate, sameItem } from '../../../store/trees.ts';
import type { Context } from '../../core/context.ts';
import { type Patch, patcherOf } from './patcher.ts';

/** A file that the base did not capture counts as new, so that it is merged or conflicts, and never goes missing. */
export function patchSince(store: Store, base: Snapshot, tip: Snapshot, label: string): Patch {
  const view = store.snapshots.view(tip);
  const byPath = new Map<string, Change[]>();
  for (const { path, after } of differences(store, store.snapshots.view(base), view).files) {
    const before = itemOf(stateAt(store, base, path));
    if ((after || !view.whyAbsent(path)) && !sameItem(before, after)) byPath.set(path, [{ path, before, after }]);
  }
  return { byPath, from: base, towards: tip, label };
}

/**
 * With several common ancestors, each lacks something that both sides have had. Against any one of them, a later
 * deletion of that would look like a file that the other side had added, and be dropped. So the ancestors are first
 * merged with each other, as git does. Where they conflict the markers stay, so that the real merge conflicts too
 * unless both sides have settled it alike. A conflict that has no markers, such as a deletion against an edit, gets the
 * version from before both, since taking one ancestor's would make the other side look as if it had undone that.
 */
function mergeAncestors(project: Context, ancestors: readonly Checkpoint[]): Snapshot | undefined {
  const { store } = project;
  const [first, ...others] = ancestors.toReversed();
  if (!first) return undefined;
  let merged: Snapshot = first;
  const included: CheckpointId[] = [first.id];
  for (const next of others) {
    const base = mergeAncestors(project, mergeBases(store, included, next.id)) ?? store.snapshots.empty();
    const patcher = patcherOf(project, patchSince(store, base, next, 'another ancestor'), merged);
    // Private files are never merged line by line, so any ancestor's will do.
    const isPrivate = (path: string) =>
      [merged, next].some((own) => isUnnamedPrivate(store.snapshots.view(own).file(path)));
    const mergedFile = (path: string) => {
      const { item, conflict } = patcher.apply(path);
      return conflict && conflict.kind !== 'same-lines' ? store.snapshots.view(base).file(path) : item;
    };
    const files = new Map(patcher.paths.filter((path) => !isPrivate(path)).map((path) => [path, mergedFile(path)]));
    merged = store.snapshots.withFiles(merged, files);
    included.push(next.id);
  }
  return merged;
}

/**
 * For two histories with no checkpoint in common, such as those of two clones: the latest state of the files that both
 * have had.
 */
function commonState(store: Store, ours: CheckpointId, theirs: CheckpointId): Checkpoint | undefined {
  const ourTrees = new Set(onlyTheirs(store, undefined, ours).map(({ tree }) => tree));
  const line = onlyTheirs(store, ours, theirs);
  return line.findLast(({ tree }) => ourTrees.has(tree)) ?? line.find(isPulledBase);
}

/** Undefined when the present branch and `tip` have nothing in common. */
export function mergeBase(project: Context, tip: CheckpointId): Snapshot | undefined {
  const { store } = project;
  const head = store.summary().head?.id;
  if (!head) return undefined;
  const base = mergeAncestors(project, mergeBases(store, [head], tip)) ?? commonState(store, head, tip);
  return base && snapshotOf(base);
}
