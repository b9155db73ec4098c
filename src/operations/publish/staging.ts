// Turns snapshots into the trees that the user's own `git add` would have made, in an index and a folder of our own.

import fs from 'node:fs';
import { join } from 'node:path';
import { GITLINK, listing, pathList, splitRecords } from '../../adapters/git/plumbing.ts';
import { PLAIN_INDEX, scratchGit } from '../../adapters/git/scratch-index.ts';
import type { UserGit } from '../../adapters/git/user-git.ts';
import { UserIgnores } from '../../adapters/git/user-ignores.ts';
import type { UserRepository } from '../../adapters/git/user-repository.ts';
import { pathIn } from '../../adapters/workspace/read-file.ts';
import { Refusal } from '../../base/errors.ts';
import { ancestors, lastName, parentPath } from '../../base/project-paths.ts';
import type { Snapshot, SnapshotView } from '../../store/snapshot.ts';
import { IGNORED } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import type { Item } from '../../store/trees.ts';
import { isLink, sameItem } from '../../store/trees.ts';
import type { Context } from '../core/context.ts';
import type { Gate } from '../gate/gate.ts';
import type { DraftCommit } from './drafts.ts';

export class Staging {
  /** The tree of the commit that the first one goes on. */
  readonly baseTree: string;
  /** The files that are left out only because they have been private. */
  readonly withheld = new Set<string>();
  readonly #store: Store;
  readonly #gate: Gate;
  readonly #git: UserGit;
  readonly #folder: string;
  readonly #now: SnapshotView;
  readonly #ignores: UserIgnores;
  /** The user's own index: what they track, their submodules, and what a sparse checkout leaves out. */
  readonly #userIndex: Map<string, string[]>;
  /** What the user has put under git themselves, which no rule ignores. Our earlier commits do not count. */
  readonly #tracked: ReadonlySet<string>;
  /** What each path was when it was last staged. */
  readonly #staged = new Map<string, Item>();
  /** The paths that some draft has had. */
  readonly #seen = new Set<string>();

  constructor(
    { host, store }: Context,
    repository: UserRepository,
    scratch: string,
    commits: { base?: string; began?: string; dryRun: boolean },
    { present, gate }: { present: Snapshot; gate: Gate },
  ) {
    this.#store = store;
    this.#folder = join(scratch, 'files');
    this.#git = scratchGit(host, repository, scratch, commits.dryRun);
    this.#now = store.snapshots.view(present);
    this.#gate = gate;
    this.#ignores = new UserIgnores(host, store, repository.gitFolder);
    this.#userIndex = listing(repository.git.bytes(['-c', 'core.fsmonitor=false', 'ls-files', '-z', '-v', '--stage']));
    this.#git.run([...PLAIN_INDEX, 'read-tree', commits.base ?? '--empty']);
    this.baseTree = this.#git.run([...PLAIN_INDEX, 'write-tree']);
    const committed = commits.began ? listing(repository.git.bytes(['ls-tree', '-r', '-z', commits.began])).keys() : [];
    this.#tracked = new Set([...committed, ...this.#userIndex.keys()]);
  }

