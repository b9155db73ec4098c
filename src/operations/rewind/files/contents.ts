// Reads back the stored files that a plan depends on, each once.

import { isDatabaseContent } from '../../../adapters/workspace/sqlite.ts';
import type { Change } from '../../../store/changes.ts';
import type { ObjectId } from '../../../store/object-id.ts';
import { DamagedObject } from '../../../store/objects.ts';
import { readBeginning } from '../../../store/pieces.ts';
import type { Store } from '../../../store/store.ts';
import type { Item } from '../../../store/trees.ts';

export class StoredContents {
  readonly #store: Store;
  /** The items that have been read whole, and found sound. */
  readonly #sound = new Set<ObjectId>();

  constructor(store: Store) {
    this.#store = store;
  }

  isDatabase(item: Item | null): boolean {
    const beginning =
      item && (item.pieces ? readBeginning(this.#store, item) : this.#store.objects.tryReadAndKeep(item.id));
    if (!item || !beginning) return false;
    if (!item.pieces) this.#sound.add(item.id);
    return isDatabaseContent(beginning);
  }

  /** Throws unless the store can read both sides: the new one is to be written, and an undo will need the old one. */
  check({ path, before, after }: Change): void {
    for (const item of [after, before]) {
      if (!item || (!item.pieces && this.#sound.has(item.id))) continue;
      try {
        this.#store.content(item);
      } catch (error) {
        throw error instanceof DamagedObject ? new DamagedObject(item.id, path) : error;
      }
    }
  }
}
