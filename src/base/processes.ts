// What the system knows of other processes.

import { basename } from 'node:path';
import { errorCode } from './errors.ts';
import type { Environment } from './host.ts';
import { platform } from './platform/index.ts';
import type { ProcessId, ProcessInfo } from './platform/interface.ts';

export { childrenOf, terminalPath } from './platform/ps.ts';
export type { ProcessId, ProcessInfo };

/** Null when the process has ended. */
export function processInfo(pid: number): ProcessInfo | null {
  return Number.isInteger(pid) && pid > 0 ? platform.processInfo(pid) : null;
}

export const isRunning = ({ pid, started }: ProcessId): boolean => processInfo(pid)?.started === started;

let self: ProcessId | undefined;

export function thisProcess(): ProcessId {
  self ??= { pid: process.pid, started: processInfo(process.pid)?.started ?? '' };
  return self;
}

/** The processes that this one was started by, the parent first. */
export function* ancestorProcesses(): Generator<ProcessId> {
  for (let info = processInfo(process.ppid); info; info = processInfo(info.parent)) yield info;
}

/** Names the set of processes whose ids mean something here. A container that shares our files has another. */
export const processSpace = (): string => platform.processSpace();

/** Enough to recognise a program. Use the words to start it again only if `HAS_EXACT_COMMAND_LINES` is true. */
export const commandLine = (pid: number): string[] => platform.commandLine(pid);

/** When false, an argument that held a space comes back from `commandLine` in pieces. */
export const HAS_EXACT_COMMAND_LINES = platform.hasExactCommandLines;

/** The environment that a process started with, where the system tells. It holds secrets: never store it. */
export const startEnvironment = (pid: number): Environment | null => platform.startEnvironment(pid);

/** The device number of a process's terminal, to compare with a `stat` of that device. */
export const terminalDevice = (pid: number): number | null => platform.terminalDevice(pid);

/** The descriptor in an argument that a shell has put in the place of `<(…)`. */
export function descriptorNamedBy(argument: string): number | null {
  const [, number] = /(?:^|=)\/(?:dev|proc\/self)\/fd\/(\d{1,3})$/.exec(argument) ?? [];
  return number === undefined ? null : Number(number);
}

export function isShell(words: readonly string[]): boolean {
  return /^-?(sh|ash|bash|dash|zsh|ksh|mksh|fish|tcsh|csh|nu)$/.test(basename(words[0] ?? ''));
}

/** A shell that reads commands from its terminal: it was given neither a script nor `-c`. */
export function isInteractiveShell(words: readonly string[]): boolean {
  const takesFile = (word: string | undefined) => word === '--rcfile' || word === '--init-file';
  const isPlainOption = (word: string, index: number) =>
    takesFile(words[index]) || (word.startsWith('-') && !/^(-[a-z]*c[a-z]*|--command.*)$/.test(word));
  return isShell(words) && words.slice(1).every(isPlainOption);
}

/** Signals a process, but only while its id still names the same one. */
export function signalProcess(id: ProcessId, signal: NodeJS.Signals): void {
  try {
    if (isRunning(id)) process.kill(id.pid, signal);
  } catch (error) {
    if (errorCode(error) !== 'ESRCH') throw error;
  }
}
