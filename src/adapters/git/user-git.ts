// Runs the user's own git for plumbing: objects, trees and indexes, whose input and output are bytes and not text.
// Remotes, worktrees and refs go through `git-client.ts`.

import { join, resolve } from 'node:path';
import { readText, repositoryAt } from '../../base/git-folders.ts';
import type { Environment, Host } from '../../base/host.ts';
import type { RunOptions, RunResult } from '../../base/programs.ts';
import { runOrRefuse, runProgram } from '../../base/programs.ts';

/** These would point git at another repository than the one that we name. */
const LOCATING_VARIABLES =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|COMMON_DIR|NAMESPACE|PREFIX)$/;

/** The user's environment, so that their settings and credentials work, with what we need on top. */
export function gitEnvironment(host: Host, env: Environment = {}): Environment {
  const own = Object.entries(host.env).filter(([name]) => !LOCATING_VARIABLES.test(name));
  return { ...Object.fromEntries(own), GIT_OPTIONAL_LOCKS: '0', GIT_LITERAL_PATHSPECS: '1', LC_ALL: 'C', ...env };
}

interface Call {
  readonly input?: string | Buffer;
  readonly env?: Environment;
  readonly timeout?: number;
}

export class UserGit {
  readonly #options: RunOptions;

  constructor(host: Host, cwd: string, env: Environment = {}) {
    this.#options = { cwd, env: gitEnvironment(host, env) };
  }

  attempt(args: readonly string[], { input, env, timeout }: Call = {}): RunResult {
    return runProgram('git', args, { ...this.#options, input, timeout, env: { ...this.#options.env, ...env } });
  }

  bytes(args: readonly string[], { input, env }: Call = {}): Buffer {
    return runOrRefuse('git', args, { ...this.#options, input, env: { ...this.#options.env, ...env } });
  }

  run(args: readonly string[], call?: Call): string {
    return this.bytes(args, call).toString().trim();
  }

  /** Undefined when git fails, or prints nothing. */
  ask(...args: string[]): string | undefined {
    const { ok, stdout } = this.attempt(args);
    return (ok && stdout.toString().trim()) || undefined;
  }

  /** The commit that a revision names, if there is one. */
  commitOf(revision: string): string | undefined {
    return this.ask('rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`);
  }
}

export function jujutsuGitFolder(root: string): string | undefined {
  const store = join(root, '.jj/repo/store');
  const target = readText(join(store, 'git_target'))?.trim();
  return target && resolve(store, target);
}

export const gitFolderOf = (root: string): string | undefined =>
  repositoryAt(root)?.gitFolder ?? jujutsuGitFolder(root);

/** Undefined for a project that has no repository. */
export function gitOfProject(host: Host, root: string): UserGit | undefined {
  const gitFolder = gitFolderOf(root);
  return gitFolder ? new UserGit(host, root, { GIT_DIR: gitFolder, GIT_WORK_TREE: root }) : undefined;
}
