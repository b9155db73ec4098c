// The only code that changes a project's files.
//
// The caller runs `secure`, flushes the store, and then runs `write`. So every file that is replaced or deleted is on
// disk in the store first. Each is checked once more just before it goes, and is left alone if it has changed since.

import fs from 'node:fs';
import { errorCode, Refusal } from '../../base/errors.ts';
import { isTemporaryName, temporaryName } from '../../base/files.ts';
import { flushTogether } from '../../base/flushing.ts';
import { ancestors, childPath, isSafePath, parentPath } from '../../base/project-paths.ts';
import type { Change } from '../../store/changes.ts';
import { hashObject } from '../../store/object-id.ts';
import type { Blob } from '../../store/objects.ts';
import { blobsOf } from '../../store/pieces.ts';
import type { Store } from '../../store/store.ts';
import type { Item } from '../../store/trees.ts';
import { respellFolders } from './folder-case.ts';
import { insideLinkedWorktree, LINKED_WORKTREE } from './linked-worktrees.ts';
import { brokenAncestor, type Content, pathIn, readFolder, readProjectFile, statPath } from './read-file.ts';
import { StagedFile, writeInBatches } from './staged-file.ts';

const PATH_FAILURES: Readonly<Record<string, string>> = {
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EBUSY: 'in use',
  ENOTEMPTY: 'not empty',
  EEXIST: 'something is in its place',
  ENAMETOOLONG: 'the name is too long',
  EILSEQ: 'this file system does not take the name',
};

/** A failure that concerns one path is reported for that path. Any other, such as a full disk, ends the restore. */
function whyItFailed<T>(action: () => T): T | string {
  try {
    return action();
  } catch (error) {
    const reason = PATH_FAILURES[errorCode(error) ?? ''];
    if (!reason) throw error;
    return reason;
  }
}

/** A folder to make, to remove once it is empty, or to give another mode. Null is "does not exist". */
export interface FolderChange {
  readonly path: string;
  readonly before: number | null;
  readonly after: number | null;
}

export interface FileChange extends Change {
  /** The SQLite database that it is part of. Either all the files of one are written, or none. */
  readonly database?: string;
}

export interface Written {
  readonly written: string[];
  readonly deleted: string[];
  readonly kept: { path: string; reason: string }[];
}

interface Folders {
  readonly folders: ReadonlyMap<string, Folders>;
}

const stampOf = (stats: fs.Stats | string | null): string =>
  stats instanceof fs.Stats && !stats.isDirectory() ? `${stats.ino}:${stats.size}:${stats.mtimeMs}` : 'none';

export class FileWriter {
  readonly #store: Store;
  readonly #files: readonly FileChange[];
  readonly #folders: readonly FolderChange[];
  readonly #isInWorktree: (path: string) => boolean;
  /** Each file that will be replaced, as it was when its content was secured. */
  readonly #secured = new Map<string, Content['stats']>();
  readonly #touched = new Set<string>();
  /** Read-only folders that were opened for writing, with the modes to give back. */
  readonly #unlocked = new Map<string, number>();
  #mayFindLeftovers = false;

  constructor(store: Store, files: readonly FileChange[], folders: readonly FolderChange[]) {
    const unsafe = [...files, ...folders].find(({ path }) => !isSafePath(path));
    if (unsafe) throw new Refusal('invalid', `The checkpoint names a path that may not be written: ${unsafe.path}`);
    this.#store = store;
    this.#files = files;
    this.#isInWorktree = insideLinkedWorktree(store.project);
    this.#folders = folders.filter(({ path }) => !this.#isInWorktree(path));
  }

  /** Hashes each file that is about to be lost, and reads its object back. The store's next flush covers them. */
  secure(): void {
    const replaced = this.#files.flatMap(({ path, before }) => (before ? { path, before } : []));
    const count = replaced.some(({ before }) => before.pieces) ? Infinity : replaced.length;
    this.#store.objects.secure(this.#readEach(replaced), count);
  }

