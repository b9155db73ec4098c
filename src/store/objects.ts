import fs from 'node:fs';
import { dirname } from 'node:path';
import { inflateSync } from 'node:zlib';
import { BoundedCache } from '../base/bounded-cache.ts';
import { isMissing, Refusal } from '../base/errors.ts';
import { flushPath, makePrivateFolder, replaceFile } from '../base/files.ts';
import { flushTogether, NEW_FILE, neededFlushes } from '../base/flushing.ts';
import { packsAt } from './object-files.ts';
import { type GitObject, hashObject, isObjectId, type ObjectId, type ObjectType, objectHeader } from './object-id.ts';
import { type Load, PackBatch } from './pack-batch.ts';
import { PackReader } from './pack-reader.ts';
import { compress, PackWriter } from './pack-writer.ts';

export class DamagedObject extends Refusal {
  readonly id: ObjectId;

  constructor(id: ObjectId, holding?: string) {
    const what = holding === undefined ? `Object ${id}` : `The saved copy of ${holding} (object ${id})`;
    super(
      'damaged',
      `${what} is missing from the store, or damaged.`,
      'Choose another checkpoint, or restore only other paths.',
    );
    this.id = id;
  }
}

/** From this many objects on, one pack is cheaper than a file for each, which must be flushed by itself. */
const PACK_FROM = 32;
/** The same threshold for `secure`, whose objects only need flushing. A pack takes three flushes, whatever it holds. */
const SECURE_IN_PACK_FROM = 3;
/** A larger object is left in its own file, because copying it into a pack costs more than flushing it. */
export const LARGEST_COPIED = 256 * 1024;

export interface Blob {
  readonly id: ObjectId;
  readonly data: Buffer;
}

interface Found extends GitObject {
  readonly file: string;
}

/** The store's git objects. Whatever is read is checked against its id, so damage is never handed on as content. */
export class Objects {
  readonly #folder: string;
  /** Written, or relied on, and not yet known to be on disk. */
  readonly #unflushed = new Set<string>();
  /** What was just read, and the trees that were just written. Both are mostly read again at once. */
  readonly #recent = new BoundedCache<ObjectId, Buffer>(1024 * 1024, (data) => data.length + 100);
  /** The blobs that `tryReadAndKeep` has read for a plan, which are needed again to show it and to carry it out. */
  readonly #kept = new BoundedCache<ObjectId, Buffer>(16 * 1024 * 1024, (data) => data.length + 100);
  #packs: PackReader[] | undefined;
  #batch: PackBatch | undefined;
  #writes = 0;
  #bytesWritten = 0;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** How much this process has written, before compression. */
  get bytesWritten(): number {
    return this.#bytesWritten;
  }

