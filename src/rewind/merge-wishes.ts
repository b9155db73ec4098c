// What a revert, a merge or a pick wants each file to become.

import { type Change, changesBetween, differences } from '../store/changes.ts';
import { type Checkpoint, isLocal, shortId } from '../store/entries.ts';
import { hashObject } from '../store/object-id.ts';
import { type Snapshot, snapshotOf } from '../store/snapshot.ts';
import type { Store } from '../store/store.ts';
import { sameItem } from '../store/trees.ts';
import { ancestors } from '../system/project-paths.ts';
import { withRenames } from '../timeline/renames.ts';
import { runsOf, spansByPath } from '../timeline/spans.ts';
import { storyOf } from '../timeline/story.ts';
import type { Project } from '../workspace/project.ts';
import type { Request } from './plan.ts';
import { applyChanges, reversed } from './three-way.ts';
import { mergedWish, stateAt, type Wishes } from './wishes.ts';

/** The changes to apply to the present files, and the snapshots between which they were made. */
export interface Patch {
  readonly byPath: ReadonlyMap<string, readonly Change[]>;
  readonly from: Snapshot;
  readonly towards: Snapshot;
  /** Names its side in conflict markers. */
  readonly label: string;
}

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

/** A file that one side renamed and the other changed. It ends up under the new name, with both. */
interface Move {
  readonly from: string;
  /** Where the present files have it. */
  readonly source: string;
  readonly changes: readonly Change[];
}

/** By the new name. */
function movesIn(store: Store, patch: Patch, present: Snapshot): Map<string, Move> {
  const now = store.snapshots.view(present);
  const empty = hashObject('blob', Buffer.alloc(0));
  const net = [...patch.byPath]
    .map(([path, runs]) => ({ path, before: runs[0]?.before ?? null, after: runs.at(-1)?.after ?? null }))
    .filter(({ before, after }) => !sameItem(before, after) && before?.id !== empty);
  const isFree = (path: string) =>
    now.folder(path) === null && !now.whyAbsent(path) && ![...ancestors(path), path].some((part) => now.file(part));
  const moves = new Map<string, Move>();

  const renamedThere = net.filter(({ path, before, after }) =>
    before ? !after && now.file(path) && !sameItem(now.file(path), before) : isFree(path),
  );
  for (const { from, ...change } of withRenames(store, renamedThere))
    if (from !== undefined) moves.set(change.path, { from, source: from, changes: [change] });

  const missing = net.filter(({ path, before, after }) => before && after && !now.file(path) && !now.whyAbsent(path));
  const added = missing.length > 0 ? changesBetween(store, patch.from, present).filter(({ before }) => !before) : [];
  const renamedHere = [...missing.map((change) => ({ ...change, after: null })), ...added];
  for (const { from, path } of withRenames(store, renamedHere))
    if (from !== undefined && !patch.byPath.has(path))
      moves.set(path, { from, source: path, changes: patch.byPath.get(from) ?? [] });
  return moves;
}

export function mergeWishes(project: Project, request: Request, patch: Patch, present: Snapshot): Wishes {
  const { store } = project;
  const { byPath, towards, label } = patch;
  const { skipped } = store.snapshots.view(towards).extra;
  const moves = movesIn(store, patch, present);
  const newNames = new Map([...moves].map(([path, { from }]) => [from, path]));
  return {
    target: snapshotOf(towards),
    isWhole: false,
    paths: () => [...byPath.keys(), ...moves.keys(), ...skipped.keys()].filter(Boolean),
    wish(path, now) {
      if (skipped.has(path)) return skipped.get(path);
      if (newNames.has(path)) return mergedWish({ item: null }, now, `renamed to ${newNames.get(path)}`);
      const move = moves.get(path);
      const file = move ? store.snapshots.view(present).file(move.source) : now;
      const merged = applyChanges(project, file, move?.changes ?? byPath.get(path) ?? [], label);
      return mergedWish(merged, now, move ? `renamed from ${move.from}` : '');
    },
    notes: (files) => [
      ...(request.kind === 'merge' && !request.base
        ? ['The two have no state in common, so every file counts as new on both sides, and none is deleted.']
        : []),
      ...(files.some(({ conflict }) => conflict)
        ? ['Where both sides changed the same lines, both versions are written, between conflict markers.']
        : []),
    ],
  };
}
