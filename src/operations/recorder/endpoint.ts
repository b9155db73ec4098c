// Where hooks meet a project's recorder: a private folder that holds
//
//   state.json   which process the recorder is
//   ready        its pid and the most bytes of a payload to pass, while it takes calls
//   calls        a FIFO, on which a launcher sends its own pid each time that it adds a `+` to its request
//   PID.payload, PID.request, PID.answer
//                a call: the hook's input, its surroundings, and a FIFO for the answer. The request gains one
//                `+` when the payload is whole and one when the FIFO is open, in either order. The payload is
//                cut to one byte once it has been dealt with, which tells the call's end from a wipe of this folder
//   PID.reply    what the hook is to print. That is rare, so the launcher leaves it to Node
//   ID.question, ID.snapshot
//                a command's request for the state of the files, sent as `?ID` on `calls`, and the answer
//   pulse        touched while the recorder is busy, to tell that from being stuck
//
// `routes.ts` describes how the launcher finds this folder.

import fs from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { fileStamp, readIfFile, withOpen } from '../../base/files.ts';
import { type Host, programPath, runtimeFolder } from '../../base/host.ts';
import { isRunning, type ProcessId, processInfo, processSpace } from '../../base/processes.ts';
import { FLAG, NUMBER, readState, TEXT } from '../../base/saved-state.ts';
import { digest } from '../../store/object-id.ts';
import { storeFolder } from '../../store/places.ts';

export interface RecorderState extends ProcessId {
  readonly watching: boolean;
  readonly packageRoot: string;
  /** Changes when the package is upgraded in place. */
  readonly build?: string;
}

const RECORDER_STATE: z.ZodMiniType<RecorderState> = z.lazy(() =>
  z.object({ pid: NUMBER, started: TEXT, watching: FLAG, packageRoot: TEXT, build: z.optional(TEXT) }),
);

export const buildOf = (host: Host): string => fileStamp(programPath(host, 'worker.js'));

/** A container that shares our files cannot see this one's processes, so it has endpoints of its own. */
export const endpointOf = (host: Host, project: string): string =>
  join(runtimeFolder(host), 'recorders', digest(`${storeFolder(host, project)} ${processSpace()}`));

/** The recorder that was last there, which may have died since. */
export const lastRecorderAt = (endpoint: string): RecorderState | null =>
  readState(join(endpoint, 'state.json'), RECORDER_STATE);

export function recorderAt(endpoint: string): RecorderState | null {
  const state = lastRecorderAt(endpoint);
  return state && isRunning(state) ? state : null;
}

/** The recorder, if it is taking calls. */
export const readyRecorder = (endpoint: string): RecorderState | null =>
  fs.existsSync(join(endpoint, 'ready')) ? recorderAt(endpoint) : null;

/**
 * Removes the `ready` file of a dead recorder. To a launcher's `kill -0`, a killed process looks alive until it is
 * reaped, and some containers never reap it.
 */
export function clearStaleReady(endpoint: string): void {
  const ready = readIfFile(join(endpoint, 'ready'))?.toString();
  if (ready && !processInfo(Number.parseInt(ready, 10))) fs.rmSync(join(endpoint, 'ready'), { force: true });
}

export const runningRecorder = (host: Host, project: string): RecorderState | null =>
  recorderAt(endpointOf(host, project));

/**
 * When the recorder last touched its pulse file. This is the file system's clock, so compare it only with other files'
 * times.
 */
export const lastPulse = (endpoint: string): number =>
  fs.statSync(join(endpoint, 'pulse'), { throwIfNoEntry: false })?.mtimeMs ?? 0;

export function touchPulse(endpoint: string): number {
  withOpen(join(endpoint, 'pulse'), fs.constants.O_WRONLY | fs.constants.O_CREAT, (fd) => fs.writeSync(fd, '.'));
  return lastPulse(endpoint);
}
