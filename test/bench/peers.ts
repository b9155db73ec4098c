// The other ways to checkpoint a project, each with its own copy of it.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { findProgram, ROOT, type Sandbox, until } from '../support/sandbox.ts';
import { timeCommand } from './measure.ts';

const CHECKPOINT = 'git add -A && git commit-tree -m checkpoint "$(git write-tree)"';

export interface Peer {
  readonly folder: string;
  /** Returns the id that `timeRestore` takes. */
  checkpoint(): string;
  timeCheckpoint(): number;
  /** It saves what has changed, and then puts the old files back. */
  timeRestore(id: string): number;
}

function needed(name: string, folder: string): string {
  const path = [join(ROOT, folder, name)].find(fs.existsSync) ?? (name === 'git' ? undefined : findProgram(name));
  if (!path) throw new Error(`The benchmark needs ${name}. See "Method" in docs/contributors/benchmark.md.`);
  return path;
}

function copyOfProject(sandbox: Sandbox, name: string): string {
  const folder = join(sandbox.folder, name);
  fs.mkdirSync(folder);
  timeCommand(sandbox, ['git', 'checkout-index', '--all', `--prefix=${folder}/`]);
  timeCommand(sandbox, ['sync']);
  return folder;
}

/** Git, on a repository outside the project. */
export class ShadowGit implements Peer {
  readonly folder: string;
  readonly #sandbox: Sandbox;
  readonly #options;

  constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
    this.folder = copyOfProject(sandbox, 'for-git');
    const env = {
      PATH: `${join(needed('git', '.recent-git/bin'), '..')}:${sandbox.env.PATH}`,
      GIT_DIR: join(sandbox.folder, 'shadow'),
    };
    this.#options = { cwd: this.folder, env };
  }

  #time(line: string): number {
    return timeCommand(this.#sandbox, ['/bin/sh', '-c', line], this.#options);
  }

  timeFirstAdd(): number {
    this.#time(`rm -rf "$GIT_DIR"; git init -q; git config core.bare false; git config core.worktree "$PWD"
      git config user.name B; git config user.email b@example.com; git config gc.auto 0; sync`);
    return this.#time('git add -A');
  }

  startMonitor(): void {
    this.#time(`for key in core.fsmonitor core.untrackedCache feature.manyFiles; do git config $key true; done
      git fsmonitor--daemon start >/dev/null 2>&1 && git status >/dev/null`);
    this.#sandbox.onDispose(() => this.#sandbox.exec('/bin/sh', ['-c', 'git fsmonitor--daemon stop'], this.#options));
  }

  stopMonitor(): void {
    this.#time(`git fsmonitor--daemon stop
      for key in core.fsmonitor core.untrackedCache feature.manyFiles; do git config $key false; done`);
  }

  checkpoint(): string {
    return this.#sandbox.exec('/bin/sh', ['-c', CHECKPOINT], this.#options).stdout.trim();
  }

  timeCheckpoint(): number {
    return this.#time(CHECKPOINT);
  }

  timeRestore(id: string): number {
    return this.#time(`${CHECKPOINT} && git read-tree -u --reset ${id}`);
  }
}

/** jj, with Watchman to tell it what has changed. */
export class WatchedJj implements Peer {
  readonly folder: string;
  readonly #sandbox: Sandbox;
  readonly #program = needed('jj', '.tools/bin');
  readonly #options;

  private constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
    this.folder = copyOfProject(sandbox, 'for-jj');
    const env = { JJ_USER: 'B', JJ_EMAIL: 'b@example.com', WATCHMAN_SOCK: join(sandbox.folder, 'watchman') };
    this.#options = { cwd: this.folder, env };
  }

  static async start(sandbox: Sandbox): Promise<WatchedJj> {
    const jj = new WatchedJj(sandbox);
    const socket = jj.#options.env.WATCHMAN_SOCK;
    const files = ['--logfile', `${socket}.log`, '--pidfile', `${socket}.pid`];
    const watchman = spawn(needed('watchman', '.tools/bin'), ['-f', '-n', '-U', socket, ...files], {
      env: sandbox.env,
      stdio: 'ignore',
    });
    sandbox.onDispose(() => watchman.kill('SIGKILL'));
    await until(() => fs.existsSync(socket), 'Watchman to listen');

    jj.#time('git', 'init', '--no-colocate');
    // With the project's objects at hand, its first snapshot does not hold up the benchmark for minutes.
    sandbox.write(join(jj.folder, '.jj/repo/store/git/objects/info/alternates'), `${sandbox.path('.git/objects')}\n`);
    for (const setting of ['fsmonitor.backend watchman', 'snapshot.max-new-file-size 100MiB'])
      jj.#time('--ignore-working-copy', 'config', 'set', '--repo', ...setting.split(' '));
    jj.timeCheckpoint();
    return jj;
  }

  #time(...args: string[]): number {
    return timeCommand(this.#sandbox, [this.#program, '--quiet', ...args], this.#options);
  }

  checkpoint(): string {
    const args = ['log', '--no-graph', '-r', '@', '-T', 'commit_id'];
    return this.#sandbox.exec(this.#program, args, this.#options).stdout;
  }

  timeCheckpoint(): number {
    return this.#time('util', 'snapshot');
  }

  timeRestore(id: string): number {
    return this.#time('restore', '--from', id);
  }
}