  /** Returns the id of the tree in the user's repository. A file with a credential is refused before git gets it. */
  stage(
    { snapshot, checkpoint }: Pick<DraftCommit, 'snapshot' | 'checkpoint'>,
    refusalFor: (place: string) => Refusal,
  ): string {
    const view = this.#store.snapshots.view(snapshot);
    const index = listing(this.#git.bytes([...PLAIN_INDEX, 'ls-files', '-z', '--stage']));
    const files = this.#filesOf(view, index);
    const isCurrent = (path: string, { id, mode }: Item) =>
      sameItem(this.#staged.get(path), { id, mode }) ||
      (index.get(path)?.[1] === id && index.get(path)?.[0] === mode.toString(8));
    const changed = [...files].filter(
      ([path, item]) => !this.#isPassedOver(path) && (!index.has(path) || !isCurrent(path, item)),
    );
    for (const [path, item] of changed) {
      if (this.#gate.hasCredentialInName(path)) throw refusalFor(`The name ${path}`);
      const line = this.#gate.lineWithCredential(path, item);
      if (line !== undefined) throw refusalFor(`Line ${line} of ${path}`);
    }
    // A file that only began to be captured, as when a sparse checkout is widened, is nobody's work and in no draft.
    const recorded = this.#store.snapshots.view(checkpoint);
    const isNewlyCaptured = (path: string) =>
      !this.#seen.has(path) && !view.file(path) && !!recorded.file(path) && !recorded.file(path)?.ignored;
    const gone = [...index]
      .filter(([path, [mode]]) => !files.has(path) && this.#isGone(view, path, mode) && !isNewlyCaptured(path))
      .map(([path]) => path);
    const submodules = [...this.#userIndex].filter(
      ([path, [, mode]]) => mode === GITLINK && !index.has(path) && view.folder(path) !== null,
    );

    fs.rmSync(this.#folder, { recursive: true });
    fs.mkdirSync(this.#folder);
    for (const [path, item] of new Map([
      ...changed,
      ...[...files].filter(([path]) => lastName(path) === '.gitattributes'),
    ]))
      this.#put(path, item);
    this.#update(['--force-remove', '-z', '--stdin'], pathList(gone));
    this.#update(['--add', '--replace', '-z', '--stdin'], pathList(changed.map(([path]) => path)));
    this.#update(['-z', '--index-info'], pathList(submodules.map(([path, [, mode, id]]) => `${mode} ${id}\t${path}`)));
    for (const [path, item] of changed) this.#staged.set(path, item);
    for (const path of files.keys()) this.#seen.add(path);
    return this.#git.run([...PLAIN_INDEX, 'write-tree']);
  }

  pathsBetween(from: string, to: string): string[] {
    return splitRecords(this.#git.bytes(['diff-tree', '-r', '-z', '--name-only', from, to]));
  }

  /** The snapshot's files, less those of nested repositories and the untracked ones that are or have been ignored. */
  #filesOf(view: SnapshotView, index: ReadonlyMap<string, string[]>): Map<string, Item> {
    const files = new Map<string, Item>();
    const isNested = (folder: string) =>
      folder !== '' && (view.extra.notes.get(folder)?.excludes !== undefined || index.get(folder)?.[0] === GITLINK);
    const isIgnored = (path: string) =>
      [view, this.#now].some(({ extra }) => extra.rulesIn(parentPath(path)).gitIgnores(path));
    this.#store.trees.compare(null, view.tree, (path, isFolder) => {
      const item = isFolder || ancestors(path).some(isNested) ? null : this.#store.trees.lookUp(view.tree, path);
      if (item && (this.#tracked.has(path) || !isIgnored(path))) files.set(path, item);
    });
    const untracked = [...files.keys()].filter((path) => !this.#tracked.has(path));
    const ignored = new Set(this.#ignores.among(untracked));
    for (const [path, { id }] of files) {
      if (!ignored.has(path) && !this.#gate.paths.wasPrivate(path)) continue;
      if (!ignored.has(path)) this.withheld.add(path);
      this.#gate.learnFrom(path, id);
      files.delete(path);
    }
    return files;
  }

  /** `git add` does not look at a path marked skip-worktree or assume-unchanged. Such files often hold local secrets. */
  #isPassedOver(path: string): boolean {
    return /^[Sa-z]$/.test(this.#userIndex.get(path)?.[0] ?? '');
  }

  /** A path that was not captured is not known to be gone. */
  #isGone(view: SnapshotView, path: string, mode: string | undefined): boolean {
    if (this.#isPassedOver(path) || view.file(path)) return false;
    if (mode === GITLINK)
      return view.folder(path) === null && !view.whyAbsent(path, true) && !this.#userIndex.has(path);
    const reason = view.whyAbsent(path);
    return reason === null || (reason === IGNORED && !view.extra.rulesIn(parentPath(path)).ignores(path, false, true));
  }

  #put(path: string, { id, mode }: Item): void {
    const file = pathIn(this.#folder, path);
    const data = this.#store.objects.read(id);
    fs.mkdirSync(pathIn(this.#folder, parentPath(path)), { recursive: true });
    if (isLink(mode)) fs.symlinkSync(data, file);
    else fs.writeFileSync(file, data, { mode: mode & 0o777, flag: 'wx' });
  }

  #update(args: readonly string[], input: Buffer): void {
    if (input.length === 0) return;
    const { ok, stderr } = this.#git.attempt([...PLAIN_INDEX, 'update-index', ...args], { input });
    // When a filter that is not marked as required fails, git goes on with the raw bytes.
    if (!ok || /^error:/m.test(stderr))
      throw new Refusal('git-failed', `git could not add the files: ${stderr}`, 'Nothing was published.');
  }
}
