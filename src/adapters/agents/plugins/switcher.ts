// A rewind's end of the channel to a plugin.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { SECOND } from '../../../base/durations.ts';
import { Refusal } from '../../../base/errors.ts';
import { dataFolder, type Host } from '../../../base/host.ts';
import { isRunning, type ProcessId } from '../../../base/processes.ts';
import { readState, writeState } from '../../../base/saved-state.ts';
import { headline, printableLines } from '../../../base/text.ts';
import { waitFor } from '../../../base/waiting.ts';
import type { Switcher } from '../controller.ts';
import { ANSWER, answerFileOf, channelFolder, type Order, prefixOf, presenceFile } from './channel.ts';

/** The plugin runs a hook or two before it answers, and each may take ten seconds. */
const PATIENCE = 30 * SECOND;

/** Throws a `Refusal` that says why, unless the order has been carried out. */
async function give(host: Host, process: ProcessId, order: Order): Promise<void> {
  const file = join(channelFolder(dataFolder(host)), `${prefixOf(process)}${randomUUID()}.order`);
  const answerFile = answerFileOf(file);
  try {
    writeState(file, order);
    await waitFor(() => fs.existsSync(answerFile) || !isRunning(process), PATIENCE, 25);
    const answer = readState(answerFile, ANSWER);
    if (!answer) throw new Refusal('agent-failed', 'its plugin did not answer');
    if (answer.failure !== null) throw new Refusal('agent-failed', headline(answer.failure, 200));
  } finally {
    for (const each of [file, answerFile]) fs.rmSync(each, { force: true });
  }
}

export const pluginSwitcher: Switcher = {
  isListening: (host, process) => fs.existsSync(presenceFile(dataFolder(host), process)),
  interrupt: (host, process) => give(host, process, { kind: 'interrupt', session: process.session }),
  open: (host, process, { session, isNew, prompt }, transcript) =>
    give(host, process, { kind: 'open', session, transcript, isNew, prompt: prompt && printableLines(prompt) }),
};
