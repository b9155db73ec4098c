import { childPath } from '../base/project-paths.ts';
import type { ObjectId } from './object-id.ts';
import { DamagedObject } from './objects.ts';
import type { Snapshot } from './snapshot.ts';
import type { Store } from './store.ts';
import { FOLDER, type Tree } from './trees.ts';

/** Reads back what snapshots hold. Each object is read once, however many of them share it. */
export class IntegrityCheck {
  readonly #store: Store;
  /** For each object seen: the first damaged path in it, '' if it is damaged itself, or null if it is sound. */
  readonly #verdicts = new Map<ObjectId, string | null>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** A path whose content is missing or damaged, or null. What the snapshot shares with `trusted` is not read. */
  damageIn({ tree, extra }: Snapshot, trusted?: Snapshot): string | null {
    const inTree = this.#inTree(tree, trusted?.tree);
    if (inTree !== null) return inTree || '.';
    const inExtra = this.#inTree(extra, trusted?.extra);
    if (inExtra === null) return null;
    return /^(?:edited|private)\/(.+)/.exec(inExtra)?.[1] ?? 'its list of modes and ignore rules';
  }

  #remember(id: ObjectId, check: () => string | null): string | null {
    if (!this.#verdicts.has(id)) this.#verdicts.set(id, check());
    return this.#verdicts.get(id) ?? null;
  }

  #read(id: ObjectId | undefined): Tree | null {
    try {
      return id && this.#store.objects.tryRead(id) ? this.#store.trees.read(id) : null;
    } catch (error) {
      if (error instanceof DamagedObject) return null;
      throw error;
    }
  }

  #inTree(id: ObjectId, trustedId: ObjectId | undefined): string | null {
    if (id === trustedId) return null;
    return this.#remember(id, () => {
      const items = this.#read(id);
      const trusted = this.#read(trustedId);
      if (!items) return '';
      for (const [name, item] of items) {
        const twin = trusted?.get(name);
        if (twin?.id === item.id) continue;
        const damage =
          item.mode === FOLDER
            ? this.#inTree(item.id, twin?.mode === FOLDER ? twin.id : undefined)
            : this.#remember(item.id, () => (this.#store.objects.tryRead(item.id) ? null : ''));
        if (damage !== null) return damage === '' ? name : childPath(name, damage);
      }
      return null;
    });
  }
}
