// Starting and stopping a project's recorder.
import fs from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../system/errors.ts';
import type { Host } from '../system/host.ts';
import { isRunning, type ProcessId, signalProcess } from '../system/processes.ts';
import { startInBackground } from '../system/programs.ts';
import { waitFor } from '../system/waiting.ts';
import { endpointOf, type RecorderState, runningRecorder } from './endpoint.ts';

/** A small young generation keeps the process small; it makes little garbage. */
const NODE_FLAGS = ['--max-semi-space-size=2'];

export function launchRecorder(host: Host, project: string, watching: boolean): void {
  startInBackground(host, [watching ? 'watch' : 'record', project], NODE_FLAGS);
}

export async function startRecorder(host: Host, project: string, watching: boolean): Promise<RecorderState> {
  launchRecorder(host, project, watching);
  const isReady = () => fs.existsSync(join(endpointOf(host, project), 'ready')) && runningRecorder(host, project);
  const state = await waitFor(isReady, 20_000);
  if (!state) throw new Refusal('The recorder did not start.', 'Run `rewind-tui start --foreground` to see why.');
  return state;
}

/** Killing it loses nothing: the store is made to survive that at any moment. */
export async function killRecorder(recorder: ProcessId): Promise<void> {
  signalProcess(recorder, 'SIGKILL');
  await waitFor(() => !isRunning(recorder), 1000, 2);
}

/** Returns the recorder that was running, if one was. */
export async function stopRecorder(host: Host, project: string): Promise<RecorderState | null> {
  const recorder = runningRecorder(host, project);
  if (!recorder) return null;
  signalProcess(recorder, 'SIGTERM');
  if (!(await waitFor(() => !isRunning(recorder), 3000))) await killRecorder(recorder);
  for (const name of ['ready', 'state.json']) fs.rmSync(join(endpointOf(host, project), name), { force: true });
  return recorder;
}
