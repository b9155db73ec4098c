// Starting and stopping a project's recorder.
import fs from 'node:fs';
import { join } from 'node:path';
import { MINUTE } from '../../base/durations.ts';
import { Refusal } from '../../base/errors.ts';
import { makePrivateFolder } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import { isRunning, type ProcessId, signalProcess } from '../../base/processes.ts';
import { waitFor } from '../../base/waiting.ts';
import { isRecorder, launchJob, runningJobs } from '../../store/jobs.ts';
import { takeLock } from '../../store/lock.ts';
import { endpointOf, type RecorderState, readyRecorder, runningRecorder } from './endpoint.ts';

export function launchRecorder(host: Host, project: string, watching: boolean): void {
  launchJob(host, project, watching ? 'watch' : 'record');
}

export async function startRecorder(host: Host, project: string, watching: boolean): Promise<RecorderState> {
  launchRecorder(host, project, watching);
  const state = await waitFor(() => readyRecorder(endpointOf(host, project)), 20_000);
  if (!state)
    throw new Refusal(
      'program-failed',
      'The recorder did not start.',
      'Run `rewind-tui start --foreground` to see why.',
    );
  if (state.watching || !watching) return state;
  // A hook launched another recorder just before ours, and that one does not watch. Replace it.
  await stopRecorder(host, project);
  return startRecorder(host, project, watching);
}

/** No checkpoint is lost, because the store is made to survive a kill at any moment. */
export async function killRecorder(recorder: ProcessId): Promise<void> {
  signalProcess(recorder, 'SIGKILL');
  await waitFor(() => !isRunning(recorder), 1000, 2);
}

/**
 * A paused job may hold a lock for ever. That includes a paused recorder that hooks cannot reach, and so never time out
 * on.
 */
export async function killPausedJobs(host: Host, project: string): Promise<void> {
  for (const { process } of runningJobs(host, project)) if (process?.isStopped) await killRecorder(process);
}

/**
 * The project's recorders, also those whose runtime folder is another or has been wiped. It waits for any that is
 * starting.
 */
async function recordersOf(host: Host, project: string): Promise<ProcessId[]> {
  const marked = () => runningJobs(host, project).filter(isRecorder);
  await waitFor(() => marked().every(({ process }) => process), 3000);
  const atEndpoint = runningRecorder(host, project);
  return [atEndpoint, ...marked().map(({ process }) => process)].flatMap((process) => process ?? []);
}

async function endRecorder(recorder: ProcessId): Promise<void> {
  signalProcess(recorder, 'SIGTERM');
  if (!(await waitFor(() => !isRunning(recorder), 3000))) await killRecorder(recorder);
}

/** Returns the recorder that was running, if one was. */
export async function stopRecorder(host: Host, project: string): Promise<ProcessId | null> {
  const [recorder] = await recordersOf(host, project);
  if (recorder) await withoutRecorder(host, project, () => {});
  return recorder ?? null;
}

/** Waits for the background jobs that have been launched so far. */
export async function awaitJobs(host: Host, project: string): Promise<void> {
  await killPausedJobs(host, project);
  const launched = new Set(runningJobs(host, project).flatMap((job) => (isRecorder(job) ? [] : job.id)));
  const left = () => runningJobs(host, project).filter(({ id }) => launched.has(id));
  await waitFor(() => left().length === 0, 2 * MINUTE, 20);
  const [job] = left();
  if (job)
    throw new Refusal(
      'in-use',
      `The recorder has stopped, but the ${job.kind} job (process ${job.process?.pid}) still writes to the store.`,
      'Run `rewind-tui stop` again to go on waiting.',
    );
}

/** Stops the recorder, and any that was about to take its place. None can start until `work` is done. */
export async function withoutRecorder(host: Host, project: string, work: () => unknown): Promise<void> {
  const endpoint = endpointOf(host, project);
  makePrivateFolder(endpoint);
  for (let attempt = 1; ; attempt++) {
    await Promise.all((await recordersOf(host, project)).map(endRecorder));
    const release = await takeLock(join(endpoint, 'lock'), 100).catch((error) =>
      attempt < 50 ? null : Promise.reject(error),
    );
    if (!release) continue;
    try {
      for (const name of ['ready', 'state.json']) fs.rmSync(join(endpoint, name), { force: true });
      return void (await work());
    } finally {
      release();
    }
  }
}
