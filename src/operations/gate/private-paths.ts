// Which files stay on this machine: those that are ignored now, and those that have been and that the user has not added to git. One
// that git ignores and `.rewindignore` includes again counts as ignored.

import { splitRecords } from '../../adapters/git/plumbing.ts';
import { gitOfProject } from '../../adapters/git/user-git.ts';
import { ancestors, parentPath } from '../../base/project-paths.ts';
import type { Snapshot, SnapshotView } from '../../store/snapshot.ts';
import type { Context } from '../core/context.ts';
import { OwnCommit } from './own-commit.ts';
import { PrivateHistory } from './private-history.ts';

export class PrivatePaths {
  readonly history: PrivateHistory;
  readonly #project: Context;
  readonly #present: SnapshotView;
  #ownCommit: OwnCommit | undefined;
  #tracked: ReadonlySet<string> | undefined;

  constructor(project: Context, present: Snapshot) {
    this.#project = project;
    this.#present = project.store.snapshots.view(present);
    this.history = new PrivateHistory(project.store);
    this.history.advanceTo(present);
  }

  isPrivate = (path: string): boolean => this.isIgnored(path) || this.wasPrivate(path);

  /** Unlike a log or a build's output, which is merely ignored. */
  isIrreplaceable(path: string): boolean {
    const isHeld = this.#present.file(path)?.ignored === 'private';
    return isHeld ? this.#present.private.outputFolderOf(path) === null : this.wasPrivate(path);
  }

  isIgnored(path: string): boolean {
    const rules = this.#present.extra.rulesIn(parentPath(path));
    if (rules.ignores(path, false, true)) return true;
    return (rules.ignores(path, false) || rules.gitIgnores(path)) && !this.isTracked(path);
  }

  /** A folder counts as added to git once any of its files has been. */
  wasPrivate(path: string): boolean {
    const { formerly, addedByAgents } = this.history;
    if (formerly.size === 0) return false;
    const isAddedByUser = (own: string) =>
      this.isTracked(own) && (!addedByAgents.has(own) || this.ownCommit().holdsPath(own));
    return [path, ...ancestors(path).map((folder) => `${folder}/`)].some(
      (own) => formerly.has(own) && !isAddedByUser(own),
    );
  }

  ownCommit(): OwnCommit {
    this.#ownCommit ??= new OwnCommit(this.#project);
    return this.#ownCommit;
  }

  isTracked(path: string): boolean {
    if (!this.#tracked) {
      const { host, store } = this.#project;
      const listed = gitOfProject(host, store.project)?.bytes(['-c', 'core.fsmonitor=false', 'ls-files', '-z']);
      const files = listed ? splitRecords(listed) : [];
      const folders = [...new Set(files.map(parentPath))].flatMap((folder) => [folder, ...ancestors(folder)]);
      this.#tracked = new Set([...files, ...folders.map((folder) => `${folder}/`)]);
    }
    return this.#tracked.has(path) || this.#tracked.has(path.normalize());
  }
}
