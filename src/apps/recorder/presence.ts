// The files by which hooks and commands find a recorder. They may be wiped at any time, and then be a successor's.

import fs from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { replaceFile } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import { thisProcess } from '../../base/processes.ts';
import { runOrRefuse } from '../../base/programs.ts';
import { writeState } from '../../base/saved-state.ts';
import { buildOf, type RecorderState, touchPulse } from '../../operations/index.ts';

export const PULSE_EVERY = 250;

export class Presence {
  readonly #endpoint: string;
  readonly #calls: number;
  /** While the FIFO is open here, no other can have its inode. */
  readonly #inode: number;
  readonly #watchers: fs.FSWatcher[] = [];
  #lastPulse = -Infinity;

  constructor(host: Host, endpoint: string, watching: boolean) {
    this.#endpoint = endpoint;
    const calls = this.#path('calls');
    if (!fs.statSync(calls, { throwIfNoEntry: false })?.isFIFO()) {
      fs.rmSync(calls, { force: true });
      runOrRefuse('mkfifo', ['-m', '600', calls], { env: host.env });
    }
    this.#calls = fs.openSync(calls, fs.constants.O_RDWR | fs.constants.O_NONBLOCK);
    this.#inode = fs.fstatSync(this.#calls).ino;
    fs.rmSync(this.#path('ready'), { force: true });
    this.pulse();
    const state: RecorderState = { ...thisProcess(), watching, packageRoot: host.packageRoot, build: buildOf(host) };
    writeState(this.#path('state.json'), state);
  }

  /** The folder is still the one that this recorder set up. */
  get isOwn(): boolean {
    return fs.statSync(this.#path('calls'), { throwIfNoEntry: false })?.ino === this.#inode;
  }

  /** Starts taking calls. `onWiped` is called once they can no longer arrive. */
  open(mostBytes: number, onLine: (line: string) => void, onWiped: () => void): void {
    createInterface({ input: new Socket({ fd: this.#calls, writable: false }) }).on('line', onLine);
    replaceFile(this.#path('ready'), `${process.pid} ${Math.floor(mostBytes) + 1}\n`);
    // Watch these two files, which change only in a wipe. The folder itself has several events for every hook.
    for (const name of ['ready', 'state.json']) {
      const check = () => (this.isOwn && fs.existsSync(this.#path(name))) || onWiped();
      try {
        this.#watchers.push(fs.watch(this.#path(name), check).on('error', check));
      } catch {
        // With no watches to be had, it stays until it has been idle, and `stop` finds it by its mark in the store.
      }
      check();
    }
  }

  pulse(): void {
    if (performance.now() - this.#lastPulse < PULSE_EVERY) return;
    this.#lastPulse = performance.now();
    try {
      touchPulse(this.#endpoint);
    } catch {
      // With its folder gone, no hook can be waiting.
    }
  }

  /** No more calls are to come. */
  close(): void {
    for (const watcher of this.#watchers.splice(0)) watcher.close();
    this.#remove('ready');
  }

  forget(): void {
    this.#remove('state.json');
  }

  #remove(name: string): void {
    if (this.isOwn) fs.rmSync(this.#path(name), { force: true });
  }

  #path(name: string): string {
    return join(this.#endpoint, name);
  }
}
