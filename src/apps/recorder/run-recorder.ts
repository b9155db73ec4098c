// Makes this process a project's one recorder, for as long as that runs.

import fs from 'node:fs';
import { join } from 'node:path';
import { MINUTE } from '../../base/durations.ts';
import { listFolder, makePrivateFolder } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import {
  type Context,
  clearMarks,
  endpointOf,
  markJob,
  markStart,
  openContext,
  readyRecorder,
  takeLock,
  takeUpJob,
  touchPulse,
} from '../../operations/index.ts';
import { Recorder } from './recorder.ts';

/** Removes the files that killed hooks and recorders have left. */
function sweepCalls(endpoint: string): void {
  const now = touchPulse(endpoint);
  for (const name of listFolder(endpoint).filter((entry) => /^\d+\.|^marker-/.test(entry))) {
    const modified = fs.lstatSync(join(endpoint, name), { throwIfNoEntry: false })?.mtimeMs ?? now;
    if (Math.abs(now - modified) > MINUTE) fs.rmSync(join(endpoint, name), { force: true });
  }
}

/**
 * Takes the lock that only one recorder can hold. The old one may need seconds to leave on a busy machine, so this
 * waits. It gives up once another recorder is ready, or it would take over when that one is stopped, and undo the
 * `stop`.
 */
async function takePlace(endpoint: string): Promise<(() => void) | null> {
  for (let attempt = 0; attempt < 500 && !readyRecorder(endpoint); attempt++) {
    const release = await takeLock(join(endpoint, 'lock'), 20).catch(() => null);
    if (release) return release;
  }
  return null;
}

/** Runs until the recorder has been idle or is told to stop. False if the project has another one. */
export async function runRecorder(project: Context, watching: boolean, onStarted?: () => void): Promise<boolean> {
  const endpoint = endpointOf(project.host, project.store.project);
  makePrivateFolder(endpoint);
  const release = await takePlace(endpoint);
  if (!release) return false;
  try {
    // The store may have been moved or forgotten during the wait.
    if (!project.store.isCurrent()) return false;
    sweepCalls(endpoint);
    markStart(endpoint);
    await new Promise<void>((resolve, reject) => {
      const recorder = new Recorder(project, endpoint, watching, resolve);
      for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => recorder.leave());
      recorder.start().then(onStarted, reject);
    });
    clearMarks(endpoint);
  } finally {
    release();
  }
  return true;
}

/** The same, for the project that the working directory is in. */
export function runRecorderFor(host: Host, watching: boolean, onStarted: () => void): Promise<boolean> {
  const project = openContext(host);
  const root = project.store.project;
  takeUpJob(host, root, markJob(host, root, watching ? 'watch' : 'record'));
  return runRecorder(project, watching, onStarted);
}
