// The user's index, read and written as the files that a checkout would give.

import { indexInfo } from '../../adapters/git/plumbing.ts';
import { indexAgainst } from '../../adapters/git/read-state.ts';
import { projectHead } from '../../adapters/git/repository.ts';
import { UserRepository } from '../../adapters/git/user-repository.ts';
import { pathIn, readProjectFile } from '../../adapters/workspace/read-file.ts';
import { Refusal } from '../../base/errors.ts';
import { fileStamp } from '../../base/files.ts';
import { repositoryAt } from '../../base/git-folders.ts';
import type { Change } from '../../store/changes.ts';
import { hashObject } from '../../store/object-id.ts';
import { gitMode, type Item, isLink } from '../../store/trees.ts';
import type { Context } from '../core/context.ts';
import { Checkouts } from '../publish/checkouts.ts';

/** Git reads it from a line as it stands. */
const isPlainLine = (path: string): boolean => path.isWellFormed() && !/^"|[\r\n]/.test(path);

/** The files in which the index differs from the work tree. */
export class GitIndex {
  readonly unmerged: ReadonlySet<string>;
  /** Each as a checkout would write it. A string is the reason why it cannot be read. */
  readonly files: ReadonlyMap<string, Item | string | null>;
  readonly #project: Context;
  readonly #repository: UserRepository;

  constructor(project: Context, scratch: string) {
    const { host, store } = project;
    const found = repositoryAt(store.project);
    if (!found)
      throw new Refusal('not-a-project', `${store.project} is not a git repository.`, 'Run `git init` there first.');
    this.#project = project;
    this.#repository = new UserRepository(host, store.project);
    const status = this.#repository.status();
    this.unmerged = new Set(status.filter(({ isUnmerged }) => isUnmerged).map(({ path }) => path));
    const paths = new Set(status.filter(({ isUnstaged }) => isUnstaged).map(({ path }) => path));
    const commit = projectHead(host, store.project)?.commit ?? null;
    const staged = indexAgainst(host, found, commit).map(({ path, after }) => [path, after] as const);
    const files = new Checkouts(project, this.#repository, scratch).filesOf(commit, (path) => paths.has(path), staged);
    this.files = new Map(Array.from(paths, (path) => [path, files.get(path) ?? null]));
  }

  /** Each file goes through the user's filters, as with `git add`. */
  write(changes: readonly Change[]): void {
    if (changes.length === 0) return;
    const { git } = this.#repository;
    const none = git.run(['hash-object', '--stdin'], { input: '' }).replace(/./g, '0');
    const added = this.#addFromDisk(changes);
    const entryOf = ({ path, after }: Change): string => {
      if (!after) return `000000 ${none}`;
      const filters = isLink(after.mode) ? '--no-filters' : `--path=${path}`;
      const id =
        added.get(path) ??
        git.run(['hash-object', '-w', '--stdin', filters], { input: this.#project.store.content(after) });
      return `${gitMode(after.mode).toString(8)} ${id}`;
    };
    const input = indexInfo(changes.map((change) => [change.path, entryOf(change)]));
    git.run(['update-index', '--add', '--replace', '-z', '--index-info'], { input });
  }

  /** One run of git adds all the files that are staged whole. Returns git's id of each that has not changed meanwhile. */
  #addFromDisk(changes: readonly Change[]): Map<string, string> {
    const { project } = this.#project.store;
    const stampOf = (path: string) => fileStamp(pathIn(project, path));
    const whole = changes.flatMap(({ path, after }) => {
      const stamp = stampOf(path);
      const reading = after && !isLink(after.mode) && isPlainLine(path) && readProjectFile(project, path, Infinity);
      const isWhole = reading && typeof reading !== 'string' && hashObject('blob', reading.data) === after.id;
      return isWhole ? [{ path, stamp }] : [];
    });
    const input = whole.map(({ path }) => `${path}\n`).join('');
    const { stdout } = this.#repository.git.attempt(['hash-object', '-w', '--stdin-paths'], { input });
    const ids = stdout.toString().split('\n');
    return new Map(
      whole.flatMap(({ path, stamp }, at) => (ids[at] && stampOf(path) === stamp ? [[path, ids[at]]] : [])),
    );
  }
}
