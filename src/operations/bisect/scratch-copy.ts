// A copy of the project, outside it, that can be moved from one recorded state to another.

import fs from 'node:fs';
import { basename, join } from 'node:path';
import { brokenAncestor, nameOf, pathIn, readFolder } from '../../adapters/workspace/read-file.ts';
import { listFolder, makePrivateFolder, statsStamp } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import { isRunning, processSpace, thisProcess } from '../../base/processes.ts';
import { ancestors, childPath, parentPath } from '../../base/project-paths.ts';
import { itemOf, stateAt } from '../../store/changes.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { type Item, isLink, sameItem } from '../../store/trees.ts';
import { copyDependencies, isDependencyFolder, type Move, relinked } from './dependencies.ts';

const PREFIX = 'rewind-bisect-';

/** Removes the copies that killed runs have left, since those hold private files. */
function sweep(parent: string): void {
  for (const name of listFolder(parent).filter((entry) => entry.startsWith(PREFIX))) {
    const [pid, started = '', space] = name.slice(PREFIX.length).split('-');
    const isOurs = fs.lstatSync(join(parent, name), { throwIfNoEntry: false })?.uid === process.getuid?.();
    if (isOurs && space === processSpace() && !isRunning({ pid: Number(pid), started }))
      fs.rmSync(join(parent, name), { recursive: true, force: true });
  }
}

/** Not in `~/.cache`: file servers and globs pass over a path with a hidden folder in it, and tests then fail. */
function newFolder(host: Host): string {
  const parent = host.env.TMPDIR || '/tmp';
  sweep(parent);
  const { pid, started } = thisProcess();
  return fs.realpathSync(fs.mkdtempSync(join(parent, `${PREFIX}${pid}-${started}-${processSpace()}-`)));
}

export class ScratchCopy {
  /** It holds the copy, and has room for other files of the run. */
  readonly folder: string;
  readonly root: string;
  /** What the project has now, and the copy will not have, other than build output, caches and logs. */
  readonly missing: string[];
  readonly #store: Store;
  readonly #present: Snapshot;
  readonly #dependencies: ReadonlySet<string>;
  readonly #written = new Map<string, { readonly item: Item; readonly stamp: string }>();

  constructor(host: Host, store: Store, present: Snapshot) {
    const view = store.snapshots.view(present);
    const leftOut = view.private.list().unnamed;
    const dependencies = leftOut.filter((omitted) => isDependencyFolder(store.project, omitted));
    const isMissed = (reason: string) => !['regenerable', 'special', 'repository', 'worktree'].includes(reason);
    const missed = leftOut.filter((omitted) => isMissed(omitted.reason) && !dependencies.includes(omitted));
    this.missing = [...view.skipped(), ...missed].map(({ path }) => path);
    this.#store = store;
    this.#present = present;
    this.#dependencies = new Set(dependencies.map(({ path }) => path));
    this.folder = newFolder(host);
    this.root = join(this.folder, 'copy', basename(store.project));
    makePrivateFolder(this.root);
  }

  get move(): Move {
    return [this.#store.project, this.root];
  }

  get dependencies(): string[] {
    return [...this.#dependencies];
  }

  async addDependencies(signal: AbortSignal): Promise<void> {
    for (const path of this.#dependencies) await copyDependencies(this.move, path, signal);
  }

  /**
   * Makes the copy match a snapshot. It writes only what differs from the last state, or was changed by the command.
   */
  goTo(snapshot: Snapshot): void {
    const wanted = this.#filesOf(snapshot);
    for (const [path, { item }] of this.#written) if (!sameItem(item, wanted.get(path))) this.#remove(path);
    this.#tidy('');
    for (const [path, item] of wanted) if (!this.#isAsWritten(path)) this.#write(path, item);
    for (const [path, note] of this.#store.snapshots.view(snapshot).extra.notes)
      if (note.empty) this.#makeFolders(`${path}/`);
  }

  remove(): void {
    fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  #filesOf(snapshot: Snapshot): Map<string, Item> {
    const { snapshots, trees } = this.#store;
    const view = snapshots.view(snapshot);
    // A state from before private files were captured, or from elsewhere, gets today's.
    const { private: privateFiles } = view.private.root ? view : snapshots.view(this.#present);
    const files = new Map<string, Item>();
    const add = (path: string, item: Item | null) => item && files.set(path, item);
    for (const path of privateFiles.list().files) add(path, privateFiles.file(path));
    for (const { path } of this.#store.summary().edited) add(path, itemOf(stateAt(this.#store, snapshot, path)));
    trees.compare(null, view.tree, (path, isFolder) => isFolder || add(path, view.file(path)));
    return files;
  }

  /**
   * What the command has made goes, since one state's build output could pass or fail for another's. A folder that is
   * tagged as a cache stays: its tool knows what is out of date. Returns whether the folder is empty now.
   */
  #tidy(folder: string): boolean {
    const entries = readFolder(pathIn(this.root, folder));
    if (!Array.isArray(entries) || this.#dependencies.has(folder)) return false;
    if (folder !== '' && entries.some((entry) => nameOf(entry) === 'CACHEDIR.TAG')) return false;
    let isEmpty = true;
    for (const entry of entries) {
      const path = childPath(folder, nameOf(entry));
      if (entry.isDirectory() ? this.#tidy(path) : !this.#written.has(path)) this.#remove(path);
      else isEmpty = false;
    }
    return isEmpty;
  }

  #isAsWritten(path: string): boolean {
    const stats = this.#written.has(path) && fs.lstatSync(pathIn(this.root, path), { throwIfNoEntry: false });
    return !!stats && statsStamp(stats) === this.#written.get(path)?.stamp;
  }

  #remove(path: string): void {
    this.#written.delete(path);
    if (brokenAncestor(this.root, path) === undefined)
      fs.rmSync(pathIn(this.root, path), { recursive: true, force: true });
  }

  /** Nothing is written through a link, which might lead out of the copy. */
  #makeFolders(path: string): void {
    for (const folder of ancestors(path)) {
      if (fs.lstatSync(pathIn(this.root, folder), { throwIfNoEntry: false })?.isDirectory()) continue;
      this.#remove(folder);
      fs.mkdirSync(pathIn(this.root, folder), { recursive: true });
    }
  }

  #write(path: string, item: Item): void {
    const file = pathIn(this.root, path);
    const data = this.#store.content(item);
    this.#makeFolders(`${parentPath(path)}/`);
    this.#remove(path);
    if (isLink(item.mode)) fs.symlinkSync(this.#linkTarget(path, data.toString()), file);
    else fs.writeFileSync(file, data, { mode: item.mode & 0o777, flag: 'wx' });
    this.#written.set(path, { item, stamp: statsStamp(fs.lstatSync(file)) });
  }

  /**
   * A link's target in the copy. It is unchanged if it leads to the right place from there too, or else made absolute.
   */
  #linkTarget(path: string, target: string): string {
    const wanted = relinked(join(this.#store.project, path), target, [this.move]);
    return relinked(join(this.root, path), target, []) === wanted ? target : wanted;
  }
}
