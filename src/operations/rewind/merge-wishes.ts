// What a revert, a merge or a pick wants each file to become.

import { runsOf, spansByPath } from '../../model/spans.ts';
import { storyOf } from '../../model/story.ts';
import { reversed } from '../../store/changes.ts';
import { type Checkpoint, shortId } from '../../store/entries.ts';
import { type Snapshot, snapshotOf } from '../../store/snapshot.ts';
import type { Project } from '../context.ts';
import { patchSince } from './merge-base.ts';
import { type Patch, patcherOf } from './patcher.ts';
import type { Request } from './plan.ts';
import { SAME_LINES } from './three-way.ts';
import { mergedWish, type Wishes } from './wishes.ts';

export function patchFor({ store }: Project, request: Request, target: Checkpoint): Patch {
  const label = request.branch ?? `${request.kind} of ${shortId(target.id)}`;
  if (request.kind === 'merge') return patchSince(store, request.base ?? store.snapshots.empty(), target, label);
  const { spans } = storyOf(store, target);
  const byPath = new Map([...spansByPath(store, spans)].map(([path, own]) => [path, runsOf(store, path, own)]));
  const [start, end] = [spans[0]?.from ?? target, spans.at(-1)?.to ?? target];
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
