// How a rewind and the wrapper of `rewind-tui run` talk: through two files in a folder that is the user's alone.
//
//   1. The wrapper writes its *record*, and starts the agent.
//   2. A rewind writes an *order* that only names its own process, and stops the agent.
//   3. The wrapper sees the agent end. It finds the order, so it waits where it would otherwise exit.
//   4. The rewind does its work and adds the next launch to the order. The wrapper starts that, and counts it.
//   5. The rewind removes its order. If it dies instead, the order is void, so a wrapper never waits for nobody.
//
// The environment is in neither file. It stays in the wrapper's memory. Nor does an order name a program: the wrapper
// only ever starts the one that the user gave it.

import fs from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { DAY } from '../../../base/durations.ts';
import { listFolder } from '../../../base/files.ts';
import { dataFolder, type Host } from '../../../base/host.ts';
import { isRunning, type ProcessId, processInfo } from '../../../base/processes.ts';
import { FLAG, NUMBER, readState, TEXT, writeState } from '../../../base/saved-state.ts';

export interface RunRecord extends ProcessId {
  readonly agent: string;
  /** The command that it started last. */
  readonly argv: readonly string[];
  readonly launches: number;
  /** The agent has ended, and a rewind has asked it to wait. */
  readonly isWaiting: boolean;
}

export interface NextLaunch {
  /** What the record's `launches` becomes. */
  readonly number: number;
  readonly args: readonly string[];
  readonly cwd: string;
}

interface RunOrder {
  readonly from: ProcessId;
  readonly next: NextLaunch | null;
}

const RECORD = z.lazy(() =>
  z.object({ pid: NUMBER, started: TEXT, agent: TEXT, argv: z.array(TEXT), launches: NUMBER, isWaiting: FLAG }),
);

const ORDER = z.lazy(() =>
  z.object({
    from: z.object({ pid: NUMBER, started: TEXT }),
    next: z.nullable(z.object({ number: NUMBER, args: z.array(TEXT), cwd: TEXT })),
  }),
);

/**
 * This is in the data folder, which every process that uses the stores shares. An editor's terminal may have another
 * runtime folder, or none.
 */
const folderOf = (host: Host): string => join(dataFolder(host), 'wrappers');

export class RunChannel {
  readonly #record: string;
  readonly #order: string;

  constructor(host: Host, { pid, started }: ProcessId) {
    this.#record = join(folderOf(host), `${pid}-${started}.json`);
    this.#order = join(folderOf(host), `${pid}-${started}.order`);
  }

  readRecord(): RunRecord | null {
    return readState(this.#record, RECORD);
  }

  writeRecord(record: RunRecord): void {
    writeState(this.#record, record);
  }

  /** It may be from a process that has died. */
  readOrder(): RunOrder | null {
    return readState(this.#order, ORDER);
  }

  writeOrder(order: RunOrder): void {
    writeState(this.#order, order);
  }

  removeOrder(): void {
    fs.rmSync(this.#order, { force: true });
  }

  close(): void {
    fs.rmSync(this.#record, { force: true });
    this.removeOrder();
  }
}

/**
 * Removes the files of wrappers that were killed. Recent ones stay, because they may belong to a live wrapper in a
 * container that shares this folder but not its processes.
 */
export function sweepChannels(host: Host): void {
  for (const name of listFolder(folderOf(host))) {
    const [pid = '', started = ''] = name.split(/[-.]/);
    const file = join(folderOf(host), name);
    const changed = fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? host.now();
    if (host.now() - changed > 7 * DAY && !isRunning({ pid: Number(pid), started })) fs.rmSync(file, { force: true });
  }
}

/**
 * The wrappers that a process runs under, nearest first. Launchers and version managers' shims may stand between. What
 * an agent starts from its shell has a process group of its own, and so is under none.
 */
export function wrappersAbove(host: Host, pid: number): RunRecord[] {
  if (listFolder(folderOf(host)).length === 0) return [];
  const own = processInfo(pid);
  const found: RunRecord[] = [];
  for (let info = own && processInfo(own.parent); info && info.group === own?.group; info = processInfo(info.parent)) {
    const record = new RunChannel(host, info).readRecord();
    if (record) found.push(record);
  }
  return found;
}

/** The wrapper that started an agent's process, if one did. */
export function wrapperOf(host: Host, agent: string, pid: number): RunRecord | null {
  const [nearest] = wrappersAbove(host, pid);
  return nearest?.agent === agent ? nearest : null;
}
