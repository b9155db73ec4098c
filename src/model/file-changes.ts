// Finds the checkpoint at which a file became what it is, without reading the whole journal.

import { type Checkpoint, isLocal } from '../store/entries.ts';
import type { Located } from '../store/journal.ts';
import type { ObjectId } from '../store/object-id.ts';
import type { Store } from '../store/store.ts';

export type InJournal = Located<Checkpoint>;

/** The file's content differs between these two. There is no parent at the start of the recording. */
export interface FileChangeAt {
  readonly at: InJournal;
  readonly parent: InJournal | null;
}

export class FileChanges {
  readonly #store: Store;
  /** By path: the local checkpoints that list it among their changes, oldest first. */
  readonly #listed = new Map<string, InJournal[]>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** The last change to a file's content, up to a checkpoint that holds the file. */
  lastChange(path: string, upTo: InJournal): FileChangeAt {
    const content = this.#contentAt(upTo, path);
    let at = upTo;
    for (;;) {
      if (isLocal(at.entry)) at = this.#skipUnlisted(path, at, content);
      const parent = this.parentOf(at);
      if (!parent || this.#contentAt(parent, path) !== content) return { at, parent };
      at = parent;
    }
  }

  parentOf({ entry, start }: InJournal): InJournal | null {
    if (isLocal(entry)) return this.#localBefore(start);
    return entry.parent && this.#store.journal.find(entry.parent, start);
  }

  /** Goes back for as long as the content stays the same, but no further than the last checkpoint to list the path. */
  #skipUnlisted(path: string, from: InJournal, content: ObjectId | undefined): InJournal {
    const earlier = this.#listing(path).findLast(({ start }) => start <= from.start) ?? this.#firstLocal() ?? from;
    if (this.#contentAt(earlier, path) === content) return earlier;
    // A large change lists only its first paths. It is found by halving the bytes in between.
    let [low, found] = [earlier.end, from];
    while (low < found.end - 1) {
      const middle = Math.floor((low + found.end) / 2);
      const probe = this.#localBefore(middle);
      if (probe && this.#contentAt(probe, path) === content) found = probe;
      else low = middle;
    }
    return found;
  }

  #listing(path: string): InJournal[] {
    const lists = ({ entry }: InJournal) => entry.authors?.some(({ paths }) => paths.includes(path));
    const listed = this.#listed.get(path) ?? [...this.#store.journal.mentioning(path)].filter(lists);
    this.#listed.set(path, listed);
    return listed;
  }

  #contentAt({ entry }: InJournal, path: string): ObjectId | undefined {
    return this.#store.snapshots.view(entry).file(path)?.id;
  }

  #localBefore(offset: number): InJournal | null {
    for (const located of this.#store.journal.newestFirst(offset)) if (isLocal(located.entry)) return located;
    return null;
  }

  #firstLocal(): InJournal | null {
    for (const located of this.#store.journal.oldestFirst()) if (isLocal(located.entry)) return located;
    return null;
  }
}
