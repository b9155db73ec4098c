import { BoundedCache } from '../base/bounded-cache.ts';
import { childPath, comparePaths } from '../base/project-paths.ts';
import type { ForeignCheckpoint } from './entries.ts';
import { type Omitted, withCachesWhole } from './private-files.ts';
import { type FolderNote, IGNORED, type Snapshot, type SnapshotView, sameSnapshot } from './snapshot.ts';
import type { Store } from './store.ts';
import { FOLDER, type Item, sameItem } from './trees.ts';

/** One file or link that differs. Null is "did not exist". */
export interface Change {
  readonly path: string;
  readonly before: Item | null;
  readonly after: Item | null;
}

export interface Differences {
  /** Every file that one snapshot holds differently from the other, whether or not the other could have held it. */
  readonly files: readonly Change[];
  /** The folders that only one of them holds, or that differ in mode. */
  readonly folders: readonly string[];
}

type Origin = Partial<Pick<ForeignCheckpoint, 'origin'>>;

/** The changes that take these back. */
export const reversed = (changes: readonly Change[]): Change[] =>
  changes.toReversed().map(({ path, before, after }) => ({ path, before: after, after: before }));

const modesOf = (note: FolderNote | undefined): string => JSON.stringify([note?.plain, note?.executable, note?.modes]);

/** A plan, its check and its record all ask about the same two snapshots. */
const recentDifferences = new WeakMap<Store, BoundedCache<string, Differences>>();
const FILES_REMEMBERED = 20_000;

export function differences(store: Store, a: SnapshotView, b: SnapshotView): Differences {
  const recent = recentDifferences.get(store) ?? new BoundedCache(FILES_REMEMBERED, ({ files }) => files.length + 1000);
  recentDifferences.set(store, recent);
  return recent.remember(`${a.key} ${b.key}`, () => findDifferences(store, a, b));
}

function findDifferences(store: Store, a: SnapshotView, b: SnapshotView): Differences {
  const files = new Set<string>();
  const folders = new Set<string>();
  store.trees.compare(a.tree, b.tree, (path, isFolder) => (isFolder ? folders : files).add(path));
  const ignored = a.private.compare(b.private);
  for (const path of ignored.files) files.add(path);
  for (const path of ignored.folders) folders.add(path);
  if (a.extra !== b.extra) {
    for (const folder of new Set([...a.extra.notes.keys(), ...b.extra.notes.keys()])) {
      const [old, current] = [a.extra.notes.get(folder), b.extra.notes.get(folder)];
      if (old?.mode !== current?.mode || old?.empty !== current?.empty) folders.add(folder);
      if (modesOf(old) === modesOf(current)) continue;
      const item = store.trees.lookUp(b.tree, folder);
      if (item?.mode === FOLDER)
        for (const name of store.trees.read(item.id).keys()) files.add(childPath(folder, name));
    }
  }
  return {
    files: [...files]
      .sort(comparePaths)
      .map((path) => ({ path, before: a.file(path), after: b.file(path) }))
      .filter(({ before, after }) => !sameItem(before, after)),
    folders: [...folders].filter((path) => path !== '' && a.anyFolder(path) !== b.anyFolder(path)).sort(comparePaths),
  };
}

/** What a snapshot knows of a path. A null item is "did not exist". */
export type FileState =
  | { readonly kind: 'captured'; readonly item: Item | null }
  /** It was ignored then, and the agent edited it later. This is how it was just before that edit. */
  | { readonly kind: 'first-capture'; readonly item: Item | null }
  | { readonly kind: 'unknown'; readonly reason: string };

function stateIn(view: SnapshotView, path: string): FileState {
  const item = view.file(path);
  const reason = item ? null : view.whyAbsent(path);
  return reason === null ? { kind: 'captured', item } : { kind: 'unknown', reason };
}

