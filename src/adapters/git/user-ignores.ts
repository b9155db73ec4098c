// What the user's own git ignores, asked in their own environment before anything leaves the machine. Capture cannot
// know all of it: a hook does not get GIT_CONFIG_GLOBAL and its like, and does not notice a change in an included file.

import fs from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../base/errors.ts';
import { makePrivateFolder, temporaryName } from '../../base/files.ts';
import { repositoryAt } from '../../base/git-folders.ts';
import type { Host } from '../../base/host.ts';
import { decodePath, systemPath } from '../../base/path-bytes.ts';
import { ancestors } from '../../base/project-paths.ts';
import type { Store } from '../../store/store.ts';
import { pathList, splitRecords } from './plumbing.ts';
import { UserGit } from './user-git.ts';

/** `check-ignore` exits with this when it ignores none of the paths. */
const NONE_IGNORED = 1;

/** Some of a repository's paths, each with the project paths that are ignored if it is. */
type Questions = Map<string, string[]>;

function addTo<Value>(map: Map<string, Value[]>, key: string, value: Value): void {
  const known = map.get(key);
  if (known) known.push(value);
  else map.set(key, [value]);
}

export class UserIgnores {
  readonly #host: Host;
  readonly #store: Store;
  readonly #rootGitFolder: string | undefined;
  readonly #answers = new Map<string, boolean>();
  readonly #kinds = new Map<string, 'repository' | 'link' | 'other'>();

  /** `gitFolder` is the project's repository, if it has one. */
  constructor(host: Host, store: Store, gitFolder: string | undefined) {
    this.#host = host;
    this.#store = store;
    this.#rootGitFolder = gitFolder;
  }

  /** Those of some project paths that git ignores and does not track. The files need not exist any more. */
  among(paths: readonly string[]): string[] {
    const unknown = paths.filter((path) => !this.#answers.has(path));
    const ignored = new Set(
      [...this.#byRepository(unknown)].flatMap(([folder, questions]) =>
        this.#askAt(folder, [...questions.keys()]).flatMap((path) => questions.get(path) ?? []),
      ),
    );
    for (const path of unknown) this.#answers.set(path, ignored.has(path));
    return paths.filter((path) => this.#answers.get(path));
  }

  /**
   * Sorts paths by the repository to ask. A file is ignored if its own repository ignores it, or if a nested repository
   * that holds it is ignored by the one around that.
   */
  #byRepository(paths: readonly string[]): Map<string, Questions> {
    const repositories = new Map<string, Questions>();
    for (const path of paths) {
      const roots = ancestors(path).filter((folder) => folder === '' || this.#kindOf(folder) === 'repository');
      for (const [index, root] of roots.entries()) {
        const questions = repositories.get(root) ?? new Map();
        repositories.set(root, questions);
        const subject = (roots[index + 1] ?? path).slice(root === '' ? 0 : root.length + 1);
        // On macOS git composes the accents of the names that it finds, but not of those that it is given.
        for (const spelling of new Set([subject, subject.normalize()])) addTo(questions, spelling, path);
      }
    }
    return repositories;
  }

  #kindOf(folder: string): 'repository' | 'link' | 'other' {
    const path = join(this.#store.project, folder);
    let kind = this.#kinds.get(path);
    if (!kind) {
      if (isSymbolicLink(path)) kind = 'link';
      else kind = repositoryAt(path) ? 'repository' : 'other';
      this.#kinds.set(path, kind);
    }
    return kind;
  }

  #askAt(folder: string, paths: readonly string[]): string[] {
    const workTree = join(this.#store.project, folder);
    const scratch = this.#store.localPath(temporaryName());
    const empty = join(scratch, 'files');
    makePrivateFolder(empty);
    try {
      const gitFolder =
        (folder === '' ? this.#rootGitFolder : repositoryAt(workTree)?.gitFolder) ?? this.#bare(scratch);
      const gitIn = (tree: string) =>
        new UserGit(this.#host, tree, { GIT_DIR: gitFolder, GIT_WORK_TREE: tree, GIT_LITERAL_PATHSPECS: '0' });
      // Git answers for no path whose folder has since become a link. In an empty work tree it still applies its settings.
      const isBeyondLink = (path: string) =>
        ancestors(path).some((part) => part !== '' && this.#kindOf(join(folder, part)) === 'link');
      const ignored = [
        ...checkIgnore(
          gitIn(workTree),
          paths.filter((path) => !isBeyondLink(path)),
        ),
        ...checkIgnore(gitIn(empty), paths.filter(isBeyondLink)),
      ];
      if (ignored.length === 0) return [];
      const listed = gitIn(workTree).bytes(['-c', 'core.fsmonitor=false', 'ls-files', '-z']);
      const tracked = new Set(decodePath(listed).split('\0'));
      return ignored.filter((path) => !tracked.has(path) && !tracked.has(path.normalize()));
    } finally {
      fs.rmSync(scratch, { recursive: true, force: true });
    }
  }

  /** The user's global rules hold in a project that has no repository too, but git answers only from within one. */
  #bare(scratch: string): string {
    new UserGit(this.#host, scratch).run(['init', '--quiet', '--bare', '--template=', 'git']);
    return join(scratch, 'git');
  }
}

function isSymbolicLink(path: string): boolean {
  try {
    return fs.lstatSync(systemPath(path)).isSymbolicLink();
  } catch {
    return false;
  }
}

function checkIgnore(git: UserGit, paths: readonly string[]): string[] {
  if (paths.length === 0) return [];
  // `./` keeps a leading colon from being read as pathspec magic. These variables would make `check-ignore` refuse.
  const input = pathList(paths.map((path) => `./${path}`));
  const env = { GIT_GLOB_PATHSPECS: '0', GIT_NOGLOB_PATHSPECS: '0', GIT_ICASE_PATHSPECS: '0' };
  const { ok, status, stdout, stderr } = git.attempt(['check-ignore', '--no-index', '-z', '--stdin'], { input, env });
  if (!ok && status !== NONE_IGNORED)
    throw new Refusal('git-failed', `git could not say which files it ignores: ${stderr}`, 'Nothing was sent.');
  return splitRecords(stdout).map((path) => path.slice('./'.length));
}