  *#readEach(replaced: readonly { readonly path: string; readonly before: Item }[]): Generator<Blob> {
    for (const { path, before } of replaced) {
      const reading = readProjectFile(this.#store.project, path, Infinity);
      const content = typeof reading === 'string' ? null : reading;
      const blobs = content && blobsOf(before, content.data);
      if (!blobs)
        throw new Refusal(
          'plan-changed',
          `${path} changed after the plan was made. Nothing was written.`,
          'Try again.',
        );
      this.#secured.set(path, content.stats);
      yield* blobs;
    }
  }

  /** After a restore that was cut short, its half-written file may be in any folder. */
  sweepAll(listing: Folders | undefined, folder = ''): void {
    this.#mayFindLeftovers = true;
    whyItFailed(() => void this.#sweep(folder));
    for (const [name, child] of listing?.folders ?? []) this.sweepAll(child, childPath(folder, name));
  }

  /** Deletions go first, which clears the way where a file and a folder, or two spellings, trade places. */
  async write(onProgress?: (done: number, total: number) => void): Promise<Written> {
    const result: Written = { written: [], deleted: [], kept: [] };
    const held = new Map<string | undefined, string>();
    const attempt = ({ path, database }: FileChange, list: string[], action: () => string | undefined): void => {
      onProgress?.(result.written.length + result.deleted.length, this.#files.length);
      const reason = this.#isInWorktree(path) ? `in ${LINKED_WORKTREE}` : (held.get(database) ?? whyItFailed(action));
      if (reason && database !== undefined && !held.has(database))
        held.set(database, `it goes with ${path}: ${reason}`);
      if (reason) result.kept.push({ path, reason });
      else list.push(path);
    };
    fs.mkdirSync(this.#store.project, { recursive: true });
    try {
      for (const [database, reason] of this.#clearLogs()) held.set(database, reason);
      for (const file of this.#files) if (!file.after) attempt(file, result.deleted, () => this.#delete(file.path));
      for (const { path, after } of this.#folders.toReversed()) if (after === null) this.#removeFolder(path);
      for (const path of respellFolders(this.#store.project, this.#files))
        result.kept.push({ path, reason: 'the case of its name could not be changed' });
      for (const { path, after } of this.#folders) if (after !== null) whyItFailed(() => this.#makeFolders(`${path}/`));
      const toWrite = this.#files.flatMap(({ after, ...file }) => (after ? { ...file, after } : []));
      const stage = ({ path, after, database }: FileChange & { readonly after: Item }) =>
        this.#isInWorktree(path)
          ? `in ${LINKED_WORKTREE}`
          : (held.get(database) ?? whyItFailed(() => this.#stage(path, after)));
      await writeInBatches(toWrite, stage, (file, staged) =>
        attempt(file, result.written, () => (typeof staged === 'string' ? staged : this.#put(file.path, staged))),
      );
    } finally {
      await this.#settleFolders();
    }
    return result;
  }

  /**
   * SQLite would apply a log to whichever database lies beside it, so the old logs go before anything is written. Returns
   * why, for each database that must be left as it is.
   */
  #clearLogs(): Map<string, string> {
    const held = new Map<string, string>();
    const members = this.#files.flatMap(({ path, database }) => (database === undefined ? [] : { path, database }));
    for (const { path, database } of members) {
      const reason = this.#isFolder(path) ? undefined : this.#whyNotReplace(path);
      if (reason) held.set(database, reason);
    }
    for (const { path, database } of members) {
      const reason = path === database || held.has(database) ? undefined : whyItFailed(() => this.#delete(path));
      if (reason) held.set(database, reason);
    }
    return held;
  }

  #at(path: string): string | Buffer {
    return pathIn(this.#store.project, path);
  }

  /** The last check, made just before a file is replaced or removed. */
  #whyNotReplace(path: string): string | undefined {
    const now = statPath(this.#at(path));
    const secured = this.#secured.get(path) ?? null;
    if (now instanceof fs.Stats && now.isDirectory()) return 'a folder is in its place';
    if (now === null) return undefined;
    // Replacing one name of a hard-linked file changes the other's ctime, so then the content decides.
    if (stampOf(now) === stampOf(secured) && (now as fs.Stats).ctimeMs === secured?.ctimeMs) return undefined;
    const reading = secured && readProjectFile(this.#store.project, path, secured.size);
    const before = this.#files.find((file) => file.path === path)?.before;
    const isSame = reading && typeof reading !== 'string' && hashObject('blob', reading.data) === before?.id;
    return isSame ? undefined : 'changed while the restore ran';
  }

  #delete(path: string): string | undefined {
    if (brokenAncestor(this.#store.project, path) !== undefined) return undefined;
    this.#open(parentPath(path));
    const reason = this.#whyNotReplace(path);
    if (!reason) fs.rmSync(this.#at(path), { force: true });
    return reason;
  }

  #stage(path: string, item: Item): StagedFile | string {
    const blocked = this.#makeFolders(path);
    if (blocked) return blocked;
    this.#open(parentPath(path));
    const temporary = this.#at(childPath(parentPath(path), temporaryName()));
    return new StagedFile(temporary, this.#store.content(item), item.mode, this.#secured.get(path));
  }

  #put(path: string, staged: StagedFile): string | undefined {
    const reason = this.#whyNotReplace(path);
    if (!reason) staged.moveTo(this.#at(path));
    return reason;
  }

  /** Makes the folders on the way to a path. Nothing is ever written through a link. */
  #makeFolders(path: string): string | undefined {
    for (const folder of ancestors(path)) {
      const stats = statPath(this.#at(folder));
      if (stats instanceof fs.Stats && stats.isDirectory()) continue;
      if (stats !== null) return `${folder} is not a folder`;
      this.#open(parentPath(folder));
      // A private folder must not be open to others while it is being filled.
      const mode = this.#folders.find((change) => change.path === folder)?.after ?? 0o777;
      fs.mkdirSync(this.#at(folder), mode | 0o700);
    }
    return undefined;
  }

  #removeFolder(path: string): void {
    if (!this.#isFolder(path)) return;
    // A folder that still holds something that was not captured stays, with it.
    whyItFailed(() => {
      this.#open(path);
      this.#open(parentPath(path));
      fs.rmdirSync(this.#at(path));
      return undefined;
    });
  }

  /** Readies a folder for changes: makes it writable, and sweeps what an interrupted restore left in it. */
  #open(folder: string): void {
    if (this.#touched.has(folder)) return;
    const { mode } = fs.lstatSync(this.#at(folder));
    if (!(mode & 0o200)) {
      fs.chmodSync(this.#at(folder), mode | 0o200);
      this.#unlocked.set(folder, mode & 0o7777);
    }
    this.#touched.add(folder);
    if (this.#mayFindLeftovers) this.#sweep(folder);
  }

  #sweep(folder: string): void {
    const entries = readFolder(this.#at(folder));
    for (const name of Array.isArray(entries) ? entries.map((entry) => entry.name.toString()) : []) {
      if (isTemporaryName(name)) fs.rmSync(this.#at(childPath(folder, name)), { force: true });
    }
  }

  #isFolder(path: string): boolean {
    return brokenAncestor(this.#store.project, `${path}/`) === undefined;
  }

  async #settleFolders(): Promise<void> {
    const touched = [...this.#touched].filter((folder) => this.#isFolder(folder));
    await flushTogether(touched.map((folder) => this.#at(folder)));
    const modes = new Map(this.#unlocked);
    for (const { path, after } of this.#folders) if (after !== null) modes.set(path, after);
    for (const [path, mode] of [...modes].sort(([a], [b]) => b.length - a.length)) {
      if (this.#isFolder(path)) whyItFailed(() => void fs.chmodSync(this.#at(path), mode));
    }
  }
}