export function stateAt(store: Store, snapshot: Snapshot, path: string): FileState {
  const state = stateIn(store.snapshots.view(snapshot), path);
  if (state.kind !== 'unknown' || state.reason !== IGNORED) return state;
  const edited = store.summary().edited.find((known) => known.path === path);
  if (!edited) return state;
  const first = stateIn(store.snapshots.view(edited.snapshot), path);
  return first.kind === 'unknown' ? first : { kind: 'first-capture', item: first.item };
}

export const itemOf = (state: FileState): Item | null => (state.kind === 'unknown' ? null : state.item);

/**
 * The changes as they are shown to people. Unlike in `changesBetween`, an ignored file that the agent edited later
 * counts as it was when first captured, as it does in a restore.
 */
export function comparison(store: Store, from: Snapshot & Origin, to: Snapshot & Origin): Change[] {
  const changes = changesBetween(store, from, to);
  if (from.origin || to.origin) return changes;
  const hidden = store.summary().edited.flatMap(({ path }) => {
    const [old, current] = [stateAt(store, from, path), stateAt(store, to, path)];
    const change = { path, before: itemOf(old), after: itemOf(current) };
    const isHidden = old.kind === 'first-capture' || current.kind === 'first-capture';
    return isHidden && !sameItem(change.before, change.after) ? [change] : [];
  });
  return [...changes, ...hidden].sort((a, b) => comparePaths(a.path, b.path));
}

function isKnownChange(a: SnapshotView, b: SnapshotView, { path, before, after }: Change): boolean {
  // Two imports that leave things out by the same unknown rules can be compared with each other.
  if (a.extra.skipped.has('') && a.extra.skipped.get('') === b.extra.skipped.get('')) return true;
  return !b.isOutput(path, after) && (!!before || !a.whyAbsent(path)) && (!!after || !b.whyAbsent(path));
}

/**
 * The files that are known to have changed. One that either snapshot failed to capture is left out, and so is what was
 * written to a folder of build output.
 */
export function changesBetween(store: Store, from: Snapshot, to: Snapshot): Change[] {
  if (sameSnapshot(from, to)) return [];
  const [a, b] = [store.snapshots.view(from), store.snapshots.view(to)];
  return differences(store, a, b).files.filter((change) => isKnownChange(a, b, change));
}

/** Whether `changesBetween` has this path. */
export function hasChanged(store: Store, from: Snapshot, to: Snapshot, path: string): boolean {
  const [a, b] = [store.snapshots.view(from), store.snapshots.view(to)];
  const change = { path, before: a.file(path), after: b.file(path) };
  return !sameItem(change.before, change.after) && isKnownChange(a, b, change);
}

/** Whether a change is to an ignored file, whose content must not leave this machine. */
export const isIgnoredChange = ({ before, after }: Change): boolean => !!(before?.ignored ?? after?.ignored);

/** Such a file goes as its program ends, which is no loss. */
const MARK_OF_PROCESS = /\.(pid|sw[op])$|(^|\/)scheduled_tasks\.lock$/;

const rank = ({ reason }: Omitted): number => (reason === 'regenerable' ? 1 : 0);

/**
 * The ignored paths that the first snapshot names without holding them, and that are gone by the second. Those that can
 * be made again come last.
 */
export function vanishedBetween(store: Store, from: Snapshot, to: Snapshot): Omitted[] {
  if (from.extra === to.extra) return [];
  const [a, b] = [store.snapshots.view(from), store.snapshots.view(to)];
  if (!a.private.root || !b.private.root) return [];
  const isGone = (path: string) =>
    !MARK_OF_PROCESS.test(path) && !b.file(path) && b.anyFolder(path) === null && !b.whyAbsent(path);
  // A socket holds nothing, a linked worktree has a store of its own, and an edited file is held after all.
  const gone = a.private
    .compare(b.private)
    .unnamed.filter(
      ({ path, reason }) => reason !== 'special' && reason !== 'worktree' && !a.file(path) && isGone(path),
    );
  return withCachesWhole(gone).sort(
    (first, second) => rank(first) - rank(second) || comparePaths(first.path, second.path),
  );
}
