// Reads git's pack files (index version 2). Starting git for a read would cost a hook more than all its other work.

import fs from 'node:fs';
import { inflateSync } from 'node:zlib';
import { BoundedCache } from '../base/bounded-cache.ts';
import { readAt, withOpen } from '../base/files.ts';
import type { GitObject, ObjectId, ObjectType } from './object-id.ts';
import { objectIdAt } from './object-id.ts';
import { PackIndex } from './pack-index.ts';

export const PACKED_TYPES: readonly (ObjectType | undefined)[] = [undefined, 'commit', 'tree', 'blob', 'tag'];
const OFFSET_DELTA = 6;
export const REFERENCE_DELTA = 7;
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

  id(): ObjectId {
    this.at += 20;
    return objectIdAt(this.bytes, this.at - 20);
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

export interface EntryHead {
  /** Undefined for a delta. */
  readonly type: ObjectType | undefined;
  /** Of the object, or the delta, before compression. */
  readonly size: number;
  /** The offset of the entry that a delta applies to. */
  readonly base: number | null;
  /** How many bytes come before the compressed ones. */
  readonly length: number;
}

/** `bytes` are those at `offset` in a pack. Throws if they make no sense. */
export function readEntryHead(bytes: Buffer, offset: number, offsetOf: (id: ObjectId) => number | null): EntryHead {
  const cursor = new Cursor(bytes);
  const lead = cursor.byte();
  const kind = (lead >> 4) & 7;
  const size = (lead & 15) + (lead >= 128 ? cursor.size() * 16 : 0);
  const type = PACKED_TYPES[kind];
  let base: number | null = null;
  if (kind === OFFSET_DELTA) base = offset - cursor.distance();
  if (kind === REFERENCE_DELTA) base = offsetOf(cursor.id());
  if (!type && base === null) throw new Error(`The pack is damaged at ${offset}`);
  return { type, size, base, length: cursor.at };
}

export class PackReader {
  readonly packFile: string;
  readonly indexFile: string;
  readonly #bases = new BoundedCache<number, GitObject>(16 * 1024 * 1024, ({ data }) => data.length + 100);
  /** Undefined until the first lookup, and null if it is too large to hold. */
  #index: PackIndex | null | undefined;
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
    if (this.#index === undefined) {
      const isSmall = fs.statSync(this.indexFile).size <= LARGEST_INDEX_HELD;
      this.#index = isSmall ? PackIndex.of(fs.readFileSync(this.indexFile)) : null;
    }
    if (this.#index) return this.#index.offsetOf(id);
    return withOpen(this.indexFile, 'r', (fd) => new PackIndex((at, length) => readAt(fd, at, length)).offsetOf(id));
  }

  #readAt(fd: number, offset: number, depth: number): GitObject {
    const head = readEntryHead(readAt(fd, offset, 40), offset, (id) => this.offsetOf(id));
    const { type, size, base: baseOffset } = head;
    // The pack does not say how long the compressed bytes are, but they are never much longer than the plain ones.
    this.#size ??= fs.fstatSync(fd).size;
    const length = Math.min(size + Math.ceil(size / 7) + 64, this.#size - offset);
    const data = inflateSync(readAt(fd, offset + head.length, length), { chunkSize: Math.max(64, size + 1) });
    if (type) return { type, data };
    if (baseOffset === null || depth > LONGEST_CHAIN) throw new Error(`${this.packFile} is damaged at ${offset}`);
    const base = this.#bases.remember(baseOffset, () => this.#readAt(fd, baseOffset, depth + 1));
    return { type: base.type, data: applyDelta(base.data, data) };
  }
}
