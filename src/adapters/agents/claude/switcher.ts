// A rewind's end of the channel to the mod. It is in `mod/` of our data folder, which is the user's alone:
//
//   PID.json          which protocol the mod speaks, and the permission mode, which no hook tells of as it changes
//   PID.bell          a FIFO that `hooks/mod.sh` reads for the mod. A rewind writes the NAME of an order to it
//   NAME.order        the mod removes it, and carries it out
//   NAME.answer       the rewind reads it, and removes it

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { SECOND } from '../../../base/durations.ts';
import { Refusal } from '../../../base/errors.ts';
import { sendLine } from '../../../base/files.ts';
import { dataFolder, type Host } from '../../../base/host.ts';
import { isRunning, type ProcessId, processInfo } from '../../../base/processes.ts';
import { NUMBER, readState, TEXT, writeState } from '../../../base/saved-state.ts';
import { headline, printableLines } from '../../../base/text.ts';
import { waitFor } from '../../../base/waiting.ts';
import type { Switcher } from '../controller.ts';
import { isRegularFile } from '../jsonl/session-files.ts';
import { hasLeftWorktree, workingFolder } from './locations.ts';
import { type ModOrder, PROTOCOL } from './mod/protocol.ts';

const PRESENCE = z.lazy(() => z.object({ protocol: NUMBER, mode: z.optional(TEXT) }));
const ANSWER = z.lazy(() => z.object({ failure: z.nullable(TEXT), draft: TEXT }));

/** How long the mod may take to pick an order up, and to answer. Opening a session runs two hooks of ten seconds each. */
const PATIENCE = { toTake: 3 * SECOND, toAnswer: 30 * SECOND };

const fileIn = (host: Host, name: string): string => join(dataFolder(host), 'mod', name);
const presenceOf = (host: Host, { pid }: ProcessId) => readState(fileIn(host, `${pid}.json`), PRESENCE);
const ring = (host: Host, { pid }: ProcessId, name: string): boolean => sendLine(fileIn(host, `${pid}.bell`), name);

/** Resolves to the user's draft. It throws a `Refusal` that says why, if the order was not carried out. */
async function giveOrder(host: Host, process: ProcessId, order: ModOrder, onTaken?: () => void): Promise<string> {
  const name = randomUUID();
  const [orderFile, answerFile] = [fileIn(host, `${name}.order`), fileIn(host, `${name}.answer`)];
  try {
    writeState(orderFile, order);
    const isTaken = ring(host, process, name) && (await waitFor(() => !fs.existsSync(orderFile), PATIENCE.toTake, 2));
    if (isTaken) {
      onTaken?.();
      await waitFor(() => readState(answerFile, ANSWER) ?? !isRunning(process), PATIENCE.toAnswer, 3);
    }
    const answer = readState(answerFile, ANSWER);
    if (!answer) throw new Refusal('agent-failed', 'its mod did not answer');
    if (answer.failure !== null) throw new Refusal('agent-failed', headline(answer.failure, 200));
    return answer.draft;
  } finally {
    for (const file of [orderFile, answerFile]) fs.rmSync(file, { force: true });
  }
}

function isListening(host: Host, process: ProcessId): boolean {
  const hasReader = () => sendLine(fileIn(host, `${process.pid}.bell`), null);
  return presenceOf(host, process)?.protocol === PROTOCOL && hasReader() && !processInfo(process.pid)?.isStopped;
}

export const switcher: Switcher = {
  isOptional: true,
  isListening,
  modeOf: (host, process) => presenceOf(host, process)?.mode,
  // Its shell goes to the folder that the session is filed under. In a session that has left a worktree, it stays.
  folderAfterMove({ from, to, shell }, project) {
    const filed = (isRegularFile(from.transcript) ? workingFolder(from.transcript, project) : undefined) ?? project;
    return shell !== undefined && shell !== filed && hasLeftWorktree(to.transcript) ? shell : filed;
  },
  waitsForTypedCommand: true,
  draftOf: (host, process) => giveOrder(host, process, { kind: 'look' }),
  async interrupt(host, process, ends) {
    const all = (process.background ?? []).flatMap(({ id }) => id ?? []);
    const keeps = all.filter((id) => !ends.includes(id));
    await giveOrder(host, process, { kind: 'interrupt', session: process.session, ends, keeps });
  },
  async open(host, process, to) {
    const isThere = to.session === process.session && !to.isRewritten;
    const session = to.isNew ? null : to.session;
    const prompt = printableLines(to.prompt ?? '');
    const { earlierPrompt, endTypedCommand } = to;
    const order: ModOrder = { kind: 'open', session: isThere ? undefined : session, prompt, earlierPrompt };
    await giveOrder(host, process, order, endTypedCommand);
  },
};
