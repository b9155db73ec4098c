// macOS has no /proc, so each question about a process starts `ps`. Its file events come from FSEvents.

import fs from 'node:fs';
import { dirname } from 'node:path';
import type { Platform, ProcessInfo } from './interface.ts';
import { openFilesByLsof } from './open-files.ts';
import { hasEnded, ps, terminalPath } from './ps.ts';

function processInfo(pid: number): ProcessInfo | null {
  if (hasEnded(pid)) return null;
  const [state, parent, group, foreground, ...date] = ps(pid, 'stat=,ppid=,pgid=,tpgid=,lstart=').split(/\s+/);
  if (!state || state.startsWith('Z')) return null;
  const started = date.join('').replaceAll(':', '');
  const isStopped = state.startsWith('T');
  return { pid, started, parent: Number(parent), group: Number(group), foreground: Number(foreground), isStopped };
}

export const macos: Platform = {
  isMountPoint: (folder) => fs.statSync(folder).dev !== fs.statSync(dirname(folder)).dev,
  processInfo,
  asksByProgram: true,
  processSpace: () => '0',
  // `ps` joins the arguments with spaces. The exact ones are in the KERN_PROCARGS2 sysctl, which Node does not offer.
  commandLine: (pid) => ps(pid, 'args=').split(' ').filter(Boolean),
  hasExactCommandLines: false,
  startEnvironment: () => null,
  terminalDevice: (pid) => fs.statSync(terminalPath(pid), { throwIfNoEntry: false })?.rdev || null,
  openFiles: openFilesByLsof,
  fileEvents: { kind: 'lossy' },
  // libuv makes every fsync an F_FULLFSYNC.
  flushCovers: 'drive',
};
