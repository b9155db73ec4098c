// Finds the checkpoint at which a file became what it is, without reading the whole journal.

import { BoundedCache } from '../base/bounded-cache.ts';
import type { Host } from '../base/host.ts';
import { isLocal } from '../store/checkpoint-facts.ts';
import type { Checkpoint } from '../store/entries.ts';
import type { CheckpointId } from '../store/ids.ts';
import type { Located } from '../store/journal.ts';
import type { ObjectId } from '../store/object-id.ts';
import type { Snapshot } from '../store/snapshot.ts';
import type { Store } from '../store/store.ts';
import { filesAtPath, MANY_TREES } from '../store/store-git.ts';
import { type Item, PLAIN } from '../store/trees.ts';
import { PathListings } from './path-listings.ts';

export type InJournal = Located<Checkpoint>;

/** The file's content differs between these two. There is no parent at the start of the recording. */
export interface FileChangeAt {
  readonly at: InJournal;
  readonly parent: InJournal | null;
}

export class FileChanges {
  readonly #host: Host;
  readonly #store: Store;
  /** By path, and then by tree. */
  readonly #lookedUp = new Map<string, Map<ObjectId, ObjectId>>();
  /** The checkpoints that have been parsed already. */
  readonly #byId = new Map<CheckpointId | null, InJournal>();
  /** By path: the local checkpoints that list it among their changes, oldest first. */
  readonly #listed = new Map<string, InJournal[]>();
  /** The files of one large change are all looked for at the same places. */
  readonly #probes = new BoundedCache<number | 'start', InJournal[]>(1000);
  readonly #listings = new PathListings((text) => {
    const mentioning = [...this.#store.journal.mentioning(text)];
    for (const located of mentioning) this.#byId.set(located.entry.id, located);
    return mentioning;
  });

  constructor(host: Host, store: Store) {
    this.#host = host;
    this.#store = store;
  }

  /** The file at a path. Rely only on its id: the mode is a placeholder when git has looked it up. */
  fileAt(snapshot: Snapshot, path: string): Item | null {
    const id = this.#lookedUp.get(path)?.get(snapshot.tree);
    return id ? { id, mode: PLAIN } : this.#store.snapshots.view(snapshot).file(path);
  }

  /** The last change to a file's content, up to a checkpoint that holds the file. */
  lastChange(path: string, upTo: InJournal): FileChangeAt {
    const content = this.#contentAt(upTo, path);
    let at = upTo;
    for (;;) {
      if (isLocal(at.entry)) at = this.#skipUnlisted(path, at, content);
      const parent = this.#parentOf(at);
      if (!parent || this.#contentAt(parent, path) !== content) return { at, parent };
      at = parent;
    }
  }

  /** The checkpoints at which a file has got new content, newest first. */
  *versionsOf(path: string): Generator<InJournal> {
    for (let upTo = this.#localBefore(Infinity); upTo; ) {
      const { at, parent } = this.lastChange(path, upTo);
      if (this.#contentAt(at, path)) yield at;
      upTo = parent;
    }
  }

  positionOf(id: CheckpointId): number | undefined {
    return this.#store.journal.find(id)?.start;
  }

  #parentOf({ entry, start }: InJournal): InJournal | null {
    const known = this.#byId.get(entry.parent);
    if (known) return known;
    if (isLocal(entry)) return this.#localBefore(start);
    return entry.parent && this.#store.journal.find(entry.parent, start);
  }

  /** Goes back for as long as the content stays the same, but no further than the last checkpoint to list the path. */
  #skipUnlisted(path: string, from: InJournal, content: ObjectId | undefined): InJournal {
    const earlier = this.#listing(path).findLast(({ start }) => start <= from.start) ?? this.#firstLocal() ?? from;
    if (this.#contentAt(earlier, path) === content) return earlier;
    // A large change lists only its first paths, so the one that we want is unlisted. Bisect the journal's bytes for
    // it.
    let low = earlier.end;
    let found = from;
    while (low < found.end - 1) {
      const middle = Math.floor((low + found.end) / 2);
      const probe = this.#localBefore(middle);
      if (probe && this.#contentAt(probe, path) === content) found = probe;
      else low = middle;
    }
    return found;
  }

  #listing(path: string): InJournal[] {
    const known = this.#listed.get(path);
    if (known) return known;
    const listed = this.#listings.of(path);
    this.#listed.set(path, listed);
    if (2 * listed.length >= MANY_TREES) {
      const trees = listed.flatMap((at) => [at.entry.tree, this.#parentOf(at)?.entry.tree ?? []]).flat();
      this.#lookedUp.set(path, filesAtPath(this.#host, this.#store, trees, path));
    }
    return listed;
  }

  #contentAt({ entry }: InJournal, path: string): ObjectId | undefined {
    return this.fileAt(entry, path)?.id;
  }

  #localBefore(offset: number): InJournal | null {
    return this.#firstLocalOf(offset, () => this.#store.journal.newestFirst(offset));
  }

  #firstLocal(): InJournal | null {
    return this.#firstLocalOf('start', () => this.#store.journal.oldestFirst());
  }

  #firstLocalOf(key: number | 'start', read: () => Iterable<InJournal>): InJournal | null {
    const look = (): InJournal[] => {
      for (const located of read()) if (isLocal(located.entry)) return [located];
      return [];
    };
    return this.#probes.remember(key, look)[0] ?? null;
  }
}
