// Writes many objects as one pack. A first snapshot then makes two files, not one for each of its own.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { crc32, deflateSync } from 'node:zlib';
import { replaceFile, temporaryName } from '../base/files.ts';
import type { ObjectId, ObjectType } from './object-id.ts';
import { INDEX_HEADER } from './pack-index.ts';
import { PACKED_TYPES, REFERENCE_DELTA } from './pack-reader.ts';

const HEADER_SIZE = 12;
const CHUNK = 1024 * 1024;
const PENDING = 256 * 1024;

/** Fast rather than small: the agent is waiting. A tree is mostly ids, which would not shrink. */
export function compress(type: ObjectType, data: Buffer): Buffer {
  // zlib clears a window and a hash table for each call, which for a small file is most of the work.
  const windowBits = Math.min(15, Math.max(9, Math.ceil(Math.log2(data.length + 262))));
  const chunkSize = Math.min(CHUNK, data.length + 128);
  return deflateSync(data, { level: type === 'tree' ? 0 : 1, windowBits, memLevel: windowBits - 7, chunkSize });
}

/** The SHA-1 of a file's first bytes, with which a pack ends. */
export function checksumOfStart(fd: number, length: number): Buffer {
  const hash = createHash('sha1');
  const chunk = Buffer.allocUnsafe(Math.min(CHUNK, length));
  for (let at = 0; at < length; at += CHUNK)
    hash.update(chunk.subarray(0, fs.readSync(fd, chunk, 0, Math.min(CHUNK, length - at), at)));
  return hash.digest();
}

function entryHeader(kind: number, size: number): Buffer {
  const bytes = [(kind << 4) | (size % 16)];
  for (let rest = Math.floor(size / 16); rest > 0; rest = Math.floor(rest / 128)) bytes.push(rest % 128);
  return Buffer.from(bytes.map((byte, index) => (index < bytes.length - 1 ? byte | 128 : byte)));
}

export class PackWriter {
  readonly #folder: string;
  readonly #temporary: string;
  readonly #fd: number;
  readonly #entries = new Map<ObjectId, { readonly offset: number; readonly checksum: number }>();
  /** It starts with the bytes from `#written` up to `#size`. The header is filled in at the end. */
  readonly #pending = Buffer.allocUnsafe(PENDING);
  #size = HEADER_SIZE;
  #written = 0;

  constructor(folder: string) {
    this.#folder = folder;
    this.#temporary = join(folder, temporaryName());
    this.#fd = fs.openSync(this.#temporary, 'wx+', 0o600);
  }

  has(id: ObjectId): boolean {
    return this.#entries.has(id);
  }

  add(id: ObjectId, type: ObjectType, data: Buffer): void {
    this.addEntry(id, [entryHeader(PACKED_TYPES.indexOf(type), data.length), compress(type, data)]);
  }

  /** `delta` is compressed, and `size` is its length before that. The pack must have the base. */
  addDelta(id: ObjectId, base: ObjectId, size: number, delta: Buffer): void {
    this.addEntry(id, [entryHeader(REFERENCE_DELTA, size), Buffer.from(base, 'hex'), delta]);
  }

  addEntry(id: ObjectId, parts: readonly Buffer[], checksum = parts.reduce((sum, part) => crc32(part, sum), 0)): void {
    this.#entries.set(id, { offset: this.#size, checksum });
    for (const part of parts) {
      for (let done = 0; done < part.length; ) {
        if (this.#size - this.#written === PENDING) this.#drain();
        const copied = part.copy(this.#pending, this.#size - this.#written, done);
        done += copied;
        this.#size += copied;
      }
    }
  }

  /**
   * Puts the pack in place, flushed, and returns its path without an ending. Its index comes last, because that is what
   * readers look for.
   */
  finish(): string | null {
    if (this.#entries.size === 0) return null;
    this.#drain();
    const header = Buffer.from('PACK\0\0\0\x02\0\0\0\0', 'latin1');
    header.writeUInt32BE(this.#entries.size, 8);
    fs.writeSync(this.#fd, header, 0, HEADER_SIZE, 0);
    const checksum = checksumOfStart(this.#fd, this.#size);
    fs.writeFileSync(this.#fd, checksum);
    fs.fsyncSync(this.#fd);
    const name = join(this.#folder, `pack-${checksum.toString('hex')}`);
    fs.renameSync(this.#temporary, `${name}.pack`);
    replaceFile(`${name}.idx`, this.#index(checksum), { flush: true });
    return name;
  }

  /** Must follow every use. What `finish` has not put in place is dropped. */
  close(): void {
    fs.closeSync(this.#fd);
    fs.rmSync(this.#temporary, { force: true });
  }

  #drain(): void {
    fs.writeFileSync(this.#fd, this.#pending.subarray(0, this.#size - this.#written));
    this.#written = this.#size;
  }

  #index(packChecksum: Buffer): Buffer {
    const ids = [...this.#entries.keys()].sort();
    const counts = new Uint32Array(256);
    const names = Buffer.from(ids.join(''), 'hex');
    const checksums = Buffer.alloc(ids.length * 4);
    const offsets = Buffer.alloc(ids.length * 4);
    const farOffsets: Buffer[] = [];
    for (const [index, id] of ids.entries()) {
      const { offset = 0, checksum = 0 } = this.#entries.get(id) ?? {};
      counts[names.readUInt8(index * 20)] = index + 1;
      checksums.writeUInt32BE(checksum, index * 4);
      offsets.writeUInt32BE(offset < 2 ** 31 ? offset : 2 ** 31 + farOffsets.length, index * 4);
      if (offset >= 2 ** 31) farOffsets.push(Buffer.from(offset.toString(16).padStart(16, '0'), 'hex'));
    }
    const fanOut = Buffer.alloc(256 * 4);
    let total = 0;
    for (const [byte, count] of counts.entries()) {
      total = Math.max(total, count);
      fanOut.writeUInt32BE(total, byte * 4);
    }
    const index = Buffer.concat([INDEX_HEADER, fanOut, names, checksums, offsets, ...farOffsets, packChecksum]);
    return Buffer.concat([index, createHash('sha1').update(index).digest()]);
  }
}
