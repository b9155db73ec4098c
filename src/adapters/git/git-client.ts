// The remotes, worktrees and refs of a repository, through simple-git and the user's own git, settings and credentials.

import type { SimpleGit, SimpleGitOptions } from 'simple-git';
import { Refusal } from '../../base/errors.ts';
import type { Environment, Host } from '../../base/host.ts';
import { programFailure, programMissing } from '../../base/programs.ts';
import { headline } from '../../base/text.ts';
import { gitEnvironment } from './user-git.ts';

export interface GitWorktree {
  readonly path: string;
  /** The full name of the branch that is checked out there, if one is. */
  readonly ref: string | undefined;
}

/** The outcome of a fetch or a push. */
export type Transfer =
  | { readonly ok: true }
  | {
      readonly ok: false;
      /** The remote has commits that the push would have dropped. */
      readonly isRejected: boolean;
      /** One side names its objects by SHA-1, and the other by SHA-256. */
      readonly hasOtherHash: boolean;
      /** Git's own words, less its hints, which speak of commands that are not ours. */
      readonly message: string;
    };

export interface TransferOptions {
  readonly flags?: readonly string[];
  readonly refspecs?: readonly string[];
}

export interface GitClientOptions {
  readonly env?: Environment;
  /** Settings for every command, each as `key=value`. */
  readonly config?: readonly string[];
}

/** Git ran and failed. Left alone, it is shown as any failed program is. */
class GitFailure extends Refusal {
  readonly stderr: string;

  constructor(stderr: string, status: number) {
    const { message, hint } = programFailure('git', stderr, status);
    super('git-failed', message, hint);
    this.stderr = stderr;
  }
}

/** What Node reports as the exit code of a program that is not there. */
const NOT_INSTALLED = -2;

/** By default simple-git takes a command that fails without a word for a success. */
function failureOf({ exitCode, stdErr }: Parameters<NonNullable<SimpleGitOptions['errors']>>[1]): Refusal | undefined {
  if (exitCode === 0) return undefined;
  if (exitCode === NOT_INSTALLED) return programMissing('git');
  return new GitFailure(Buffer.concat(stdErr).toString().trim(), exitCode);
}

function ignoringFailure(error: unknown): undefined {
  if (error instanceof GitFailure) return undefined;
  throw error;
}

export class GitClient {
  readonly #cwd: string;
  readonly #env: Environment;
  readonly #config: readonly string[];

  constructor(host: Host, cwd: string, { env, config = [] }: GitClientOptions = {}) {
    this.#cwd = cwd;
    this.#env = gitEnvironment(host, env);
    this.#config = config;
  }

  /** The value of a setting, or undefined if it is not set. */
  async setting(key: string): Promise<string | undefined> {
    const result = await this.#run((git) => git.getConfig(key)).catch(ignoringFailure);
    return result?.value || undefined;
  }

  async remotes(): Promise<string[]> {
    const remotes = await this.#run((git) => git.getRemotes());
    return remotes.map(({ name }) => name);
  }

  /** Where pushes to a remote go. Undefined when there is no such remote. */
  async pushUrl(remote: string): Promise<string | undefined> {
    const url = await this.#run((git) => git.remote(['get-url', '--push', '--', remote])).catch(ignoringFailure);
    return url ? url.trim() : undefined;
  }

  /** `remote` is a name or an address. */
  fetch(remote: string, { flags = [], refspecs = [] }: TransferOptions = {}): Promise<Transfer> {
    return this.#transfer((git) => git.fetch([...flags, '--', remote, ...refspecs]));
  }

  /** simple-git's own `push` adds `--verbose` and `--porcelain`, which change what git says when a push fails. */
  push(remote: string, { flags = [], refspecs = [] }: TransferOptions): Promise<Transfer> {
    return this.#transfer((git) => git.raw(['push', ...flags, '--', remote, ...refspecs]));
  }

  async worktrees(): Promise<GitWorktree[]> {
    const listed = await this.#text(['worktree', 'list', '--porcelain']);
    return listed.split('\n\n').flatMap((record) => {
      const path = /^worktree (.*)$/m.exec(record)?.[1];
      return path === undefined ? [] : { path, ref: /^branch (.*)$/m.exec(record)?.[1] };
    });
  }

