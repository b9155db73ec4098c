// A recorder that crashes or is killed cannot say so. Each one leaves a mark when it starts, and one that ends in good
// order clears them all. So the marks of processes that have ended count the failures in a row.

import fs from 'node:fs';
import { join } from 'node:path';
import { DAY } from '../../base/durations.ts';
import { listFolder } from '../../base/files.ts';
import { isRunning, thisProcess } from '../../base/processes.ts';

const PREFIX = 'started-';

const marksAt = (endpoint: string): string[] => listFolder(endpoint).filter((name) => name.startsWith(PREFIX));

export function markStart(endpoint: string): void {
  const { pid, started } = thisProcess();
  fs.writeFileSync(join(endpoint, `${PREFIX}${pid}-${started}`), '');
}

export function clearMarks(endpoint: string): void {
  for (const name of marksAt(endpoint)) fs.rmSync(join(endpoint, name), { force: true });
}

export function recentCrashes(endpoint: string, now: number): number {
  return marksAt(endpoint).filter((name) => {
    const [, pid, started = ''] = name.split('-');
    const marked = fs.statSync(join(endpoint, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    return now - marked < DAY && !isRunning({ pid: Number(pid), started });
  }).length;
}
