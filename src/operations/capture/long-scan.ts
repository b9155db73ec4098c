// A snapshot that takes longer than a hook may. It goes on in the background, and hooks meanwhile do not wait for it.

import fs from 'node:fs';
import * as z from 'zod/mini';
import type { Progress } from '../../adapters/workspace/reading-pace.ts';
import { isRunning, thisProcess } from '../../base/processes.ts';
import { NUMBER, readState, TEXT, writeState } from '../../base/saved-state.ts';
import type { Store } from '../../store/store.ts';

const LONG_SCAN = z.lazy(() => z.object({ pid: NUMBER, started: TEXT, done: NUMBER, total: NUMBER }));

const longScanFile = (store: Store): string => store.localPath('scanning.json');

export function runningLongScan(store: Store): Progress | null {
  const scan = readState(longScanFile(store), LONG_SCAN);
  return scan && isRunning(scan) ? scan : null;
}

const REPORT_EVERY = 250;

/** Runs `work`, and from `after` milliseconds on shows its progress to hooks and browsers. */
export async function asLongScan<T>(
  store: Store,
  after: number,
  work: (report: (progress: Progress) => void) => Promise<T>,
): Promise<T> {
  let due = performance.now() + after;
  let announced = false;
  const report = (progress: Progress): void => {
    if (performance.now() < due) return;
    due = performance.now() + REPORT_EVERY;
    announced = true;
    writeState(longScanFile(store), { ...thisProcess(), ...progress });
  };
  try {
    report({ done: 0, total: 0 });
    return await work(report);
  } finally {
    if (announced) fs.rmSync(longScanFile(store), { force: true });
  }
}
