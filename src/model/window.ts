// The end of the journal, held in memory. It follows what is appended, and reaches further back only when asked to.

import fs from 'node:fs';
import { take } from '../base/sequences.ts';
import type { Checkpoint } from '../store/entries.ts';
import type { CheckpointId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';
import { type Reading, WorkReader } from './reading.ts';

const FIRST_READ = 300;

export class JournalWindow {
  readonly #store: Store;
  readonly #reader = new WorkReader();
  #checkpoints: Checkpoint[] = [];
  /** The offsets between which the journal has been read, and the file that they are offsets in. */
  #extent = { start: 0, end: 0, inode: 0 };

  constructor(store: Store) {
    this.#store = store;
    this.catchUp();
  }

  /** Oldest first. */
  get checkpoints(): readonly Checkpoint[] {
    return this.#checkpoints;
  }

  get isWhole(): boolean {
    return this.#extent.start === 0;
  }

  /** Changes whenever the reading does. */
  get version(): string {
    const { start, end, inode } = this.#extent;
    // A rewind in another place changes what is rewound here.
    return `${inode}:${start}:${end}:${this.#store.summary().tips}`;
  }

  read(): Reading {
    return this.#reader.read(this.#store, this.#checkpoints, this.isWhole);
  }

  /** Takes in what has been appended. */
  catchUp(): void {
    const { journal } = this.#store;
    const stats = fs.statSync(journal.file, { throwIfNoEntry: false });
    if (stats && (stats.ino !== this.#extent.inode || stats.size < this.#extent.end)) {
      // This is the first read, or clean-up has rewritten the journal.
      const wanted = Math.max(FIRST_READ, this.#checkpoints.length);
      const [newest] = journal.newestFirst();
      const end = newest?.end ?? 0;
      this.#checkpoints = [];
      this.#extent = { start: end, end, inode: stats.ino };
      this.readOlder(wanted);
    }
    for (const { entry, end } of journal.oldestFirst(this.#extent.end)) {
      this.#checkpoints.push(entry);
      this.#extent.end = end;
    }
  }

  /** By default it reads as much again as it holds. */
  readOlder(count = Math.max(FIRST_READ, this.#checkpoints.length)): this {
    const older = [...take(this.#store.journal.newestFirst(this.#extent.start), count)];
    this.#extent.start = older.length < count ? 0 : (older.at(-1)?.start ?? 0);
    this.#checkpoints = [...older.map(({ entry }) => entry).reverse(), ...this.#checkpoints];
    return this;
  }

  readAll(): this {
    return this.readOlder(Infinity);
  }

  /** Reads back until it holds a checkpoint, or the whole journal. */
  reach(id: CheckpointId): this {
    while (!this.isWhole && !this.#checkpoints.findLast((checkpoint) => checkpoint.id === id)) this.readOlder();
    return this;
  }
}
