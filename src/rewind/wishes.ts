// What each kind of operation wants each file to become. `plan-files.ts` decides what of that is safe.

import type { Change } from '../store/changes.ts';
import { differences } from '../store/changes.ts';
import type { Checkpoint } from '../store/entries.ts';
import { isLocal, shortId } from '../store/entries.ts';
import type { Snapshot } from '../store/snapshot.ts';
import { IGNORED, snapshotOf } from '../store/snapshot.ts';
import type { Store } from '../store/store.ts';
import type { Item } from '../store/trees.ts';
import { gitMode, sameItem } from '../store/trees.ts';
import { count } from '../system/text.ts';
import { runsOf, spansByPath } from '../timeline/spans.ts';
import { storyOf } from '../timeline/story.ts';
import type { Project } from '../workspace/project.ts';
import type { Ownership } from './ownership.ts';
import type { PlannedFile, Request } from './plan.ts';
import { CONFLICT } from './plan.ts';
import type { Merged } from './three-way.ts';
import { applyChanges, reversed } from './three-way.ts';

/** The file to be; or why it is left as it is; or nothing, when there is nothing to say. */
export type Wish = Pick<PlannedFile, 'after' | 'by' | 'conflict'> | string | undefined;

export interface Wishes {
  /** The snapshot that the files move towards. */
  readonly target: Snapshot;
  /** They go all the way there, folders included. */
  readonly isWhole: boolean;
  /** The paths to ask about, given those that differ from the target. */
  paths(differing: readonly string[]): Iterable<string>;
  wish(path: string, now: Item | null): Wish;
  notes(files: readonly PlannedFile[]): string[];
}

function mergedWish({ item, conflict }: Merged, now: Item | null, by: string): Wish {
  if (!sameItem(item, now)) return { after: item, by, conflict };
  return conflict && CONFLICT + conflict;
}

/** The file at a snapshot, null if it did not exist, or why that is not known. */
function stateAt(
  store: Store,
  snapshot: Snapshot,
  path: string,
): { state: Item | null | string; isFirstCapture?: true } {
  const view = store.snapshots.view(snapshot);
  const state = view.file(path) ?? view.whyAbsent(path);
  const edited = state === IGNORED ? store.summary().edited.find((known) => known.path === path) : undefined;
  if (!edited) return { state };
  const first = store.snapshots.view(edited.snapshot);
  return { state: first.file(path) ?? first.whyAbsent(path), isFirstCapture: true };
}

export function restoreWishes(project: Project, target: Checkpoint, ownership: Ownership, onlyAgent: boolean): Wishes {
  const { store } = project;
  // What was first captured here says nothing of a checkpoint from elsewhere.
  const edited = new Set(isLocal(target) ? store.summary().edited.map(({ path }) => path) : []);
  return {
    target: snapshotOf(target),
    // Most from elsewhere know only what git does: no empty folders, and no permissions but the executable bit.
    isWhole: isLocal(target) ? !onlyAgent : !store.summary().head,
    paths: (differing) => [...differing, ...edited, ...(onlyAgent ? ownership.paths() : [])],
    wish(path, now) {
      const { state, isFirstCapture } = stateAt(store, target, path);
      const whole = isFirstCapture && !edited.has(path) ? IGNORED : state;
      if (typeof whole === 'string') return now ? `${whole} at that checkpoint` : undefined;
      const merged = onlyAgent
        ? applyChanges(project, now, reversed(ownership.ownersChanges(path)), 'before the agent')
        : {
            item:
              !isLocal(target) && whole && now && gitMode(now.mode) === gitMode(whole.mode)
                ? { ...whole, mode: now.mode }
                : whole,
          };
      const wish = mergedWish(merged, now, ownership.describe(path));
      if (wish || !onlyAgent || sameItem(now, whole)) return wish;
      const author = ownership.lastAuthor(path);
      return author === 'uncertain' ? 'uncertain who changed it' : `changed by ${author}`;
    },
    notes(files) {
      const first = files.filter(({ path }) => edited.has(path) && stateAt(store, target, path).isFirstCapture);
      const what = first.length === 1 ? first[0]?.path : count(first.length, 'ignored file');
      return first.length === 0
        ? []
        : [
            `That checkpoint is older than the first capture of ${what}, so the state before the agent's first edit is used.`,
          ];
    },
  };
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

function changesToApply(
  { store }: Project,
  request: Request,
  target: Checkpoint,
): { byPath: Map<string, Change[]>; towards: Snapshot } {
  const singly = (changes: readonly Change[]) => new Map(changes.map((change) => [change.path, [change]]));
  if (request.kind === 'merge') {
    const base = request.base ? store.journal.find(request.base)?.entry : undefined;
    return { byPath: singly(changesSinceBase(store, base ?? store.snapshots.empty(), target)), towards: target };
  }
  const { spans, changes, end } = storyOf(store, target);
  const byPath = isLocal(target)
    ? new Map([...spansByPath(store, spans)].map(([path, own]) => [path, runsOf(store, path, own)]))
    : singly(changes);
  if (request.kind === 'pick') return { byPath, towards: end };
  const start = spans[0]?.from ?? store.journal.find(target.parent ?? '')?.entry ?? target;
  return { byPath: new Map([...byPath].map(([path, runs]) => [path, reversed(runs)])), towards: start };
}

/** For a revert, a merge or a pick. */
export function mergeWishes(project: Project, request: Request, target: Checkpoint): Wishes {
  const { byPath, towards } = changesToApply(project, request, target);
  const { skipped } = project.store.snapshots.view(towards).extra;
  const label = request.branch ?? `${request.kind} of ${shortId(target.id)}`;
  return {
    target: snapshotOf(towards),
    isWhole: false,
    paths: () => [...byPath.keys(), ...skipped.keys()].filter(Boolean),
    wish: (path, now) =>
      skipped.get(path) ?? mergedWish(applyChanges(project, now, byPath.get(path) ?? [], label), now, ''),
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
