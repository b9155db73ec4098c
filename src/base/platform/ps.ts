// Asks `ps` and `pgrep` about processes. This works on any Unix.

import { errorCode } from '../errors.ts';
import { runProgram } from '../programs.ts';

/** Without a character set, `ps` mangles every letter beyond ASCII. */
const LC_CTYPE = process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8';
/** The language and the time zone are fixed, so that a start time reads the same to every caller. */
const OPTIONS = { env: { PATH: '/usr/bin:/bin:/usr/sbin:/sbin', LC_CTYPE, TZ: 'UTC' }, timeout: 2000 };

/** Most processes that we ask about have ended long ago, and this tells so without starting a program. */
export function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return errorCode(error) !== 'EPERM';
  }
}

export function ps(pid: number, columns: string): string {
  return runProgram('ps', ['-ww', '-o', columns, '-p', String(pid)], OPTIONS)
    .stdout.toString()
    .trim();
}

export const terminalPath = (pid: number): string => `/dev/${ps(pid, 'tty=')}`;

export function childrenOf(pid: number): number[] {
  return runProgram('pgrep', ['-P', String(pid)], OPTIONS)
    .stdout.toString()
    .split('\n')
    .filter(Boolean)
    .map(Number);
}
