// Starting and stopping a project's recorder.
import fs from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../base/errors.ts';
import { makePrivateFolder } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import { isRunning, type ProcessId, signalProcess } from '../../base/processes.ts';
import { startInBackground } from '../../base/programs.ts';
import { waitFor } from '../../base/waiting.ts';
import { takeLock } from '../../store/lock.ts';
import { endpointOf, type RecorderState, readyRecorder, recorderAt, runningRecorder } from './recorder-endpoint.ts';

/** This keeps the heap small, and has V8 tidy it soon after the last call instead of waking minutes later. */
const NODE_FLAGS = ['--optimize-for-size'];

export function launchRecorder(host: Host, project: string, watching: boolean): void {
  startInBackground(host, [watching ? 'watch' : 'record', project], NODE_FLAGS);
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
  // One that a hook had just launched was first.
  await stopRecorder(host, project);
  return startRecorder(host, project, watching);
}

/** Killing it loses nothing: the store is made to survive that at any moment. */
export async function killRecorder(recorder: ProcessId): Promise<void> {
  signalProcess(recorder, 'SIGKILL');
  await waitFor(() => !isRunning(recorder), 1000, 2);
}

/** Returns the recorder that was running, if one was. */
export async function stopRecorder(host: Host, project: string): Promise<RecorderState | null> {
  const recorder = runningRecorder(host, project);
  if (recorder) await withoutRecorder(host, project, () => {});
  return recorder;
}

/** Stops the recorder, and any that was about to take its place. None can start until `work` is done. */
export async function withoutRecorder(host: Host, project: string, work: () => unknown): Promise<void> {
  const endpoint = endpointOf(host, project);
  makePrivateFolder(endpoint);
  for (let attempt = 1; ; attempt++) {
    const recorder = recorderAt(endpoint);
    if (recorder) signalProcess(recorder, 'SIGTERM');
    if (recorder && !(await waitFor(() => !isRunning(recorder), 3000))) await killRecorder(recorder);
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
