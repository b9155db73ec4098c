// The ignored files that an edit tool has named. They are captured whatever their folder, and whatever the budget,
// unless the user has barred them.

import fs from 'node:fs';
import { statsStamp } from '../../base/files.ts';
import { isSafePath, parentPath } from '../../base/project-paths.ts';
import type { ObjectId } from '../../store/object-id.ts';
import type { PrivateFiles } from '../../store/private-files.ts';
import { type Manifest, rulesFromNotes } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import type { Item } from '../../store/trees.ts';
import { insideLinkedWorktree, LINKED_WORKTREE } from './linked-worktrees.ts';
import { hasSettled, type Listing, listingAt } from './listing.ts';
import { brokenAncestor, pathIn, readFile, statPath } from './read-file.ts';

/** What the scan has captured already. */
interface Captured {
  readonly root: Listing | undefined;
  readonly tree: ObjectId;
  readonly privateFiles: PrivateFiles;
}

/** A file that need not be read again while its stamp stays the same. */
export interface EditedReading extends Item {
  readonly path: string;
  readonly stamp: string;
}

interface Settings {
  readonly isPrivateEnabled: boolean;
  readonly largest: number;
  readonly started: number;
  readonly known: readonly EditedReading[];
}

/** Stores the files that it is asked for, reading only those that may have changed. */
class EditedReader {
  readonly readings: EditedReading[] = [];
  readonly #store: Store;
  readonly #settings: Settings;
  readonly #known: ReadonlyMap<string, EditedReading>;
  readonly #soundFolders = new Set<string>();

  constructor(store: Store, settings: Settings) {
    this.#store = store;
    this.#settings = settings;
    this.#known = new Map(settings.known.map((reading) => [reading.path, reading]));
  }

  /** Returns the stored file, or why it cannot be captured, or null if it is not there. */
  read(path: string): Item | string | null {
    const { project, objects } = this.#store;
    const { largest, started } = this.#settings;
    if (!this.#soundFolders.has(parentPath(path)) && brokenAncestor(project, path) !== undefined) return null;
    this.#soundFolders.add(parentPath(path));
    const known = this.#known.get(path);
    const stats = known && statPath(pathIn(project, path));
    if (known && stats instanceof fs.Stats && stats.size <= largest && statsStamp(stats) === known.stamp) {
      this.readings.push(known);
      return known;
    }
    const reading = readFile(pathIn(project, path), largest);
    if (reading === null || typeof reading === 'string') return reading;
    const item = { id: objects.write('blob', reading.data), mode: reading.mode };
    if (hasSettled(reading.stats, started)) this.readings.push({ ...item, path, stamp: statsStamp(reading.stats) });
    return item;
  }
}

export function readEdited(
  store: Store,
  paths: Iterable<string>,
  { root, tree, privateFiles }: Captured,
  settings: Settings,
) {
  const rulesIn = rulesFromNotes((folder) => listingAt(root, folder)?.note);
  const edited: Manifest['edited'][number][] = [];
  const files = new Map<string, Item>();
  const isInWorktree = insideLinkedWorktree(store.project);
  const reader = new EditedReader(store, settings);
  for (const path of [...new Set(paths)].filter(isSafePath).sort()) {
    const held = privateFiles.file(path);
    if (held?.pieces && !rulesIn(parentPath(path)).ignores(path, false)) continue;
    // A private file is known to be ignored. That spares every hook a look at the rules for it.
    if (!held && (store.trees.fileAt(tree, path) || !rulesIn(parentPath(path)).ignores(path, false))) continue;
    if (!held && (!settings.isPrivateEnabled || rulesIn(parentPath(path)).ignores(path, false, true))) continue;
    let found: Item | string | null;
    if (held && !held.pieces) found = held;
    else if (isInWorktree(path)) found = LINKED_WORKTREE;
    else found = reader.read(path);
    if (found === null || typeof found === 'string') edited.push([path, found]);
    else {
      edited.push([path, found.mode]);
      files.set(path, { id: found.id, mode: found.mode });
    }
  }
  const { known } = settings;
  const isSame = known.length === reader.readings.length && known.every((each, at) => each === reader.readings[at]);
  return { edited, files, readings: isSame ? known : reader.readings };
}
