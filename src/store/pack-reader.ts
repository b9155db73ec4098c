// Reads git's pack files (index version 2). Starting git for a read would cost a hook more than all its other work.

import fs from 'node:fs';
import { inflateSync } from 'node:zlib';
import { BoundedCache } from '../base/bounded-cache.ts';
import { readAt, withOpen } from '../base/files.ts';
import type { GitObject, ObjectId, ObjectType } from './object-id.ts';
import { objectIdAt } from './object-id.ts';

export const PACKED_TYPES: readonly (ObjectType | undefined)[] = [undefined, 'commit', 'tree', 'blob', 'tag'];
export const INDEX_HEADER = Buffer.from('ff744f6300000002', 'hex');
const OFFSET_DELTA = 6;
const REFERENCE_DELTA = 7;
const NAMES_START = 8 + 256 * 4;
const LONGEST_CHAIN = 4096;
/**
 * An index up to this size is held in memory, since every new object is looked for in each of dozens of small packs.
 */
const LARGEST_INDEX_HELD = 512 * 1024;

class Cursor {
  at = 0;
  readonly bytes: Buffer;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  byte(): number {
    return this.bytes.readUInt8(this.at++);
  }

  /** Seven bits a byte, least significant first. */
  size(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  /** The distance back to a delta's base: most significant first, and with one added for each further byte. */
  distance(): number {
    let byte = this.byte();
    let value = byte & 127;
    while (byte >= 128) {
      byte = this.byte();
      value = (value + 1) * 128 + (byte & 127);
    }
    return value;
  }

  /** A little-endian number of which only the bytes flagged in `present` are stored. */
  sparse(present: number): number {
    let value = 0;
    for (let place = 0; place < 4; place++) if (present & (1 << place)) value += this.byte() * 256 ** place;
    return value;
  }
}

function applyDelta(base: Buffer, delta: Buffer): Buffer {
  const cursor = new Cursor(delta);
  cursor.size();
  const result = Buffer.allocUnsafe(cursor.size());
  let filled = 0;
  while (cursor.at < delta.length) {
    const instruction = cursor.byte();
    if (instruction < 128) {
      filled += delta.copy(result, filled, cursor.at, cursor.at + instruction);
      cursor.at += instruction;
    } else {
      const from = cursor.sparse(instruction & 15);
      const length = cursor.sparse((instruction >> 4) & 7) || 0x10000;
      filled += base.copy(result, filled, from, from + length);
    }
  }
  return result.subarray(0, filled);
}

/** Where an object starts in a pack, or null if the pack lacks it. `read` gives a part of the pack's index. */
function offsetIn(id: ObjectId, read: (at: number, length: number) => Buffer): number | null {
  const name = Buffer.from(id, 'hex');
  const first = name.readUInt8(0);
  const fanOut = read(INDEX_HEADER.length, 256 * 4);
  const total = fanOut.readUInt32BE(255 * 4);
  const low = first === 0 ? 0 : fanOut.readUInt32BE((first - 1) * 4);
  const high = fanOut.readUInt32BE(first * 4);
  const found = low === high ? -1 : read(NAMES_START + low * 20, (high - low) * 20).indexOf(name);
  if (found === -1 || found % 20 !== 0) return null;
  const offset = read(NAMES_START + total * 24 + (low + found / 20) * 4, 4).readUInt32BE();
  if (offset < 2 ** 31) return offset;
  return Number(read(NAMES_START + total * 28 + (offset - 2 ** 31) * 8, 8).readBigUInt64BE());
}

export class PackReader {
  readonly packFile: string;
  readonly indexFile: string;
  readonly #bases = new BoundedCache<number, GitObject>(4 * 1024 * 1024, ({ data }) => data.length + 100);
  /** The index file's bytes. Undefined until the first lookup, and null if it is too large to hold. */
  #index: Buffer | null | undefined;
  #size: number | undefined;

  constructor(indexFile: string) {
    this.indexFile = indexFile;
    this.packFile = indexFile.replace(/\.idx$/, '.pack');
  }

  /** Null when the pack does not hold the object. Throws when the pack is damaged or gone. */
  read(id: ObjectId): GitObject | null {
    const offset = this.offsetOf(id);
    return offset === null ? null : withOpen(this.packFile, 'r', (fd) => this.#readAt(fd, offset, 0));
  }

  offsetOf(id: ObjectId): number | null {
    if (this.#index === undefined)
      this.#index = fs.statSync(this.indexFile).size <= LARGEST_INDEX_HELD ? fs.readFileSync(this.indexFile) : null;
    const index = this.#index;
    if (index) return offsetIn(id, (at, length) => index.subarray(at, at + length));
    return withOpen(this.indexFile, 'r', (fd) => offsetIn(id, (at, length) => readAt(fd, at, length)));
  }

  #readAt(fd: number, offset: number, depth: number): GitObject {
    const cursor = new Cursor(readAt(fd, offset, 40));
    const lead = cursor.byte();
    const kind = (lead >> 4) & 7;
    const size = (lead & 15) + (lead >= 128 ? cursor.size() * 16 : 0);
    const baseOffset = this.#baseOffset(kind, offset, cursor);
    // The pack does not say how long the compressed bytes are, but they are never much longer than the plain ones.
    this.#size ??= fs.fstatSync(fd).size;
    const length = Math.min(size + Math.ceil(size / 7) + 64, this.#size - offset);
    const data = inflateSync(readAt(fd, offset + cursor.at, length), { chunkSize: Math.max(64, size + 1) });
    const type = PACKED_TYPES[kind];
    if (type) return { type, data };
    if (baseOffset === null || depth > LONGEST_CHAIN) throw new Error(`${this.packFile} is damaged at ${offset}`);
    const base = this.#bases.remember(baseOffset, () => this.#readAt(fd, baseOffset, depth + 1));
    return { type: base.type, data: applyDelta(base.data, data) };
  }

  #baseOffset(kind: number, offset: number, cursor: Cursor): number | null {
    if (kind === OFFSET_DELTA) return offset - cursor.distance();
    if (kind !== REFERENCE_DELTA) return null;
    cursor.at += 20;
    return this.offsetOf(objectIdAt(cursor.bytes, cursor.at - 20));
  }
}
