// The user's own git, with their settings and credentials. Only `worktree`, `publish`, `push`, `pull` and `sync` use it.

import type { Environment, Host } from '../../base/host.ts';
import type { RunOptions, RunResult } from '../../base/programs.ts';
import { runOrRefuse, runProgram } from '../../base/programs.ts';

/** These would point git at another repository than the one that we name. */
const PLACE_VARIABLES =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|COMMON_DIR|NAMESPACE|PREFIX)$/;

interface Call {
  readonly input?: string | Buffer;
  readonly env?: Environment;
}

export class UserGit {
  readonly #options: RunOptions;

  constructor(host: Host, cwd: string, env: Environment = {}) {
    const own = Object.entries(host.env).filter(([name]) => !PLACE_VARIABLES.test(name));
    this.#options = {
      cwd,
      env: { ...Object.fromEntries(own), GIT_OPTIONAL_LOCKS: '0', GIT_LITERAL_PATHSPECS: '1', LC_ALL: 'C', ...env },
    };
  }

  attempt(args: readonly string[], { input, env }: Call = {}): RunResult {
    return runProgram('git', args, { ...this.#options, input, env: { ...this.#options.env, ...env } });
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

  commitOf(name: string): string | undefined {
    return this.ask('rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`);
  }
}
