// A copy of the project, outside it, that can be moved from one recorded state to another.

import fs from 'node:fs';
import { basename, join } from 'node:path';
import { brokenAncestor, nameOf, pathIn, readFolder } from '../../adapters/workspace/read-file.ts';
import { isBinary } from '../../base/decode.ts';
import { listFolder, makePrivateFolder, readIfFile, statsStamp } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import { isRunning, processSpace, thisProcess } from '../../base/processes.ts';
import { ancestors, childPath, parentPath, toProjectPath } from '../../base/project-paths.ts';
import type { Omitted } from '../../store/private-files.ts';
import type { Snapshot, SnapshotView } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { type Item, isLink, sameItem } from '../../store/trees.ts';
import type { Context } from '../core/context.ts';
import { PrivatePaths } from '../gate/private-paths.ts';
import { isDotenv, isSettingsFile } from '../gate/settings-files.ts';
import { copyDependencies, isDependencyFolder, type Move, relinked, withMove } from './dependencies.ts';

const PREFIX = 'rewind-bisect-';

/** A command may leave folders that are read-only, as Go's module cache is. Links are not followed. */
function openUp(path: string | Buffer): void {
  if (!fs.lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return;
  fs.chmodSync(path, 0o700);
  for (const name of fs.readdirSync(path, 'buffer')) openUp(Buffer.concat([Buffer.from(path), Buffer.from('/'), name]));
}

function removeAll(path: string | Buffer): void {
  try {
    fs.rmSync(path, { recursive: true, force: true });
  } catch {
    openUp(path);
    fs.rmSync(path, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** What a container has left may belong to root. That must not cost the answer, or stop a later run. */
function discard(folder: string): void {
  try {
    removeAll(folder);
  } catch {
    // The system clears its temporary folder in time.
  }
}

/** Removes the copies that killed runs have left, since those hold private files. */
function sweep(parent: string): void {
  for (const name of listFolder(parent).filter((entry) => entry.startsWith(PREFIX))) {
    const [pid, started = '', space] = name.slice(PREFIX.length).split('-');
    const isOurs = fs.lstatSync(join(parent, name), { throwIfNoEntry: false })?.uid === process.getuid?.();
    if (isOurs && space === processSpace() && !isRunning({ pid: Number(pid), started })) discard(join(parent, name));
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
  readonly #home: string;
  readonly #privateFiles: ReadonlyMap<string, Item>;
  readonly #isPrivate: (path: string) => boolean;
  readonly #dependencies: ReadonlySet<string>;
  readonly #written = new Map<string, { readonly item: Item; readonly stamp: string }>();

  constructor(project: Context, present: Snapshot) {
    const { host, store } = project;
    const view = store.snapshots.view(present);
    const { files, unnamed: leftOut } = view.private.list();
    const outputFolders = files.flatMap((path) => view.private.outputFolderOf(path) ?? []);
    const folders = new Set([
      ...outputFolders,
      ...leftOut.map(({ path }) => view.private.outputFolderOf(path) ?? path),
    ]);
    this.#dependencies = new Set([...folders].filter((path) => isDependencyFolder(store.project, path)));
    const isMissed = ({ path, reason }: Omitted) =>
      !['regenerable', 'special', 'repository', 'worktree'].includes(reason) &&
      !this.#dependencies.has(path) &&
      view.private.outputFolderOf(path) === null;
    this.missing = [...new Set([...view.uncaptured(), ...leftOut.filter(isMissed)].map(({ path }) => path))];
    this.#store = store;
    this.#home = host.home;
    const paths = new PrivatePaths(project, present);
    this.#isPrivate = (path) => paths.isPrivate(path) || (isDotenv(path) && !paths.isTracked(path));
    this.#privateFiles = this.#privateFilesIn(view);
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
    // The first pass also opens the folders that the command has made read-only, and the second takes those left empty.
    this.#tidy('');
    for (const [path, { item }] of this.#written) if (!sameItem(item, wanted.get(path))) this.#remove(path);
    this.#tidy('');
    for (const [path, item] of wanted) if (!this.#isAsWritten(path)) this.#write(path, item);
    for (const [path, note] of this.#store.snapshots.view(snapshot).extra.notes)
      if (note.empty) this.#makeFolders(`${path}/`);
  }

  remove(): void {
    discard(this.folder);
  }

  /** Today's build output is left out, since it could pass or fail for an earlier state. */
  #privateFilesIn(view: SnapshotView): Map<string, Item> {
    const paths = view.private.list().files;
    this.#store.trees.compare(
      null,
      view.tree,
      (path, isFolder) => isFolder || (this.#isPrivate(path) && paths.push(path)),
    );
    const files = new Map<string, Item>();
    for (const path of paths) {
      const item = view.file(path);
      if (item && item.ignored !== 'large' && !view.isOutput(path, item)) files.set(path, item);
    }
    return files;
  }

  /** Every state gets today's private files. An earlier `.env` may name a database that is in use by now. */
  #filesOf(snapshot: Snapshot): Map<string, Item> {
    const view = this.#store.snapshots.view(snapshot);
    const files = new Map<string, Item>();
    const add = (path: string) => {
      const item = this.#isPrivate(path) ? null : view.file(path);
      if (item) files.set(path, item);
    };
    this.#store.trees.compare(null, view.tree, (path, isFolder) => isFolder || add(path));
    for (const { path } of view.skipped()) add(path);
    return new Map([...files, ...this.#privateFiles]);
  }

  /** A file that names the project by its whole path would have the command work on the real one. */
  #withOwnPath(data: Buffer): Buffer {
    const { project } = this.#store;
    if (isBinary(data) || !data.includes(basename(project))) return data;
    const belowHome = toProjectPath(this.#home, project);
    const names = [project, ...(belowHome ? ['~', '$HOME', `$\{HOME}`].map((home) => `${home}/${belowHome}`) : [])];
    const asBytes = (text: string) => Buffer.from(text).toString('latin1');
    const move = (text: string, name: string) => withMove(text, [asBytes(name), asBytes(this.root)]);
    return Buffer.from(names.reduce(move, data.toString('latin1')), 'latin1');
  }

  /**
   * What the command has made goes, since one state's build output could pass or fail for another's. A folder that is
   * tagged as a cache stays: its tool knows what is out of date. Returns whether the folder is empty now.
   */
  #tidy(folder: string): boolean {
    if (this.#dependencies.has(folder)) return false;
    const stats = fs.lstatSync(pathIn(this.root, folder), { throwIfNoEntry: false });
    if (stats?.isDirectory() && (stats.mode & 0o700) !== 0o700)
      fs.chmodSync(pathIn(this.root, folder), stats.mode | 0o700);
    const entries = readFolder(pathIn(this.root, folder));
    if (!Array.isArray(entries)) return false;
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
    if (brokenAncestor(this.root, path) === undefined) removeAll(pathIn(this.root, path));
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
    // Settings that are shared through a link may name the project too.
    const isShared = isLink(item.mode) && this.#privateFiles.has(path) && isSettingsFile(path);
    const shared = isShared ? readIfFile(pathIn(this.#store.project, path)) : null;
    if (shared) fs.writeFileSync(file, this.#withOwnPath(shared), { mode: 0o600, flag: 'wx' });
    else if (isLink(item.mode)) fs.symlinkSync(this.#linkTarget(path, data.toString()), file);
    else fs.writeFileSync(file, this.#withOwnPath(data), { mode: item.mode & 0o777, flag: 'wx' });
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