  /** The files and folders that the next `flush` covers. */
  get unflushed(): string[] {
    return [...this.#unflushed];
  }

  /** Has the next `flush` cover what another process has written. */
  relyOn(unflushed: readonly string[]): void {
    for (const path of unflushed) this.#unflushed.add(path);
  }

  read(id: ObjectId): Buffer {
    const known = this.#recent.get(id) ?? this.#kept.get(id);
    if (known) return known;
    const data = this.tryRead(id);
    if (!data) throw new DamagedObject(id);
    return data.length <= LARGEST_COPIED ? this.#recent.set(id, data) : data;
  }

  /** Null when the object is missing or damaged. */
  tryRead(id: ObjectId): Buffer | null {
    if (!isObjectId(id)) return null;
    return this.#findAnywhere(id)?.data ?? null;
  }

  /** Like `tryRead`, but keeps a small object in memory for a later `read`. */
  tryReadAndKeep(id: ObjectId): Buffer | null {
    const data = this.tryRead(id);
    return data && data.length <= LARGEST_COPIED ? this.#kept.set(id, data) : data;
  }

  /** Stores an object unless a sound copy is there. A damaged copy is replaced. */
  write(type: ObjectType, data: Buffer): ObjectId {
    const id = hashObject(type, data);
    if (this.#batch?.has(id)) return id;
    const isLoose = this.#batch?.loose?.has(id) ?? fs.existsSync(this.#loosePath(id));
    if ((isLoose && this.#readLoose(id)) || this.#readPacked(id)) return id;
    this.#bytesWritten += data.length;
    if (this.#batch && !isLoose) this.#batch.add(id, type, data);
    else this.#writeLoose(id, type, data);
    if (type === 'tree') this.#recent.set(id, data);
    return id;
  }

  /** Gathers all that `work` writes into one pack. None of it can be read until `work` returns. */
  inPack<T>(work: () => T, load?: Load): T {
    const batch = new PackBatch(this.#folder, load);
    this.#batch = batch;
    try {
      const result = work();
      batch.finish();
      return result;
    } catch (error) {
      this.#recent.clear();
      throw error;
    } finally {
      this.#batch = undefined;
      batch.close();
      this.#reloadPacks();
    }
  }

  /** Uses `inPack` only if `objects`, about how many `work` will write, makes a pack worth its cost. */
  inPackIfMany<T>(objects: number, work: () => T, load?: Load): T {
    return objects >= PACK_FROM && !this.#batch ? this.inPack(work, load) : work();
  }

  /**
   * Sees that these blobs are stored, reads each back, and has the next `flush` cover them. `count` is about how many
   * there are. Many that lie in files of their own are copied into one pack, since each file would need a flush.
   */
  secure(blobs: Iterable<Blob>, count: number): void {
    const copied: ObjectId[] = [];
    const secureEach = (): void => {
      for (const { id, data } of blobs) {
        const batch = data.length <= LARGEST_COPIED ? this.#batch : undefined;
        if (batch?.has(id)) continue;
        if (batch && !this.#relyOnCopy(this.#readPacked(id))) {
          batch.add(id, 'blob', data);
          copied.push(id);
        } else if (!batch && !this.#relyOnCopy(this.#findAnywhere(id))) {
          this.#writeLoose(id, 'blob', data);
          if (!this.#readLoose(id)) throw new DamagedObject(id);
        }
      }
    };
    if (count < SECURE_IN_PACK_FROM) secureEach();
    else this.inPack(secureEach);
    for (const id of copied) if (!this.#readPacked(id)) throw new DamagedObject(id);
  }

  /** Returns the new pack's path without its ending, and the objects that could be read, which it holds. */
  copyToPack(ids: Iterable<ObjectId>): { readonly pack: string | null; readonly copied: ObjectId[] } {
    const batch = new PackWriter(`${this.#folder}/pack`);
    const copied: ObjectId[] = [];
    try {
      for (const id of ids) {
        const found = this.#findAnywhere(id);
        if (!found) continue;
        batch.add(id, found.type, found.data);
        copied.push(id);
      }
      return { pack: batch.finish(), copied };
    } finally {
      batch.close();
    }
  }

  flush(): void {
    for (const path of neededFlushes([...this.#unflushed])) {
      try {
        flushPath(path);
      } catch (error) {
        // Clean-up has moved it into a pack, and flushed that.
        if (!isMissing(error)) throw error;
      }
    }
    this.#unflushed.clear();
  }

  /** The same as `flush`, while other work goes on. A `flush` meanwhile still covers all of it. */
  async flushInBackground(): Promise<void> {
    const paths = [...this.#unflushed];
    const writes = this.#writes;
    await flushTogether(paths);
    // An object's file never changes, so it is done. A folder needs another flush if anything has been written since.
    for (const path of paths) if (writes === this.#writes || /[0-9a-f]{38}$/.test(path)) this.#unflushed.delete(path);
  }

  /** Has the next `flush` cover a copy that is stored already. False if there is none. */
  #relyOnCopy(found: Found | null): boolean {
    // A pack is flushed before its index is written, so only its folder may still need a flush.
    if (found && !found.file.endsWith('.pack')) this.#unflushed.add(found.file);
    if (found) this.#unflushed.add(dirname(found.file));
    return found !== null;
  }

  #writeLoose(id: ObjectId, type: ObjectType, data: Buffer): void {
    const path = this.#loosePath(id);
    if (!fs.existsSync(dirname(path))) {
      makePrivateFolder(dirname(path));
      this.#unflushed.add(this.#folder);
    }
    replaceFile(path, compress(type, Buffer.concat([Buffer.from(objectHeader(type, data.length)), data])), {
      flags: NEW_FILE,
    });
    this.#unflushed.add(path).add(dirname(path));
    this.#writes++;
  }

  #loosePath(id: ObjectId): string {
    return `${this.#folder}/${id.slice(0, 2)}/${id.slice(2)}`;
  }

  /** Like `#find`, but on a miss it looks again for packs that other processes have added. */
  #findAnywhere(id: ObjectId): Found | null {
    return this.#find(id) ?? (this.#reloadPacks() ? this.#find(id) : null);
  }

  #find(id: ObjectId): Found | null {
    return this.#readLoose(id) ?? this.#readPacked(id);
  }

  #readPacked(id: ObjectId): Found | null {
    if (!this.#packs) this.#reloadPacks();
    for (const pack of this.#packs ?? []) {
      try {
        const found = pack.read(id);
        if (found && hashObject(found.type, found.data) === id) return { ...found, file: pack.packFile };
      } catch {
        // This pack is damaged, or clean-up has just replaced it. Another pack may still have the object.
      }
    }
    return null;
  }

  #readLoose(id: ObjectId): Found | null {
    const path = this.#loosePath(id);
    if (!fs.existsSync(path)) return null;
    try {
      const raw = inflateSync(fs.readFileSync(path));
      const data = raw.subarray(raw.indexOf(0) + 1);
      const type = raw.toString('latin1', 0, raw.indexOf(' ')) as ObjectType;
      return hashObject(type, data) === id ? { type, data, file: path } : null;
    } catch {
      return null;
    }
  }

  /** True when the set of packs has changed. */
  #reloadPacks(): boolean {
    const known = new Map(this.#packs?.map((pack) => [pack.indexFile, pack]));
    const files = packsAt(this.#folder).map((pack) => `${pack}.idx`);
    this.#packs = files.map((file) => known.get(file) ?? new PackReader(file));
    return files.some((file) => !known.has(file));
  }
}
