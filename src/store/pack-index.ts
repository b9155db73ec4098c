// The index of a pack, in git's version 2: the ids in order, and for each a checksum and where its entry starts.

import type { ObjectId } from './object-id.ts';

export const INDEX_HEADER = Buffer.from('ff744f6300000002', 'hex');
const NAMES_START = INDEX_HEADER.length + 256 * 4;
/** Up to this many ids, one search through their bytes is quicker than halving the range again. */
const SEARCHED_AT_ONCE = 512;

type Read = (at: number, length: number) => Buffer;

export class PackIndex {
  readonly count: number;
  readonly #read: Read;
  readonly #fanOut: Buffer;

  /** `read` gives a part of the index file. */
  constructor(read: Read) {
    this.#read = read;
    this.#fanOut = read(INDEX_HEADER.length, 256 * 4);
    this.count = this.#fanOut.readUInt32BE(255 * 4);
  }

  static of(bytes: Buffer): PackIndex {
    return new PackIndex((at, length) => bytes.subarray(at, at + length));
  }

  positionOf(id: ObjectId): number | null {
    const name = Buffer.from(id, 'hex');
    const first = name.readUInt8(0);
    let low = first === 0 ? 0 : this.#fanOut.readUInt32BE((first - 1) * 4);
    let high = this.#fanOut.readUInt32BE(first * 4);
    while (high - low > SEARCHED_AT_ONCE) {
      const middle = (low + high) >>> 1;
      if (name.compare(this.#read(NAMES_START + middle * 20, 20)) < 0) high = middle;
      else low = middle;
    }
    const found = low === high ? -1 : this.#read(NAMES_START + low * 20, (high - low) * 20).indexOf(name);
    return found === -1 || found % 20 !== 0 ? null : low + found / 20;
  }

  offsetOf(id: ObjectId): number | null {
    const position = this.positionOf(id);
    return position === null ? null : this.offsetAt(position);
  }

  offsetAt(position: number): number {
    return this.#widened(this.#read(NAMES_START + this.count * 24 + position * 4, 4).readUInt32BE());
  }

  /** The CRC-32 of the entry's bytes. */
  checksumAt(position: number): number {
    return this.#read(NAMES_START + this.count * 20 + position * 4, 4).readUInt32BE();
  }

  /** Where each entry starts, in the order of the pack. */
  sortedOffsets(): Float64Array {
    const table = this.#read(NAMES_START + this.count * 24, this.count * 4);
    const offsets = new Float64Array(this.count);
    for (let position = 0; position < this.count; position++)
      offsets[position] = this.#widened(table.readUInt32BE(position * 4));
    return offsets.sort();
  }

  /** An offset of 2 GB or more stands in a table of its own. */
  #widened(offset: number): number {
    if (offset < 2 ** 31) return offset;
    return Number(this.#read(NAMES_START + this.count * 28 + (offset - 2 ** 31) * 8, 8).readBigUInt64BE());
  }
}
