// One run of the user's command in the scratch copy.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { errorCode } from '../../base/errors.ts';
import { readAt, resolveLinks } from '../../base/files.ts';
import type { Environment, Host } from '../../base/host.ts';
import { toProjectPath } from '../../base/project-paths.ts';
import { withMove } from './dependencies.ts';
import type { ScratchCopy } from './scratch-copy.ts';
import type { Verdict } from './search.ts';

export interface Run {
  readonly verdict: Verdict;
  readonly status: number | null;
  readonly hasTimedOut: boolean;
  readonly milliseconds: number;
  /** The end of what it printed, with the copy's paths replaced by the project's. */
  readonly output: string;
}

/** As with `git bisect run`. */
const SKIP_STATUS = 125;
const LONGEST_OUTPUT = 16 * 1024;

function environmentFor(host: Host, copy: ScratchCopy, cwd: string): Environment {
  const kept = Object.entries(host.env).filter(([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR)$/.test(name));
  return {
    ...Object.fromEntries(kept.map(([name, value]) => [name, value && withMove(value, copy.move)])),
    PWD: cwd,
    // The copy has no repository. Git must not go on upwards and find one, such as a home folder that is kept in git.
    GIT_CEILING_DIRECTORIES: copy.folder,
  };
}

/** The command leads a process group, so this also ends whatever it has left running. */
function endGroup(pid: number | undefined): void {
  try {
    if (pid !== undefined && pid > 1) process.kill(-pid, 'SIGKILL');
  } catch (error) {
    // macOS refuses a signal to a group that has only exited processes left.
    if (errorCode(error) !== 'ESRCH' && errorCode(error) !== 'EPERM') throw error;
  }
}

/** A single word is a line for the shell. Several are a program and its arguments. */
const shellArguments = (words: readonly string[]): string[] =>
  words.length === 1 ? ['-c', ...words] : ['-c', 'exec "$@"', 'sh', ...words];

function verdictOf(status: number | null): Verdict {
  if (status === 0) return 'pass';
  return status === SKIP_STATUS ? 'skip' : 'fail';
}

interface RunRequest {
  readonly command: readonly string[];
  readonly timeout: number;
  readonly signal: AbortSignal;
}

export async function runCommand(
  host: Host,
  copy: ScratchCopy,
  { command, timeout, signal }: RunRequest,
): Promise<Run> {
  signal.throwIfAborted();
  const [project, root] = copy.move;
  const cwd = join(root, toProjectPath(project, resolveLinks(host.cwd)) ?? '');
  fs.mkdirSync(cwd, { recursive: true });
  const log = fs.openSync(join(copy.folder, 'output'), 'a+');
  fs.ftruncateSync(log);
  const started = performance.now();
  const child = spawn('/bin/sh', shellArguments(command.map((word) => withMove(word, copy.move))), {
    cwd,
    env: environmentFor(host, copy, cwd),
    stdio: ['ignore', log, log],
    detached: true,
  });
  let hasTimedOut = false;
  const end = () => endGroup(child.pid);
  const timer = setTimeout(() => {
    hasTimedOut = true;
    end();
  }, timeout);
  signal.addEventListener('abort', end);
  try {
    await once(child, 'exit');
    signal.throwIfAborted();
    const { size } = fs.fstatSync(log);
    const tail = readAt(log, Math.max(0, size - LONGEST_OUTPUT), Math.min(size, LONGEST_OUTPUT)).toString();
    const output = withMove(stripVTControlCharacters(tail), [root, project]);
    const status = child.exitCode;
    return { verdict: verdictOf(status), status, hasTimedOut, milliseconds: performance.now() - started, output };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', end);
    end();
    fs.closeSync(log);
  }
}