  /** Registers a worktree that is detached at a commit. None of its files is written. */
  async addWorktree(path: string, commit: string): Promise<void> {
    await this.#text(['worktree', 'add', '--detach', '--no-checkout', '--', path, commit]);
  }

  /** Deletes the folder, whatever is in it. */
  async removeWorktree(path: string): Promise<void> {
    await this.#text(['worktree', 'remove', '--force', '--', path]);
  }

  /** The commit that a name stands for, or undefined if there is none. */
  commitOf(name: string): Promise<string | undefined> {
    return this.#run((git) => git.revparse(['--verify', '--end-of-options', `${name}^{commit}`])).catch(
      ignoringFailure,
    );
  }

  /** Undefined when HEAD is detached. */
  async currentBranch(): Promise<string | undefined> {
    return (await this.#text(['branch', '--show-current']).catch(ignoringFailure)) || undefined;
  }

  /** The object of each ref whose name starts with a prefix, by the rest of its name. */
  async refsUnder(prefix: string): Promise<Map<string, string>> {
    const listed = await this.#text(['for-each-ref', '--format=%(refname) %(objectname)', prefix]);
    const refs = new Map<string, string>();
    for (const [, ref = '', object = ''] of listed.matchAll(/^(\S+) (\S+)$/gm))
      refs.set(ref.slice(prefix.length), object);
    return refs;
  }

  /** Whether any ref leads to a commit, so that git will keep it. */
  async isOnAnyRef(commit: string): Promise<boolean> {
    return Boolean(await this.#text(['for-each-ref', '--count=1', `--contains=${commit}`]).catch(ignoringFailure));
  }

  async isValidRefName(ref: string): Promise<boolean> {
    return (await this.#text(['check-ref-format', '--normalize', ref]).catch(ignoringFailure)) === ref;
  }

  /** Moves a ref only if it is still at `from`, or with undefined only if it does not exist. `env` names who moved it. */
  async moveRef(
    ref: string,
    move: { from: string | undefined; to: string; reason: string; env?: Environment },
  ): Promise<void> {
    await this.#run((git) => git.raw(['update-ref', '-m', move.reason, ref, move.to, move.from ?? '']), move.env);
  }

  async #text(args: string[]): Promise<string> {
    return (await this.#run((git) => git.raw(args))).trim();
  }

  async #transfer(task: (git: SimpleGit) => Promise<unknown>): Promise<Transfer> {
    try {
      await this.#run(task);
      return { ok: true };
    } catch (error) {
      if (!(error instanceof GitFailure)) throw error;
      const message = headline(error.stderr.replace(/^hint:.*$/gm, ''), 500);
      const hasOtherHash =
        /mismatched (algorithms|object format)|does not support .*(hash algorithm|object format)/.test(error.stderr);
      return { ok: false, isRejected: error.stderr.includes('[rejected]'), hasOtherHash, message };
    }
  }

  async #run<T>(task: (git: SimpleGit) => Promise<T>, extraEnv?: Environment): Promise<T> {
    // It is loaded on first use, so that commands which never reach for a remote or a worktree do not pay for it.
    const { simpleGit } = await import('simple-git');
    const env = { ...this.#env, ...extraEnv };
    let failure: Refusal | undefined;
    const git = simpleGit({
      baseDir: this.#cwd,
      config: [...this.#config],
      // simple-git's guards are for servers that pass strangers' input to git. Here the environment and the settings are
      // the user's own, and git must reach their remotes just as it does from their shell.
      allowEnvironment: Object.keys(env),
      allowConfig: ['*'],
      // The ban on abbreviated options is an environment variable, so it would reach the user's hooks too.
      unsafe: { allowUnsafeConfigEnvCount: true, allowAbbreviatedOptions: true },
      // Without this it stops reading 50 ms after git has exited, and a busy machine could lose the end of the output.
      completion: { onClose: true, onExit: false },
      errors(error, result) {
        failure = failureOf(result);
        return failure ?? error;
      },
    });
    try {
      return await task(git.env(env));
    } catch (error) {
      // simple-git wraps the error in one of its own, which has lost all but the message.
      throw failure ?? error;
    }
  }
}
