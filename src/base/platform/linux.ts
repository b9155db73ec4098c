// Linux tells all about a process in /proc, and its file events come from inotify.

import fs from 'node:fs';
import type { Environment } from '../host.ts';
import type { Platform, ProcessInfo } from './interface.ts';
import { openFilesInProc, processIds, unlessHidden } from './open-files.ts';

const USUAL_QUEUE_LENGTH = 16_384;

function readProc(path: string): string | null {
  try {
    return fs.readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return null;
  }
}

/** The fields after the command's name, which is in brackets and may itself hold spaces and brackets. */
function statFields(pid: number): string[] | null {
  const stat = readProc(`${pid}/stat`);
  return stat ? stat.slice(stat.lastIndexOf(')') + 2).split(' ') : null;
}

let bootId: string | undefined;
let space: string | undefined;

function processInfo(pid: number): ProcessInfo | null {
  const fields = statFields(pid);
  if (!fields || fields[0] === 'Z' || fields[0] === 'X') return null;
  bootId ??= readProc('sys/kernel/random/boot_id')?.slice(0, 8) ?? '';
  const started = `${bootId}x${fields[19]}`;
  const [state, parent, group, , , foreground] = fields;
  const isStopped = state === 'T';
  return { pid, started, parent: Number(parent), group: Number(group), foreground: Number(foreground), isStopped };
}

function processSpace(): string {
  try {
    space ??= fs.readlinkSync('/proc/self/ns/pid').replace(/\D/g, '');
    return space;
  } catch {
    return '0';
  }
}

function commandLine(pid: number): string[] {
  const words = readProc(`${pid}/cmdline`)?.split('\0').slice(0, -1) ?? [];
  // A program that sets its title leaves the rest of its arguments as empty words.
  return words.length > 2 && words.slice(1).every((word) => word === '') ? words.slice(0, 1) : words;
}

function startEnvironment(pid: number): Environment | null {
  const pairs = readProc(`${pid}/environ`)?.split('\0');
  if (!pairs) return null;
  const split = (pair: string) => [pair.slice(0, pair.indexOf('=')), pair.slice(pair.indexOf('=') + 1)];
  return Object.fromEntries(pairs.filter((pair) => pair.indexOf('=') > 0).map(split));
}

/** The user's limit, less what all their processes hold. A user namespace may have a lower limit of its own. */
function watchesLeft(): number {
  const limits = ['fs/inotify/max_user_watches', 'user/max_inotify_watches'].map((name) => readProc(`sys/${name}`));
  let left = Math.min(...limits.map((limit) => Number(limit ?? Infinity)));
  for (const pid of processIds()) {
    try {
      if (fs.statSync(`/proc/${pid}`).uid !== process.getuid?.()) continue;
      for (const fd of fs.readdirSync(`/proc/${pid}/fd`)) {
        if (unlessHidden(() => fs.readlinkSync(`/proc/${pid}/fd/${fd}`)) !== 'anon_inode:inotify') continue;
        left -= readProc(`${pid}/fdinfo/${fd}`)?.match(/^inotify /gm)?.length ?? 0;
      }
    } catch {
      // It has just ended.
    }
  }
  return left;
}

function isMountPoint(folder: string): boolean {
  const escaped = folder.replace(/[ \t\n\\]/g, (sign) => `\\${sign.charCodeAt(0).toString(8).padStart(3, '0')}`);
  const mounts = readProc('self/mountinfo')?.split('\n') ?? [];
  return mounts.some((line) => line.split(' ')[4] === escaped);
}

export const linux: Platform = {
  isMountPoint,
  processInfo,
  asksByProgram: false,
  processSpace,
  commandLine,
  hasExactCommandLines: true,
  startEnvironment,
  terminalDevice: (pid) => Number(statFields(pid)?.[4]) || null,
  openFiles: openFilesInProc,
  fileEvents: {
    kind: 'ordered',
    queueLength: () => Number(readProc('sys/fs/inotify/max_queued_events')) || USUAL_QUEUE_LENGTH,
    watchesLeft,
  },
  flushCovers: 'file',
};
