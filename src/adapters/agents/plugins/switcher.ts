// A rewind's end of the channel to a plugin.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { SECOND } from '../../../base/durations.ts';
import { Refusal } from '../../../base/errors.ts';
import { listFolder } from '../../../base/files.ts';
import { dataFolder, type Host } from '../../../base/host.ts';
import { isRunning, type ProcessId } from '../../../base/processes.ts';
import { readState, writeState } from '../../../base/saved-state.ts';
import { headline, printableLines } from '../../../base/text.ts';
import { waitFor } from '../../../base/waiting.ts';
import type { Switcher } from '../controller.ts';
import {
  ANSWER,
  answerFileOf,
  channelFolder,
  type Order,
  PRESENCE,
  type Presence,
  prefixOf,
  presenceFile,
} from './channel.ts';

/** The plugin runs a hook or two before it answers, and each may take ten seconds. */
const PATIENCE = 30 * SECOND;

export function listeningPlugins(host: Host): Presence[] {
  const folder = channelFolder(dataFolder(host));
  const names = listFolder(folder).filter((name) => name.endsWith('.json'));
  return names.flatMap((name) => readState(join(folder, name), PRESENCE) ?? []).filter(isRunning);
}

/** Resolves to the session that it made, if any. It throws a `Refusal` that says why, if it was not carried out. */
export async function giveOrder(host: Host, process: ProcessId, order: Order): Promise<string | undefined> {
  const file = join(channelFolder(dataFolder(host)), `${prefixOf(process)}${randomUUID()}.order`);
  const answerFile = answerFileOf(file);
  try {
    writeState(file, order);
    await waitFor(() => fs.existsSync(answerFile) || !isRunning(process), PATIENCE, 25);
    const answer = readState(answerFile, ANSWER);
    if (!answer) throw new Refusal('agent-failed', 'its plugin did not answer');
    if (answer.failure !== null) throw new Refusal('agent-failed', headline(answer.failure, 200));
    return answer.session;
  } finally {
    for (const each of [file, answerFile]) fs.rmSync(each, { force: true });
  }
}

export const pluginSwitcher: Switcher = {
  isListening: (host, process) => fs.existsSync(presenceFile(dataFolder(host), process)),
  async interrupt(host, process) {
    await giveOrder(host, process, { kind: 'interrupt', session: process.session });
  },
  async open(host, process, { session, isNew, prompt }, transcript) {
    await giveOrder(host, process, {
      kind: 'open',
      session,
      transcript,
      isNew,
      prompt: prompt && printableLines(prompt),
    });
  },
};
