// While clean-up packs, hooks go on, and a new checkpoint may rely on an object that was garbage a moment ago. Such
// objects are copied out of the files that are about to be deleted.

import fs from 'node:fs';
import { loadStatCache, statCacheStamp } from '../../adapters/workspace/stat-cache.ts';
import { intentOf } from '../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../store/entries.ts';
import { decodeEntry } from '../../store/journal-line.ts';
import type { ObjectId } from '../../store/object-id.ts';
import { DamagedObject } from '../../store/objects.ts';
import { PackReader } from '../../store/pack-reader.ts';
import type { Store } from '../../store/store.ts';
import { FOLDER } from '../../store/trees.ts';

/** What is to be deleted: packs, by their paths without an ending, and loose objects. */
export interface Doomed {
  readonly packs: Set<string>;
  readonly loose: Map<ObjectId, string>;
}

/** The trees that a checkpoint needs. */
export function treesOf(checkpoint: Checkpoint): ObjectId[] {
  const { tree, extra } = checkpoint;
  const begins = intentOf(checkpoint);
  return begins?.backup?.tree ? [tree, extra, begins.backup.tree] : [tree, extra];
}

export class Rescue {
  /** The trees that have been looked through, beside the pack's own. */
  readonly roots = new Set<ObjectId>();
  readonly #store: Store;
  readonly #kept: PackReader;
  readonly #doomed: Doomed;
  readonly #seen = new Set<ObjectId>();
  readonly #toVisit: { readonly id: ObjectId; readonly isTree: boolean }[] = [];
  #position: JournalEnd;
  readonly #cacheStamps = new Map<string, string>();

  /** `kept` is the pack of all that was live when the journal ended at `position`. */
  constructor(store: Store, kept: string, doomed: Doomed, position: JournalEnd) {
    this.#store = store;
    this.#kept = new PackReader(`${kept}.idx`);
    this.#doomed = doomed;
    this.#position = position;
  }

  /** Deals with what has been recorded so far. False if that has taken until `deadline`, a `performance.now()`. */
  catchUp(deadline = Infinity): boolean {
    for (const id of this.#newRoots(deadline)) this.#addRoot(id);
    const packs = Array.from(this.#doomed.packs, (pack) => new PackReader(`${pack}.idx`));
    const needed: ObjectId[] = [];
    while (performance.now() < deadline) {
      const next = this.#toVisit.pop();
      if (!next) break;
      const { id, isTree } = next;
      // The kept pack has everything below each of its trees, so there is no need to look inside those.
      if (this.#seen.has(id) || this.#kept.offsetOf(id) !== null) continue;
      this.#seen.add(id);
      this.#doomed.loose.delete(id);
      if (packs.some((pack) => pack.offsetOf(id) !== null)) needed.push(id);
      if (isTree) this.#visitItems(id);
    }
    const copy = this.#store.objects.copyToPack(needed);
    // A pack is named after its content, so the copy may be one that was there already.
    if (copy.pack) this.#doomed.packs.delete(copy.pack);
    return performance.now() < deadline;
  }

  *#newRoots(deadline: number): Generator<ObjectId> {
    const { journal } = this.#store;
    const { inode } = journalEnd(this.#store);
    if (inode !== this.#position.inode) this.#position = { inode, offset: 0 };
    for (const { bytes, end } of journal.lines(this.#position.offset)) {
      if (performance.now() > deadline) return;
      this.#position = { inode, offset: end };
      const entry = decodeEntry(bytes);
      if (entry && entry !== 'unknown' && entry.type === 'checkpoint') yield* treesOf(entry);
    }
    for (const place of this.#store.everyPlace()) {
      const stamp = statCacheStamp(place);
      const cached = stamp === this.#cacheStamps.get(place.place.id) ? null : loadStatCache(place);
      this.#cacheStamps.set(place.place.id, stamp);
      if (cached) yield* [cached.snapshot.tree, cached.snapshot.extra];
    }
  }

  #addRoot(id: ObjectId): void {
    this.roots.add(id);
    this.#toVisit.push({ id, isTree: true });
  }

  #visitItems(tree: ObjectId): void {
    try {
      for (const { id, mode } of this.#store.trees.read(tree).values())
        this.#toVisit.push({ id, isTree: mode === FOLDER });
    } catch (error) {
      // A tree that is lost has nothing left to keep.
      if (!(error instanceof DamagedObject)) throw error;
      this.roots.delete(tree);
    }
  }
}

export interface JournalEnd {
  readonly inode: number;
  readonly offset: number;
}

export function journalEnd(store: Store): JournalEnd {
  const inode = fs.statSync(store.journal.file).ino;
  store.summary();
  return { inode, offset: store.foldedLength };
}
