// What a revert, a merge or a pick wants each file to become.

import { LINKED_WORKTREE } from '../../../adapters/workspace/linked-worktrees.ts';
import { checkpointDetails } from '../../../model/checkpoint-details.ts';
import { runsOf, spansByPath } from '../../../model/spans.ts';
import { Timeline } from '../../../model/timeline.ts';
import { type Change, isIgnoredChange, reversed } from '../../../store/changes.ts';
import { shortId } from '../../../store/ids.ts';
import type { Snapshot } from '../../../store/snapshot.ts';
import { snapshotOf } from '../../../store/snapshot.ts';
import type { Store } from '../../../store/store.ts';
import { isUnnamedPrivate, sameItem } from '../../../store/trees.ts';
import type { Context } from '../../core/context.ts';
import type { MergeGoal } from './goal.ts';
import { patchSince } from './merge-base.ts';
import type { Patch } from './patcher.ts';
import { patcherOf } from './patcher.ts';
import type { Strategy } from './strategy.ts';
import { decisionFor } from './strategy.ts';

function patchOfChanges(store: Store, from: Snapshot, changes: readonly Change[]): Patch {
  const files = changes.filter((change) => !isIgnoredChange(change)).map(({ path, after }) => [path, after] as const);
  const towards = { ...from, tree: store.trees.patch(from.tree, files) };
  return {
    byPath: new Map(changes.map((change) => [change.path, [change]])),
    from,
    towards,
    label: null,
    isByLine: true,
  };
}

export function patchFor(store: Store, goal: MergeGoal): Patch {
  if (goal.kind === 'reject') return patchOfChanges(store, goal.from, goal.changes);
  const target = Timeline.of(store).get(goal.target);
  if (goal.kind === 'merge') return patchSince(store, goal.base ?? store.snapshots.empty(), target, goal.label);
  const label = `${goal.kind} of ${shortId(target.id)}`;
  const { spans } = checkpointDetails(store, target);
  const runs = [...spansByPath(store, spans)].map(([path, own]) => [path, runsOf(store, path, own)] as const);
  const start = spans[0]?.from ?? target;
  const end = spans.at(-1)?.to ?? target;
  if (goal.kind === 'pick') return { byPath: new Map(runs), from: start, towards: end, label };
  return { byPath: new Map(runs.map(([path, own]) => [path, reversed(own)])), from: end, towards: start, label };
}

export function mergingStrategy(project: Context, patch: Patch, present: Snapshot): Strategy {
  const uncaptured = project.store.snapshots.view(patch.towards).uncaptured();
  const skipped = new Map(uncaptured.map(({ path, reason }) => [path, reason]));
  const patcher = patcherOf(project, patch, present);
  const from = project.store.snapshots.view(patch.from);
  const now = project.store.snapshots.view(present);
  return {
    target: snapshotOf(patch.towards),
    takesFolder: () => false,
    settles: () => false,
    isMerging: true,
    isReversal: false,
    keepsOthersWork: true,
    othersChange(path) {
      const changes = patch.byPath.get(path) ?? [];
      // An ignored file that an edit tool wrote is text that the agent worked on, so it is merged like a tracked file.
      if (changes.some(({ before, after }) => (before ?? after)?.isNamed)) return null;
      const expected = changes[0] ? changes[0].before : from.file(path);
      return changes.length <= 1 && sameItem(expected, now.file(path))
        ? null
        : { kind: 'private', cause: 'changed-since' };
    },
    isMadeByEdit: (path) => !isUnnamedPrivate(patch.byPath.get(path)?.[0]?.before),
    paths: () =>
      [...patcher.paths, ...skipped.keys()].filter((path) => path !== '.' && skipped.get(path) !== LINKED_WORKTREE),
    decide(path, item) {
      const cause = skipped.get(path);
      if (cause) return { kind: 'leave', reason: { kind: 'not-captured', cause } };
      return decisionFor(patcher.apply(path), item, []);
    },
  };
}
