// Writes many objects as one pack, without deltas. A first snapshot then makes two files, not one for each of its own.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { crc32, deflateSync } from 'node:zlib';
import { readAt, replaceFile, temporaryName } from '../base/files.ts';
import type { ObjectId, ObjectType } from './object-id.ts';
import { INDEX_HEADER, PACKED_TYPES } from './pack-reader.ts';

const HEADER_SIZE = 12;
const CHUNK = 1024 * 1024;

/** Fast rather than small: the agent is waiting. */
export function compress(data: Buffer): Buffer {
  // zlib clears a window and a hash table for each call, which for a small file is most of the work.
  const windowBits = Math.min(15, Math.max(9, Math.ceil(Math.log2(data.length + 262))));
  const chunkSize = Math.min(CHUNK, data.length + 128);
  return deflateSync(data, { level: 1, windowBits, memLevel: windowBits - 7, chunkSize });
}

function entryHeader(type: ObjectType, size: number): Buffer {
  const bytes = [(PACKED_TYPES.indexOf(type) << 4) | (size % 16)];
  for (let rest = Math.floor(size / 16); rest > 0; rest = Math.floor(rest / 128)) bytes.push(rest % 128);
  return Buffer.from(bytes.map((byte, index) => (index < bytes.length - 1 ? byte | 128 : byte)));
}

export class PackWriter {
  readonly #folder: string;
  readonly #temporary: string;
  readonly #fd: number;
  readonly #entries = new Map<ObjectId, { readonly offset: number; readonly checksum: number }>();
  #pending: Buffer[] = [Buffer.alloc(HEADER_SIZE)];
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
    const header = entryHeader(type, data.length);
    const body = compress(data);
    this.#entries.set(id, { offset: this.#size, checksum: crc32(body, crc32(header)) });
    this.#pending.push(header, body);
    this.#size += header.length + body.length;
    if (this.#size - this.#written > CHUNK) this.#drain();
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
    const hash = createHash('sha1');
    for (let at = 0; at < this.#size; at += CHUNK) hash.update(readAt(this.#fd, at, CHUNK));
    const checksum = hash.digest();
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
    fs.writeFileSync(this.#fd, Buffer.concat(this.#pending));
    this.#pending = [];
    this.#written = this.#size;
  }

  #index(packChecksum: Buffer): Buffer {
    const entries = [...this.#entries].sort(([a], [b]) => (a < b ? -1 : 1));
    const counts = new Uint32Array(256);
    const names = Buffer.alloc(entries.length * 20);
    const checksums = Buffer.alloc(entries.length * 4);
    const offsets = Buffer.alloc(entries.length * 4);
    const farOffsets: Buffer[] = [];
    for (const [index, [id, { offset, checksum }]] of entries.entries()) {
      names.write(id, index * 20, 'hex');
      counts.fill(index + 1, names.readUInt8(index * 20));
      checksums.writeUInt32BE(checksum, index * 4);
      offsets.writeUInt32BE(offset < 2 ** 31 ? offset : 2 ** 31 + farOffsets.length, index * 4);
      if (offset >= 2 ** 31) farOffsets.push(Buffer.from(offset.toString(16).padStart(16, '0'), 'hex'));
    }
    const fanOut = Buffer.alloc(256 * 4);
    for (const [byte, total] of counts.entries()) fanOut.writeUInt32BE(total, byte * 4);
    const index = Buffer.concat([INDEX_HEADER, fanOut, names, checksums, offsets, ...farOffsets, packChecksum]);
    return Buffer.concat([index, createHash('sha1').update(index).digest()]);
  }
}
