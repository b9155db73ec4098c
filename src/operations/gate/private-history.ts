// What the checkpoints tell of private files, noted as they come. So the gate need not read them all each time, and
// clean-up does not make it forget.

import * as z from 'zod/mini';
import { readState, TEXT, writeState } from '../../base/saved-state.ts';
import { checkpointById, checkpointsSince } from '../../model/checkpoints.ts';
import { CHECKPOINT_ID, OBJECT_ID } from '../../store/ids.ts';
import type { ObjectId } from '../../store/object-id.ts';
import { DamagedObject } from '../../store/objects.ts';
import type { Snapshot, SnapshotView } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { isForCredentials, isSettingsFile } from './settings-files.ts';

const SAVED = z.object({
  through: CHECKPOINT_ID,
  formerly: z.array(TEXT),
  settings: z.array(z.tuple([TEXT, z.array(OBJECT_ID)])),
});

export class PrivateHistory {
  /** The paths that were private, and then were deleted or no longer ignored. A folder's ends in `/`. */
  readonly formerly: Set<string>;
  /** The private files that may hold settings, each with every content that was captured. */
  readonly settings: Map<string, ObjectId[]>;
  readonly #store: Store;
  #last: SnapshotView;
  #lastExtra: ObjectId | undefined;

  constructor(store: Store) {
    const file = store.localPath('private-history.json');
    const saved = readState(file, SAVED);
    const through = checkpointById(store, saved?.through);
    this.#store = store;
    this.formerly = new Set(saved?.formerly);
    this.settings = new Map(saved?.settings);
    this.#last = store.snapshots.view(through ?? store.snapshots.empty());
    const fresh = checkpointsSince(store, through?.id ?? null);
    for (const checkpoint of fresh.toReversed()) {
      try {
        this.advanceTo(checkpoint);
      } catch (error) {
        // What cannot be read cannot leave either.
        if (!(error instanceof DamagedObject)) throw error;
      }
    }
    if (fresh[0])
      writeState(file, { through: fresh[0].id, formerly: [...this.formerly], settings: [...this.settings] });
  }

  advanceTo(snapshot: Snapshot): void {
    if (snapshot.extra === this.#lastExtra) return;
    const [before, after] = [this.#last, this.#store.snapshots.view(snapshot)];
    const { files, unnamed } = before.private.compare(after.private);
    for (const path of new Set([...files, ...before.extra.edited.keys(), ...after.extra.edited.keys()])) {
      if (isPrivateIn(after, path)) this.#noteSettings(after, path);
      else if (isPrivateIn(before, path)) this.#noteFormer(before, path, false);
    }
    for (const { path, isFolder, reason } of unnamed) {
      // A folder that tools make is ignored again when they make it, and a file that is too large was never ignored.
      if (reason !== 'regenerable' && !before.extra.skipped.has(path)) this.#noteFormer(before, path, isFolder);
    }
    for (const { path, isFolder, reason } of after.private.compare(before.private).unnamed)
      if (!isFolder && reason !== 'regenerable') this.#noteSettings(after, path);
    [this.#last, this.#lastExtra] = [after, snapshot.extra];
  }

  #noteFormer(view: SnapshotView, path: string, isFolder: boolean): void {
    const folder = view.private.outputFolderOf(path) ?? (isFolder ? path : null);
    this.formerly.add(folder === null ? path : `${folder}/`);
  }

  #noteSettings(view: SnapshotView, path: string): void {
    if (!(view.private.outputFolderOf(path) === null ? isSettingsFile(path) : isForCredentials(path))) return;
    const [item, known = []] = [view.file(path), this.settings.get(path)];
    this.settings.set(path, item && !item.pieces && !known.includes(item.id) ? [...known, item.id] : known);
  }
}

function isPrivateIn(view: SnapshotView, path: string): boolean {
  const kind = view.file(path)?.ignored;
  return kind === 'private' || kind === 'edited';
}

/** Call this before checkpoints or their files go. */
export const notePrivateHistory = (store: Store): void => void new PrivateHistory(store);
