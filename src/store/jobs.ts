// The background processes that work on a place. Each has a mark in the store itself, because a logout wipes the runtime
// folder. Whoever launches one leaves the mark, so that there is no moment at which the job cannot be seen.

import fs from 'node:fs';
import { join } from 'node:path';
import { SECOND } from '../base/durations.ts';
import { errorCode } from '../base/errors.ts';
import { listFolder } from '../base/files.ts';
import type { Host } from '../base/host.ts';
import { type ProcessInfo, processInfo, thisProcess } from '../base/processes.ts';
import { startInBackground } from '../base/programs.ts';
import { linkedPlace, storeFolder } from './places.ts';

export type JobKind = 'record' | 'watch' | 'snapshot' | 'commits' | 'history' | 'gc' | 'migrate';

export interface Job {
  /** The same from its launch to its end. */
  readonly id: string;
  readonly kind: string;
  /** Null while it is starting. */
  readonly process: ProcessInfo | null;
}

/** A job that has not taken up its mark within this time is taken to have failed to start. */
const START_LIMIT = 10 * SECOND;

/** In milliseconds. Unlike the clock, it is the same for every process whatever the time is set to. */
const uptime = (): number => Math.round(process.getBuiltinModule('node:os').uptime() * SECOND);

const jobsFolder = (host: Host, project: string): string =>
  join(linkedPlace(host, project)?.folder ?? storeFolder(host, project), 'local/jobs');

export const isRecorder = ({ kind }: Pick<Job, 'kind'>): boolean => kind === 'record' || kind === 'watch';

/**
 * Ignores a failure of the file system, since a job can work without its mark. In particular, the folder of a store
 * that has just been forgotten must not be made again for one.
 */
function tryTo(change: () => void): void {
  try {
    change();
  } catch (error) {
    if (!errorCode(error)) throw error;
  }
}

/** Returns the job's id. */
export function markJob(host: Host, project: string, kind: JobKind): string {
  const id = `${kind}-${uptime()}_${Math.random().toString(36).slice(2)}`;
  const folder = jobsFolder(host, project);
  for (const path of [join(folder, '..'), folder]) tryTo(() => fs.mkdirSync(path, 0o700));
  tryTo(() => fs.writeFileSync(join(folder, id), '', { mode: 0o600 }));
  return id;
}

/** This keeps the heap small, and has V8 tidy it soon after the last call instead of waking minutes later. */
const RECORDER_FLAGS = ['--optimize-for-size'];

export function launchJob(host: Host, project: string, kind: JobKind): void {
  startInBackground(host, [kind, project, markJob(host, project, kind)], isRecorder({ kind }) ? RECORDER_FLAGS : []);
}

/** Makes a mark this process's own. It outlasts the process, which takes a moment to end after its last act. */
export function takeUpJob(host: Host, project: string, id: string): void {
  const { pid, started } = thisProcess();
  const folder = jobsFolder(host, project);
  const own = join(folder, `${id}-${pid}-${started}`);
  tryTo(() => fs.renameSync(join(folder, id), own));
  runningJobs(host, project);
}

/** The jobs that are running or starting. It also removes the marks of those that have died. */
export const runningJobs = (host: Host, project: string): Job[] => jobsMarkedIn(jobsFolder(host, project));

export function jobsMarkedIn(folder: string): Job[] {
  return listFolder(folder).flatMap((name): Job[] => {
    const [kind = '', serial = '', pid, started] = name.split('-');
    const id = `${kind}-${serial}`;
    const found = processInfo(Number(pid));
    if (found && found.started === started) return [{ id, kind, process: found }];
    const isStarting = pid === undefined && Math.abs(uptime() - Number.parseInt(serial, 10)) < START_LIMIT;
    if (isStarting) return [{ id, kind, process: null }];
    tryTo(() => fs.unlinkSync(join(folder, name)));
    return [];
  });
}
