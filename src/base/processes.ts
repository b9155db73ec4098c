// What the system knows of other processes: from /proc on Linux, and from `ps` elsewhere.
import fs from 'node:fs';
import { basename } from 'node:path';
import { errorCode } from './errors.ts';
import type { Environment } from './host.ts';
import { runProgram } from './programs.ts';

/** A process id alone can be reused. With its start time it names one process for good. */
export interface ProcessId {
  readonly pid: number;
  readonly started: string;
}

export interface ProcessInfo extends ProcessId {
  readonly parent: number;
  readonly group: number;
  /** The process group in the foreground of its terminal; 0 or less without one. */
  readonly foreground: number;
}

const HAS_PROC = process.platform === 'linux';
const TOOL_OPTIONS = { env: { PATH: '/usr/bin:/bin:/usr/sbin:/sbin', LC_ALL: 'C', TZ: 'UTC' }, timeout: 2000 };

function readProc(path: string): string | null {
  try {
    return fs.readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return null;
  }
}

let bootId: string | undefined;

function infoFromProc(pid: number): ProcessInfo | null {
  const stat = readProc(`${pid}/stat`);
  if (!stat) return null;
  // The command's name comes first, in brackets, and may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (fields[0] === 'Z' || fields[0] === 'X') return null;
  bootId ??= readProc('sys/kernel/random/boot_id')?.slice(0, 8) ?? '';
  const started = `${bootId}x${fields[19]}`;
  return { pid, started, parent: Number(fields[1]), group: Number(fields[2]), foreground: Number(fields[5]) };
}

function ps(pid: number, columns: string): string {
  return runProgram('ps', ['-ww', '-o', columns, '-p', String(pid)], TOOL_OPTIONS)
    .stdout.toString()
    .trim();
}

export function infoFromPs(pid: number): ProcessInfo | null {
  const [state, parent, group, foreground, ...date] = ps(pid, 'stat=,ppid=,pgid=,tpgid=,lstart=').split(/\s+/);
  if (!state || state.startsWith('Z')) return null;
  const started = date.join('').replaceAll(':', '');
  return { pid, started, parent: Number(parent), group: Number(group), foreground: Number(foreground) };
}

/** Null when the process has ended. */
export function processInfo(pid: number): ProcessInfo | null {
  if (!Number.isInteger(pid) || pid <= 0) return null;
  return HAS_PROC ? infoFromProc(pid) : infoFromPs(pid);
}

export const isRunning = ({ pid, started }: ProcessId): boolean => processInfo(pid)?.started === started;

let self: ProcessId | undefined;
let space: string | undefined;

export function thisProcess(): ProcessId {
  self ??= { pid: process.pid, started: processInfo(process.pid)?.started ?? '' };
  return self;
}

/** Names the set of processes whose ids mean something here. A container that shares our files has another. */
export function processSpace(): string {
  try {
    space ??= HAS_PROC ? fs.readlinkSync('/proc/self/ns/pid').replace(/\D/g, '') : '0';
    return space;
  } catch {
    return '0';
  }
}

/** Without /proc the words are split at spaces, so an argument that held one comes back in pieces. */
export function commandLine(pid: number): string[] {
  if (!HAS_PROC) return ps(pid, 'args=').split(' ').filter(Boolean);
  // A program that sets its title leaves the rest of its arguments as empty words.
  const words = readProc(`${pid}/cmdline`)?.split('\0').slice(0, -1) ?? [];
  return words.length > 2 && words.slice(1).every((word) => word === '') ? words.slice(0, 1) : words;
}

export const HAS_EXACT_COMMAND_LINES = HAS_PROC;

/** The environment that a process started with, where the system tells. It holds secrets: never store it. */
export function startEnvironment(pid: number): Environment | null {
  const pairs = HAS_PROC ? readProc(`${pid}/environ`)?.split('\0') : null;
  if (!pairs) return null;
  const split = (pair: string) => [pair.slice(0, pair.indexOf('=')), pair.slice(pair.indexOf('=') + 1)];
  return Object.fromEntries(pairs.filter((pair) => pair.indexOf('=') > 0).map(split));
}

export const terminalPath = (pid: number): string => `/dev/${ps(pid, 'tty=')}`;

export function childrenOf(pid: number): number[] {
  return runProgram('pgrep', ['-P', String(pid)], TOOL_OPTIONS)
    .stdout.toString()
    .split('\n')
    .filter(Boolean)
    .map(Number);
}

/** The device number of a process's terminal, to compare with a `stat` of that device. */
export function terminalDevice(pid: number): number | null {
  if (!HAS_PROC) return fs.statSync(terminalPath(pid), { throwIfNoEntry: false })?.rdev || null;
  const stat = readProc(`${pid}/stat`);
  return (stat && Number(stat.slice(stat.lastIndexOf(')') + 2).split(' ')[4])) || null;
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
