import fs from 'node:fs';
import { dirname } from 'node:path';
import { inflateSync } from 'node:zlib';
import { BoundedCache } from '../base/bounded-cache.ts';
import { isMissing, Refusal } from '../base/errors.ts';
import { flushPath, flushPathInBackground, listFolder, makePrivateFolder, replaceFile } from '../base/files.ts';
import { NEW_FILE, neededFlushes } from '../base/flushing.ts';
import { platform } from '../base/platform/index.ts';
import { hashObject, isObjectId, type ObjectId, type ObjectType, objectHeader } from './object-id.ts';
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

/** From this many objects on, one pack is cheaper than a file for each. That is sooner where each is written through. */
const PACK_FROM = platform.flushCovers === 'drive' ? 64 : 200;

/** The store's git objects. Whatever is read is checked against its id, so damage is never handed on as content. */
export class Objects {
  readonly #folder: string;
  /** Written, or relied on, and not yet known to be on disk. */
  readonly #unflushed = new Set<string>();
  /** Every checkpoint reads the trees that its snapshot has just written. */
  readonly #justWritten = new BoundedCache<ObjectId, Buffer>(64 * 1024, (data) => data.length + 100);
  #packs: PackReader[] | undefined;
  #batch: PackWriter | undefined;
  #writes = 0;

  constructor(folder: string) {
    this.#folder = folder;
  }

  read(id: ObjectId): Buffer {
    const data = this.#justWritten.get(id) ?? this.tryRead(id);
    if (!data) throw new DamagedObject(id);
    return data;
  }

  /** Null when the object is missing or damaged. */
  tryRead(id: ObjectId): Buffer | null {
    if (!isObjectId(id)) return null;
    return this.#find(id)?.data ?? (this.#reloadPacks() ? (this.#find(id)?.data ?? null) : null);
  }

  /** Stores an object unless a sound copy is there. A damaged copy is replaced. */
  write(type: ObjectType, data: Buffer): ObjectId {
    const id = hashObject(type, data);
    if (this.#batch?.has(id) || this.#find(id)) return id;
    const path = this.#loosePath(id);
    if (this.#batch && !fs.existsSync(path)) {
      this.#batch.add(id, type, data);
      return id;
    }
    if (!fs.existsSync(dirname(path))) {
      makePrivateFolder(dirname(path));
      this.#unflushed.add(this.#folder);
    }
    replaceFile(path, compress(Buffer.concat([Buffer.from(objectHeader(type, data.length)), data])), {
      flags: NEW_FILE,
    });
    if (type === 'tree') this.#justWritten.set(id, data);
    this.#unflushed.add(path).add(dirname(path));
    this.#writes++;
    return id;
  }

  /** Gathers all that `work` writes into one pack. None of it can be read until `work` returns. */
  inPack<T>(work: () => T): T {
    const batch = new PackWriter(`${this.#folder}/pack`);
    this.#batch = batch;
    try {
      const result = work();
      batch.finish();
      return result;
    } finally {
      this.#batch = undefined;
      batch.close();
      this.#reloadPacks();
    }
  }

  /** The same where `work` writes about `objects` of them, and a pack is worth its cost. */
  inPackIfMany<T>(objects: number, work: () => T): T {
    return objects >= PACK_FROM && !this.#batch ? this.inPack(work) : work();
  }

  /** Stores a file's bytes, reads them back, and has the next `flush` cover them wherever they lie. */
  secure(data: Buffer): ObjectId {
    const id = this.write('blob', data);
    const found = this.#find(id);
    if (!found) throw new DamagedObject(id);
    this.#unflushed.add(found.file).add(dirname(found.file));
    return id;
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
    await Promise.all(neededFlushes(paths).map(flushPathInBackground));
    // A folder that has had another object since needs flushing again.
    for (const path of paths) if (writes === this.#writes || /[0-9a-f]{38}$/.test(path)) this.#unflushed.delete(path);
  }

  #loosePath(id: ObjectId): string {
    return `${this.#folder}/${id.slice(0, 2)}/${id.slice(2)}`;
  }

  #find(id: ObjectId): { data: Buffer; file: string } | null {
    const loose = this.#readLoose(id);
    if (loose) return { data: loose, file: this.#loosePath(id) };
    if (!this.#packs) this.#reloadPacks();
    for (const pack of this.#packs ?? []) {
      try {
        const found = pack.read(id);
        if (found && hashObject(found.type, found.data) === id) return { data: found.data, file: pack.packFile };
      } catch {
        // A pack that is damaged, or was just replaced, holds nothing. Another may.
      }
    }
    return null;
  }

  #readLoose(id: ObjectId): Buffer | null {
    const path = this.#loosePath(id);
    if (!fs.existsSync(path)) return null;
    try {
      const raw = inflateSync(fs.readFileSync(path));
      const data = raw.subarray(raw.indexOf(0) + 1);
      return hashObject(raw.toString('latin1', 0, raw.indexOf(' ')) as ObjectType, data) === id ? data : null;
    } catch {
      return null;
    }
  }

  /** True when the set of packs has changed. */
  #reloadPacks(): boolean {
    const known = new Map(this.#packs?.map((pack) => [pack.indexFile, pack]));
    const files = listFolder(`${this.#folder}/pack`)
      .filter((name) => /^pack-.*\.idx$/.test(name))
      .map((name) => `${this.#folder}/pack/${name}`);
    this.#packs = files.map((file) => known.get(file) ?? new PackReader(file));
    return files.some((file) => !known.has(file));
  }
}
