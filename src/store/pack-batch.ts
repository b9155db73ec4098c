// Many objects on their way into one new pack. A large batch first looks for each in the packs that exist already.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { dirname } from 'node:path';
import { withOpen } from '../base/files.ts';
import { objectFiles, packsAt } from './object-files.ts';
import type { ObjectId, ObjectType } from './object-id.ts';
import { PackIndex } from './pack-index.ts';
import { PackLender } from './pack-lender.ts';
import { checksumOfStart, PackWriter } from './pack-writer.ts';

/** What a scan is about to store. */
export interface Load {
  readonly files: number;
  readonly bytes: number;
  /** The `objects` folders of git repositories that may have the same blobs. */
  readonly lenders: () => string[];
}

/** Opening a pack costs in proportion to its size, and that must be less than the batch can gain by it. */
const WORTH_OPENING = { files: 200, indexBytesPerFile: 4000, packBytesPerByte: 4 };
const CHECKSUM_SIZE = 20;

const sizeOf = (file: string): number => fs.statSync(file).size;

/** A pack that cannot be read is passed over: it has been replaced meanwhile, or is damaged. */
function openEach<T>(packs: readonly string[], open: (pack: string) => T | null): T[] {
  return packs.flatMap((pack) => {
    try {
      return open(pack) ?? [];
    } catch {
      return [];
    }
  });
}

/** One of the store's own packs. One checksum of it vouches for all its objects, far sooner than unpacking each would. */
class OwnPack {
  readonly #file: string;
  readonly #indexBytes: Buffer;
  readonly #index: PackIndex;
  #isIntact: boolean | undefined;

  constructor(pack: string) {
    this.#file = `${pack}.pack`;
    this.#indexBytes = fs.readFileSync(`${pack}.idx`);
    this.#index = PackIndex.of(this.#indexBytes);
  }

  holds(id: ObjectId): boolean {
    if (this.#index.positionOf(id) === null) return false;
    this.#isIntact ??= openEach([this.#file], () => this.#matchesItsChecksums() || null).length > 0;
    return this.#isIntact;
  }

  #matchesItsChecksums(): boolean {
    const index = this.#indexBytes;
    const ofIndex = createHash('sha1').update(index.subarray(0, -CHECKSUM_SIZE)).digest();
    const ofPack = withOpen(this.#file, 'r', (fd) => checksumOfStart(fd, fs.fstatSync(fd).size - CHECKSUM_SIZE));
    return index.subarray(-2 * CHECKSUM_SIZE).equals(Buffer.concat([ofPack, ofIndex]));
  }
}

export class PackBatch {
  /** The store's loose objects. For a large batch, listing them is quicker than looking for each. */
  readonly loose: ReadonlyMap<ObjectId, string> | undefined;
  readonly #writer: PackWriter;
  readonly #own: readonly OwnPack[] = [];
  readonly #lenders: PackLender[] = [];

  /** `folder` is the store's `objects`. */
  constructor(folder: string, load?: Load) {
    this.#writer = new PackWriter(`${folder}/pack`);
    if (!load || load.files < WORTH_OPENING.files) return;
    const { loose, packs } = objectFiles(dirname(folder));
    this.loose = loose;
    this.#own = openEach(packs, (pack) =>
      sizeOf(`${pack}.pack`) <= load.bytes * WORTH_OPENING.packBytesPerByte ? new OwnPack(pack) : null,
    );
    this.#lenders = openEach(load.lenders().flatMap(packsAt), (pack) =>
      sizeOf(`${pack}.idx`) <= load.files * WORTH_OPENING.indexBytesPerFile ? new PackLender(pack, this.#writer) : null,
    );
  }

  /** Whether the batch has it, or has found it in a sound pack of the store. */
  has(id: ObjectId): boolean {
    return this.#writer.has(id) || this.#own.some((pack) => pack.holds(id));
  }

  add(id: ObjectId, type: ObjectType, data: Buffer): void {
    const position = type === 'blob' ? this.#lenders.findIndex((lender) => lender.lend(id, data)) : -1;
    if (position === -1) this.#writer.add(id, type, data);
    // Neighbouring files are mostly in one pack, so that is asked first from now on.
    if (position > 0) this.#lenders.unshift(...this.#lenders.splice(position, 1));
  }

  finish(): void {
    for (const lender of this.#lenders) lender.finish();
    this.#writer.finish();
  }

  /** Must follow every use. */
  close(): void {
    for (const lender of this.#lenders) lender.close();
    this.#writer.close();
  }
}
