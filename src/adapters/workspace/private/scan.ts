// One scan's work on the private files, from finding them to their tree.

import { type Config, MEGABYTE } from '../../../base/config/settings.ts';
import type { ObjectId } from '../../../store/object-id.ts';
import { rulesFromNotes } from '../../../store/snapshot.ts';
import type { ObjectStore } from '../../../store/store.ts';
import type { Listing } from '../listing.ts';
import { listingAt } from '../listing.ts';
import type { FileReader } from '../sqlite.ts';
import { applyBudget } from './budget.ts';
import type { PrivateListing } from './listing.ts';
import { sealPrivate, storeReading, type UnreadPrivateFile, unreadIn } from './seal.ts';
import { PrivateWalk, type PrivateWalkSettings } from './walk.ts';

export interface PrivateState {
  /** Undefined when nothing is ignored. */
  readonly root: PrivateListing | undefined;
  /** The settings under which it was made. */
  readonly settings: string;
}

/** Folders count as entries too, and a folder that is a little over the budget should still give its smaller files. */
const ENTRIES_PER_FILE = 2;
const FEWEST_ENTRIES = 1000;

type Surroundings = Pick<PrivateWalkSettings, 'project' | 'started' | 'ownFolder' | 'hints' | 'check'>;

export class PrivateScan {
  readonly state: PrivateState;
  readonly unread: readonly UnreadPrivateFile[];
  readonly largestFile: number;
  readonly #started: number;

  /** `source` is the new listing of the project, and `last` is what the scan before this one found. */
  constructor(
    config: Config,
    surroundings: Surroundings,
    source: Listing | undefined,
    last: { readonly root: Listing | undefined; readonly private: PrivateState } | null | undefined,
  ) {
    const isEnabled = config['private.enabled'];
    const largestFile = config['private.fileMegabytes'] * MEGABYTE;
    const largestUnignored = config['limits.fileMegabytes'] * MEGABYTE;
    const budget = { files: config['private.files'], bytes: config['private.megabytes'] * MEGABYTE };
    const settings = JSON.stringify([isEnabled, largestFile, largestUnignored, budget]);
    const known = last?.private.settings === settings ? last : undefined;
    const walk = new PrivateWalk({
      ...surroundings,
      isEnabled,
      largestFile,
      largestUnignored,
      mostEntries: Math.max(FEWEST_ENTRIES, ENTRIES_PER_FILE * budget.files),
      rulesIn: rulesFromNotes((folder) => listingAt(source, folder)?.note),
    });
    const found = source && walk.visit('', source, known?.root, known?.private.root);
    const root = found && applyBudget(found, known?.private.root, budget);
    this.state = known && root === known.private.root ? known.private : { root, settings };
    this.unread = root ? unreadIn(root) : [];
    this.largestFile = Math.max(largestFile, largestUnignored);
    this.#started = surroundings.started;
  }

  /** Reads what may have changed, and writes the tree. `beforeFile` throws to end the scan. */
  store(store: ObjectStore, reader: FileReader, beforeFile: () => void): ObjectId {
    for (const file of this.unread) {
      beforeFile();
      storeReading(store, file, reader.read(file.path, file.size, this.largestFile), this.#started);
    }
    return this.state.root ? sealPrivate(this.state.root, store) : store.trees.write([]);
  }
}
