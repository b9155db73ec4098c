// Takes compressed objects from the packs of the user's repository, since compressing is most of a first snapshot's work.
//
// Each file has been read and hashed by then, so an entry is taken only for the very bytes that are on disk, whatever
// filters git applies. It is copied rather than linked, so the store gets no other object, and shares nothing with `.git`.

import fs from 'node:fs';
import { crc32 } from 'node:zlib';
import { readAt } from '../base/files.ts';
import type { ObjectId } from './object-id.ts';
import { PackIndex } from './pack-index.ts';
import { type EntryHead, readEntryHead } from './pack-reader.ts';
import type { PackWriter } from './pack-writer.ts';

/** The most bytes of files that wait in memory for the base of their delta. */
const MOST_WAITING = 48 * 1024 * 1024;
const PACK_TRAILER = 20;

interface Entry extends EntryHead {
  readonly offset: number;
  readonly bytes: Buffer;
  readonly checksum: number;
}

interface Wanted {
  readonly id: ObjectId;
  readonly data: Buffer;
  readonly entry: Entry;
}

export class PackLender {
  readonly #writer: PackWriter;
  readonly #index: PackIndex;
  readonly #fd: number;
  #offsets: Float64Array | undefined;
  /** By offset in this pack: the objects that the writer has by now. */
  readonly #written = new Map<number, ObjectId>();
  /** Deltas whose base may yet come, oldest first. */
  readonly #waiting = new Map<ObjectId, Wanted>();
  readonly #waitingFor = new Map<number, ObjectId[]>();
  #waitingBytes = 0;

  /** `pack` is its path without an ending. */
  constructor(pack: string, writer: PackWriter) {
    this.#writer = writer;
    this.#index = PackIndex.of(fs.readFileSync(`${pack}.idx`));
    this.#fd = fs.openSync(`${pack}.pack`, 'r');
  }

  /** False if the pack has no sound entry for this blob. Otherwise the writer has it, at the latest after `finish`. */
  lend(id: ObjectId, data: Buffer): boolean {
    if (this.#waiting.has(id)) return true;
    const entry = this.#entryOf(id);
    if (!entry) return false;
    if (entry.base === null || this.#written.has(entry.base)) {
      this.#write({ id, data, entry });
      return true;
    }

    this.#waiting.set(id, { id, data, entry });
    const others = this.#waitingFor.get(entry.base);
    if (others) others.push(id);
    else this.#waitingFor.set(entry.base, [id]);
    this.#waitingBytes += data.length;
    this.#waitForAtMost(MOST_WAITING);
    return true;
  }

  finish(): void {
    this.#waitForAtMost(-1);
  }

  close(): void {
    fs.closeSync(this.#fd);
  }

  #waitForAtMost(bytes: number): void {
    for (const wanted of this.#waiting.values()) {
      if (this.#waitingBytes <= bytes) return;
      this.#write(wanted);
    }
  }

  /** A delta whose base is not in the snapshot is of no use, so that file is compressed after all. */
  #write({ id, data, entry }: Wanted): void {
    if (this.#waiting.delete(id)) this.#waitingBytes -= data.length;
    const base = entry.base === null ? undefined : this.#written.get(entry.base);
    if (entry.base === null) this.#writer.addEntry(id, [entry.bytes], entry.checksum);
    else if (base) this.#writer.addDelta(id, base, entry.size, entry.bytes.subarray(entry.length));
    else this.#writer.add(id, 'blob', data);
    this.#written.set(entry.offset, id);
    for (const next of this.#waitingFor.get(entry.offset) ?? []) {
      const wanted = this.#waiting.get(next);
      if (wanted) this.#write(wanted);
    }
  }

  /** The entry is checked as git checks one that it reuses: against the checksum that was taken along with its id. */
  #entryOf(id: ObjectId): Entry | null {
    try {
      const position = this.#index.positionOf(id);
      if (position === null) return null;
      const offset = this.#index.offsetAt(position);
      const bytes = readAt(this.#fd, offset, this.#endOf(offset) - offset);
      const checksum = this.#index.checksumAt(position);
      if (crc32(bytes) !== checksum) return null;
      return { ...readEntryHead(bytes, offset, (base) => this.#index.offsetOf(base)), offset, bytes, checksum };
    } catch {
      // The pack is damaged, or in a format that we do not know.
      return null;
    }
  }

  #endOf(offset: number): number {
    this.#offsets ??= this.#index.sortedOffsets();
    let [low, high] = [0, this.#offsets.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#offsets[middle] ?? Infinity) <= offset) low = middle + 1;
      else high = middle;
    }
    return this.#offsets[low] ?? fs.fstatSync(this.#fd).size - PACK_TRAILER;
  }
}
