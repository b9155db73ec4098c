// The repository that commits are published to: the project's git, or the one that Jujutsu keeps inside `.jj`.

import fs from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../base/errors.ts';
import { makePrivateFolder, temporaryName } from '../../base/files.ts';
import { repositoryAt } from '../../base/git-folders.ts';
import type { Environment, Host } from '../../base/host.ts';
import { runProgram } from '../../base/programs.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { Store } from '../../store/store.ts';
import { GitClient } from './git-client.ts';
import { splitRecords } from './plumbing.ts';
import { gitFolderOf, jujutsuGitFolder, UserGit } from './user-git.ts';

export interface FileStatus {
  readonly path: string;
  readonly isStaged: boolean;
  readonly isUnstaged: boolean;
  readonly isUnmerged: boolean;
}

export class UserRepository {
  readonly git: UserGit;
  readonly client: GitClient;
  readonly gitFolder: string;
  readonly #host: Host;
  readonly #root: string;
  readonly #isJujutsu: boolean;

  constructor(host: Host, root: string) {
    const gitFolder = gitFolderOf(root);
    if (!gitFolder)
      throw new Refusal('not-a-project', `${root} is not a git or jj repository.`, 'Run `git init` there first.');
    this.#host = host;
    this.#root = root;
    this.#isJujutsu = jujutsuGitFolder(root) !== undefined;
    this.gitFolder = gitFolder;
    const env = { GIT_DIR: gitFolder, GIT_WORK_TREE: root };
    this.git = new UserGit(host, root, env);
    this.client = new GitClient(host, root, { env });
  }

  /** Null for a project that has neither a git nor a jj repository. */
  static find(host: Host, root: string): UserRepository | null {
    const isRepository = repositoryAt(root) !== null || fs.existsSync(join(root, '.jj'));
    return isRepository ? new UserRepository(host, root) : null;
  }

  /** jj's idea of who the user is, where it has one. */
  identity(): Environment {
    const [name, email] = ['user.name', 'user.email'].map((key) => this.#jj('config', 'get', key));
    return name && email
      ? { GIT_AUTHOR_NAME: name, GIT_COMMITTER_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_EMAIL: email }
      : {};
  }

  /** The commit that was checked out at a checkpoint. Where there is no git HEAD to record, jj's own log says. */
  async commitAt({ git, time }: Pick<Checkpoint, 'git' | 'time'>): Promise<string | undefined> {
    if (git) {
      const commit = git.commit ? await this.client.commitOf(git.commit) : undefined;
      if (git.commit && !commit)
        throw new Refusal(
          'not-found',
          `The commit ${git.commit.slice(0, 7)}, on which that work began, is no longer in the repository.`,
          'Publish a later range.',
        );
      return commit;
    }
    if (!this.#isJujutsu) return this.client.commitOf('HEAD');
    const operations =
      this.#jj('op', 'log', '--no-graph', '-T', 'id.short() ++ " " ++ time.end().format("%+") ++ "\\n"')?.split('\n') ??
      [];
    const [operation = '@'] =
      operations.find((line) => Date.parse(line.split(' ')[1] ?? '') <= Date.parse(time))?.split(' ') ?? [];
    const [parent = ''] =
      this.#jj('log', `--at-op=${operation}`, '--no-graph', '-r', '@-', '-T', 'commit_id ++ "\\n"')?.split('\n') ?? [];
    return /^0*$/.test(parent) ? undefined : parent;
  }

  /** Only git knows which files it takes to be changed, with its line endings, filters and sparse checkouts. */
  status(): FileStatus[] {
    const flags = ['--porcelain', '-z', '--untracked-files=all', '--no-renames', '--ignore-submodules=none'];
    return splitRecords(this.git.bytes(['status', ...flags])).map((record) => ({
      path: record.slice(3).replace(/\/$/, ''),
      isStaged: /^[^ ?]/.test(record),
      isUnstaged: record[1] !== ' ',
      isUnmerged: /^(U|.U|AA|DD)/.test(record),
    }));
  }

  contains(commit: string, ancestor: string): boolean {
    return this.git.attempt(['merge-base', '--is-ancestor', ancestor, commit]).ok;
  }

  /** Whether any of git's worktrees is on a branch. The repository inside `.jj` has none. */
  async isCheckedOut(branch: string): Promise<boolean> {
    if (!repositoryAt(this.#root)) return false;
    return (await this.client.worktrees()).some(({ ref }) => ref === `refs/heads/${branch}`);
  }

  /** Makes git's branches jj's bookmarks. With a colocated repository jj does that by itself. */
  tellJujutsu(): void {
    if (!repositoryAt(this.#root)) this.#jj('git', 'import');
  }

  /** The remote that was named, or else the one that git would use, going by the first of some settings that is set. */
  async chooseRemote(named: string | undefined, settings: readonly string[]): Promise<string> {
    const consulted = named === undefined ? settings : [];
    const [remotes, ...configured] = await Promise.all([
      this.client.remotes(),
      ...consulted.map((key) => this.client.setting(key)),
    ]);
    const only = remotes.length === 1 ? remotes[0] : undefined;
    const chosen = named ?? configured.find(Boolean) ?? only ?? 'origin';
    if (remotes.includes(chosen)) return chosen;
    throw new Refusal(
      'not-found',
      `There is no remote "${chosen}".`,
      remotes.length > 0 ? `The remotes are: ${remotes.join(', ')}.` : 'Add one with `git remote add origin URL`.',
    );
  }

  #jj(...args: string[]): string | undefined {
    if (!this.#isJujutsu) return undefined;
    const { ok, stdout, missing } = runProgram(
      'jj',
      ['--ignore-working-copy', '--color=never', '--no-pager', ...args],
      { env: this.#host.env, cwd: this.#root },
    );
    if (missing && !repositoryAt(this.#root))
      throw new Refusal('program-missing', 'This is a jj repository, and jj is not on the PATH.');
    return (ok && stdout.toString().trim()) || undefined;
  }
}

/** A private folder for a work tree and an index that are not the user's. */
export async function withScratch<T>(store: Store, work: (folder: string) => T | Promise<T>): Promise<T> {
  const folder = store.localPath(temporaryName());
  makePrivateFolder(join(folder, 'files'));
  try {
    return await work(folder);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
