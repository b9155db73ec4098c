// Lets a command get a snapshot from the recorder. The recorder watches the files and knows which have changed, so it
// can answer without a scan, however large the project. Any write to the project or the journal is still done by the
// command itself.

import fs from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Config } from '../../base/config/settings.ts';
import { errorCode } from '../../base/errors.ts';
import { sendLine } from '../../base/files.ts';
import { platform } from '../../base/platform/index.ts';
import { NUMBER, readState, TEXT } from '../../base/saved-state.ts';
import { sleepNow } from '../../base/waiting.ts';
import { OBJECT_ID } from '../../store/ids.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Context } from '../core/context.ts';
import { buildOf, endpointOf, lastPulse, readyRecorder } from './endpoint.ts';

export const QUESTION = z.lazy(() =>
  z.object({
    /**
     * How far the recorder may rely on file events. A write through `mmap` raises none, so only a scan finds it.
     * `reading` needs a scan since the last turn ended, `operation` also one since the agent's last command, and `scan`
     * a new one.
     */
    rigour: z.enum(['reading', 'operation', 'scan']),
    edited: z.array(TEXT),
    settings: TEXT,
  }),
);
export type Question = z.infer<typeof QUESTION>;
export type Rigour = Question['rigour'];

const FOUND = z.lazy(() => z.object({ tree: OBJECT_ID, extra: OBJECT_ID, files: NUMBER, unflushed: z.array(TEXT) }));
const ANSWER = z.lazy(() => z.object({ found: z.optional(FOUND) }));
export type Answer = z.infer<typeof ANSWER>;

/** The recorder gives up a scan that would take longer, because hooks wait behind it. */
export const ANSWER_LIMIT = 1500;
/** A busy recorder touches its pulse file four times a second, so one that is silent for longer than this is stuck. */
const LONGEST_SILENCE = 500;

/** The settings that decide what a snapshot holds. The two processes may have read different files. */
export const scanSettings = (config: Config): string =>
  JSON.stringify(Object.entries(config).filter(([key]) => /^(limits|private)\./.test(key)));

function awaitAnswer(endpoint: string, file: string): Answer | null {
  const asked = performance.now();
  let [pulse, heard] = [lastPulse(endpoint), asked];
  while (!fs.existsSync(file)) {
    const [latest, now] = [lastPulse(endpoint), performance.now()];
    if (latest !== pulse) [pulse, heard] = [latest, now];
    if (now - heard > LONGEST_SILENCE || now - asked > 2 * ANSWER_LIMIT) return null;
    sleepNow(0.3);
  }
  return readState(file, ANSWER);
}

function exchange(endpoint: string, question: Question): Answer | null {
  const id = `${process.pid}.${Math.random().toString(36).slice(2)}`;
  const base = join(endpoint, id);
  try {
    fs.writeFileSync(`${base}.question`, JSON.stringify(question), { mode: 0o600 });
    return sendLine(join(endpoint, 'calls'), `?${id}`) ? awaitAnswer(endpoint, `${base}.snapshot`) : null;
  } catch (error) {
    if (!errorCode(error)) throw error;
    return null;
  } finally {
    for (const part of ['question', 'snapshot']) fs.rmSync(`${base}.${part}`, { force: true });
  }
}

/**
 * Null when there is no recorder, or it does not answer. The objects that it has stored for the snapshot may not be on
 * the disk yet, so they are added to this process's next flush.
 */
export function askRecorder(
  { host, store, config }: Context,
  rigour: Rigour,
  edited: readonly string[] = [],
): { readonly snapshot: Snapshot; readonly files: number } | null {
  if (platform.fileEvents.kind !== 'ordered') return null;
  const endpoint = endpointOf(host, store.project);
  const recorder = readyRecorder(endpoint);
  if (recorder?.packageRoot !== host.packageRoot || recorder.build !== buildOf(host)) return null;
  const found = exchange(endpoint, { rigour, edited: [...edited], settings: scanSettings(config) })?.found;
  if (!found) return null;
  store.objects.relyOn(found.unflushed);
  return { snapshot: { tree: found.tree, extra: found.extra }, files: found.files };
}
