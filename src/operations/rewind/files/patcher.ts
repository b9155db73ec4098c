// Applies changes that were made elsewhere, or earlier, to the present files, following those that have been renamed.

import { ancestors } from '../../../base/project-paths.ts';
import { withRenames } from '../../../model/renames.ts';
import { type Change, changesBetween } from '../../../store/changes.ts';
import { hashObject } from '../../../store/object-id.ts';
import type { Snapshot } from '../../../store/snapshot.ts';
import type { Store } from '../../../store/store.ts';
import { isUnnamedPrivate, sameItem } from '../../../store/trees.ts';
import type { Context } from '../../core/context.ts';
import { applyChanges, type Merged } from './three-way.ts';

/** The changes to apply to the present files, and the snapshots between which they were made. */
export interface Patch {
  readonly byPath: ReadonlyMap<string, readonly Change[]>;
  readonly from: Snapshot;
  readonly towards: Snapshot;
  /** Names its side in conflict markers. With null none are written, and a file with a conflict stays as it is. */
  readonly label: string | null;
  /** Changes to neighbouring lines are both kept, where git would see a conflict. */
  readonly isByLine?: boolean;
}

/** A file that one side renamed and the other changed. It ends up under the new name, with both. */
interface RenamedFile {
  readonly from: string;
  /** Where the present files have it. */
  readonly source: string;
  readonly changes: readonly Change[];
}

/** By the new name. */
function renamedFiles(store: Store, patch: Patch, present: Snapshot): Map<string, RenamedFile> {
  const now = store.snapshots.view(present);
  const empty = hashObject('blob', Buffer.alloc(0));
  const net = [...patch.byPath]
    .map(([path, runs]) => ({ path, before: runs[0]?.before ?? null, after: runs.at(-1)?.after ?? null }))
    .filter(({ before, after }) => !sameItem(before, after) && before?.id !== empty)
    .filter(({ before, after }) => !isUnnamedPrivate(before ?? after));
  const isFree = (path: string) =>
    now.folder(path) === null && !now.whyAbsent(path) && ![...ancestors(path), path].some((part) => now.file(part));
  const moves = new Map<string, RenamedFile>();

  const renamedThere = net.filter(({ path, before, after }) =>
    before ? !after && now.file(path) && !sameItem(now.file(path), before) : isFree(path),
  );
  for (const { from, ...change } of withRenames(store, renamedThere))
    if (from !== undefined) moves.set(change.path, { from, source: from, changes: [change] });

  const missing = net.filter(({ path, before, after }) => before && after && !now.file(path) && !now.whyAbsent(path));
  const isNew = ({ before, after }: Change) => !before && !isUnnamedPrivate(after);
  const added = missing.length > 0 ? changesBetween(store, patch.from, present).filter(isNew) : [];
  const renamedHere = [...missing.map((change) => ({ ...change, after: null })), ...added];
  for (const { from, path } of withRenames(store, renamedHere))
    if (from !== undefined && !patch.byPath.has(path))
      moves.set(path, { from, source: path, changes: patch.byPath.get(from) ?? [] });
  return moves;
}

/** The other name of a file that changes its name. */
export interface Rename {
  readonly direction: 'from' | 'to';
  readonly path: string;
}

export interface Patched extends Merged {
  readonly rename?: Rename;
}

export interface Patcher {
  /** Every path that it may change. */
  readonly paths: readonly string[];
  apply(path: string): Patched;
}

export function patcherOf(project: Context, patch: Patch, present: Snapshot): Patcher {
  const now = project.store.snapshots.view(present);
  const stuck = new Set<string>();
  const moves = renamedFiles(project.store, patch, present);
  for (const [path, { source, changes }] of patch.label === null ? moves : []) {
    // Its old name must not be deleted if the new one is not going to be written.
    if (source !== path && applyChanges(project, now.file(source), changes, patch).conflict)
      stuck.add(source).add(path);
  }
  const newNames = new Map([...moves].map(([path, { from }]) => [from, path]));
  return {
    paths: [...patch.byPath.keys(), ...moves.keys()],
    apply(path) {
      if (stuck.has(path)) return { item: now.file(path), conflict: { kind: 'same-lines' } };
      const newName = newNames.get(path);
      if (newName !== undefined) return { item: null, rename: { direction: 'to', path: newName } };
      const move = moves.get(path);
      const changes = move?.changes ?? patch.byPath.get(path) ?? [];
      const merged = applyChanges(project, now.file(move?.source ?? path), changes, patch);
      if (merged.conflict && patch.label === null) return { item: now.file(path), conflict: merged.conflict };
      return { ...merged, rename: move && { direction: 'from', path: move.from } };
    },
  };
}
