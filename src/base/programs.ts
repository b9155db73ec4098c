import type * as ChildProcess from 'node:child_process';
import fs from 'node:fs';
import { delimiter, join } from 'node:path';
import { errorCode, Refusal, SYSTEM_HINTS } from './errors.ts';
import { type Environment, type Host, programPath } from './host.ts';

/** Loaded on first use: it costs a hook several milliseconds, and most hooks start no process. */
export const childProcess = (): typeof ChildProcess => process.getBuiltinModule('node:child_process');

export interface RunOptions {
  readonly env: Environment;
  readonly cwd?: string;
  readonly input?: string | Buffer;
  readonly timeout?: number;
}

export interface RunResult {
  readonly ok: boolean;
  readonly status: number | null;
  readonly stdout: Buffer;
  readonly stderr: string;
  /** The program is not installed. */
  readonly missing: boolean;
}

/** Runs a program to its end, with no shell between. */
export function runProgram(program: string, args: readonly string[], options: RunOptions): RunResult {
  const result = childProcess().spawnSync(program, args, { maxBuffer: 2 ** 31 - 1, killSignal: 'SIGKILL', ...options });
  return {
    ok: result.status === 0,
    status: result.status,
    stdout: result.stdout ?? Buffer.alloc(0),
    stderr: result.stderr?.toString().trim() || (result.error?.message ?? ''),
    missing: errorCode(result.error) === 'ENOENT',
  };
}

export function isOnPath({ env }: Host, program: string): boolean {
  return (env.PATH ?? '').split(delimiter).some((folder) => folder && fs.existsSync(join(folder, program)));
}

export const programMissing = (program: string): Refusal =>
  new Refusal('program-missing', `${program} is not installed.`, `Install ${program}, then try again.`);

export function programFailure(program: string, stderr: string, status: number | null): Refusal {
  const hint = /No space left|Out of diskspace/.test(stderr) ? SYSTEM_HINTS.ENOSPC : undefined;
  return new Refusal('program-failed', `${program} failed: ${stderr || `exit status ${status}`}`, hint);
}

export function runOrRefuse(program: string, args: readonly string[], options: RunOptions): Buffer {
  const { ok, missing, stdout, stderr, status } = runProgram(program, args, options);
  if (ok) return stdout;
  throw missing ? programMissing(program) : programFailure(program, stderr, status);
}

const BACKGROUND_VARIABLES = /^(HOME|PATH|LANG|LC_\w+|TMPDIR|XDG_\w+|NODE_V8_COVERAGE)$/;

/** Starts `dist/worker.js` on a job that outlives this process. It inherits none of an agent's secrets. */
export function startInBackground(host: Host, args: readonly string[], nodeFlags: readonly string[] = []): void {
  const env = Object.fromEntries(Object.entries(host.env).filter(([name]) => BACKGROUND_VARIABLES.test(name)));
  spawnOrphan([host.node, ...nodeFlags, programPath(host, 'worker.js'), ...args], env, 'ignore').unref();
}

/**
 * Starts a command in a session of its own, through a shell that leaves at once. It is then nobody's descendant, so
 * an agent that ends its children when it stops cannot end this.
 */
export function spawnOrphan(
  command: readonly string[],
  env: Environment,
  stdio: ChildProcess.StdioOptions,
): ChildProcess.ChildProcess {
  const child = childProcess().spawn('/bin/sh', ['-c', '"$@" &', 'sh', ...command], {
    cwd: '/',
    env,
    stdio,
    detached: true,
  });
  // An unhandled error would end this process. Whoever waits for the job notices that it never ran.
  return child.on('error', () => {});
}
