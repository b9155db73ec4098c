// A plugin's end of the channel. It runs in the agent's process, so nothing here may throw or keep that alive.

import fs from 'node:fs';
import { join } from 'node:path';
import { DAY, SECOND } from '../../../../base/durations.ts';
import { listFolder } from '../../../../base/files.ts';
import { isRunning, thisProcess } from '../../../../base/processes.ts';
import { readState, writeState } from '../../../../base/saved-state.ts';
import { answerFileOf, channelFolder, ORDER, type Order, type Presence, prefixOf, presenceFile } from '../channel.ts';
import { quietly } from './quietly.ts';

/** It resolves to the session that it has made, if any. What it throws is the reason that the user is given. */
export type Obey = (order: Order) => Promise<string | undefined>;

async function carryOut(file: string, obey: Obey): Promise<void> {
  const order = readState(file, ORDER);
  fs.rmSync(file);
  let failure: string | null = null;
  let session: string | undefined;
  try {
    if (!order) throw new Error('its plugin is from another version, and has to be loaded again');
    session = await obey(order);
  } catch (error) {
    failure = error instanceof Error ? error.message : String(error);
  }
  writeState(answerFileOf(file), { failure, session });
}

/** A killed agent leaves its files. Young ones stay, since a container may share the folder and not its processes. */
function sweep(folder: string): void {
  for (const name of listFolder(folder)) {
    const [pid, started = ''] = name.split(/[-.]/);
    const isOld = Date.now() - fs.statSync(join(folder, name)).mtimeMs > 7 * DAY;
    if (isOld && !isRunning({ pid: Number(pid), started })) fs.rmSync(join(folder, name));
  }
}

/** Returns the function that stops listening. An order that has been begun is still answered after that. */
export function listenForOrders(
  dataFolder: string,
  listener: Pick<Presence, 'agent' | 'folder'>,
  obey: Obey,
): () => void {
  const folder = channelFolder(dataFolder);
  const presence = presenceFile(dataFolder, thisProcess());
  const isOurs = (name: string) => name.startsWith(prefixOf(thisProcess())) && name.endsWith('.order');
  const look = quietly(() => {
    for (const name of listFolder(folder).filter(isOurs)) quietly(carryOut)(join(folder, name), obey);
  });
  writeState(presence, { ...thisProcess(), ...listener });
  // Not every file system raises events.
  const timer = setInterval(look, SECOND).unref();
  let watcher: fs.FSWatcher | undefined;
  quietly(() => {
    watcher = fs.watch(folder, { persistent: false }, look).on('error', () => {});
  })();
  quietly(sweep)(folder);

  const stop = quietly(() => {
    clearInterval(timer);
    watcher?.close();
    process.off('exit', stop);
    fs.rmSync(presence, { force: true });
  });
  process.on('exit', stop);
  return stop;
}
