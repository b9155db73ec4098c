// Knows which folders have changed, from a watch on each. Whenever events may have been lost, it has the next scan look
// at every file, so a doubt costs time and never a change.

import fs from 'node:fs';
import { basename, join } from 'node:path';
import { MINUTE } from '../../../base/durations.ts';
import { isMissing } from '../../../base/errors.ts';
import { decodePath } from '../../../base/path-bytes.ts';
import type { OrderedEvents } from '../../../base/platform/interface.ts';
import { ancestors, childPath, parentPath } from '../../../base/project-paths.ts';
import { pathIn } from '../read-file.ts';
import { everythingChanged, type Hints } from '../walk.ts';
import { folderIdentity, type ProjectWatcher } from './project-watcher.ts';

/** ext, btrfs, XFS, tmpfs, overlayfs, ZFS, F2FS, bcachefs and eCryptfs: no other machine writes to these. */
const LOCAL_FILE_SYSTEMS = [
  0xef53, 0x9123683e, 0x58465342, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010, 0xca451a4e, 0xf15f,
];
const MARKER_PATIENCE = 250;
/** How long it goes without watches, once there have been too few for every folder. */
const RETRY_AFTER = 10 * MINUTE;

interface Watch {
  readonly watcher: fs.FSWatcher;
  readonly identity: string;
}

export class FolderWatcher implements ProjectWatcher, Hints {
  onEvent: ((path: string) => void) | undefined;
  readonly #project: string;
  readonly #marker: string;
  #markerWatcher: fs.FSWatcher | null;
  readonly #watches = new Map<string, Watch>();
  /** By folder: those in it that have a watch, or have one below them. */
  readonly #inside = new Map<string, Set<string>>();
  /** By folder: the names that have had an event, or undefined if any may have changed. */
  readonly #dirty = new Map<string, Set<string> | undefined>();
  readonly #touched = new Set<string>();
  readonly #devices = new Map<number, boolean>();
  /** Node does not report a queue that has overflowed, so this many events between two scans count as if it had. */
  readonly #burst: number;
  #entered: Set<string> | undefined;
  #events = 0;
  #markers = 0;
  /** What to do when each marker's event comes. A hook and a command may both be waiting. */
  readonly #awaited = new Map<string, () => void>();
  #mustScan = true;
  #isComplete = true;
  readonly #watchesLeft: () => number;
  /** How many watches it may hold, once that has been looked up. */
  #allowance: number | undefined;
  #gaveUpAt = -Infinity;

  /** `scratch` is a private folder for the marker file. */
  constructor(project: string, scratch: string, { queueLength, watchesLeft }: OrderedEvents) {
    this.#project = project;
    this.#burst = queueLength() / 4;
    this.#watchesLeft = watchesLeft;
    this.#marker = join(scratch, `marker-${process.pid}-`);
    this.#markerWatcher = tryToWatch(scratch, (_, name) => this.#awaited.get(name.toString())?.());
    this.#markerWatcher?.on('error', () => {
      this.#markerWatcher = null;
    });
  }

  /** Every folder has a watch, and events on its file system can be believed. */
  get isReliable(): boolean {
    return this.isComplete && ![...this.#devices.values()].includes(false);
  }

  get hasRoot(): boolean {
    return this.#watches.has('');
  }

  get isComplete(): boolean {
    return this.#isComplete && this.#markerWatcher !== null;
  }

  /** All watches share one queue, so once a marker's event has come, so has every earlier one. */
  async catchUp(): Promise<void> {
    if (this.#mustScan || !this.isReliable) return;
    const marker = `${this.#marker}${++this.#markers}`;
    const isSeen = await new Promise<boolean>((resolve) => {
      const timer = setTimeout(resolve, MARKER_PATIENCE, false);
      this.#awaited.set(basename(marker), () => {
        clearTimeout(timer);
        resolve(true);
      });
      try {
        fs.closeSync(fs.openSync(marker, 'w'));
        fs.unlinkSync(marker);
      } catch {
        // The wait runs out, and everything is scanned.
      }
    });
    this.#awaited.delete(basename(marker));
    if (!isSeen) this.#startAfresh();
  }

  distrust(): void {
    this.#mustScan = true;
  }

  /** Runs a scan. The events are forgotten only once it has succeeded, so that the next scan sees them if it throws. */
  during<T>(scan: (hints: Hints) => T): T {
    if (this.#events > this.#burst) this.#startAfresh();
    const isFull = this.#mustScan || !this.isReliable;
    const entered = isFull ? new Set<string>() : undefined;
    this.#entered = entered;
    if (isFull) {
      this.#mustScan = true;
      this.#isComplete = performance.now() - this.#gaveUpAt > RETRY_AFTER;
    }
    const result = scan(isFull ? everythingChanged(this) : this);
    // What a full scan did not enter is ignored by now, or gone.
    if (entered?.size) for (const folder of this.#watches.keys()) if (!entered.has(folder)) this.#forget(folder);
    this.#dirty.clear();
    this.#touched.clear();
    this.#events = 0;
    this.#mustScan = false;
    this.#entered = undefined;
    return result;
  }

  isTouched(folder: string): boolean {
    return this.#touched.has(folder) || !this.#watches.has(folder);
  }

  isDirty(folder: string): boolean {
    return this.#dirty.has(folder);
  }

  namesChanged(folder: string): ReadonlySet<string> | undefined {
    return this.#dirty.get(folder);
  }

  enter(folder: string, stats: fs.Stats): void {
    const { dev } = stats;
    this.#entered?.add(folder);
    const identity = folderIdentity(stats);
    if (this.#watches.get(folder)?.identity === identity) return;
    this.#forget(folder);
    this.#dirty.set(folder, undefined);
    const path = pathIn(this.#project, folder);
    try {
      if (!this.#devices.has(dev)) this.#devices.set(dev, LOCAL_FILE_SYSTEMS.includes(fs.statfsSync(path).type >>> 0));
    } catch (error) {
      if (!isMissing(error)) this.#devices.set(dev, false);
    }
    if (!this.#isComplete) return;
    const listener = (kind: string, name: Buffer) => this.#note(folder, kind, decodePath(name));
    const watcher = this.#hasRoom() ? tryToWatch(path, listener) : null;
    if (watcher) this.#remember(folder, { identity, watcher: watcher.on('error', () => this.#startAfresh()) });
    // A folder that cannot be read cannot be scanned either, and its parent is then always looked at.
    else if (isReadable(path)) this.#giveUp();
  }

  close(): void {
    this.#forget('');
    this.#markerWatcher?.close();
  }

  /** Watches are the user's, and their editors and dev servers need some too. So it takes at most half of those left. */
  #hasRoom(): boolean {
    this.#allowance ??= this.#watchesLeft() / 2;
    return this.#watches.size < this.#allowance;
  }

  /** Unless every folder has a watch, all must be scanned anyway. So the watches that it has are given back. */
  #giveUp(): void {
    this.#forget('');
    this.#isComplete = false;
    this.#allowance = undefined;
    this.#gaveUpAt = performance.now();
  }

  #note(folder: string, kind: string, name: string): void {
    this.#events++;
    const path = childPath(folder, name);
    if (!this.#dirty.has(folder)) {
      this.#dirty.set(folder, new Set());
      for (const outer of [...ancestors(folder), folder]) this.#touched.add(outer);
    }
    this.#dirty.get(folder)?.add(name);
    // A watch follows a folder, not a name. Once the name has moved or gone, the watches at and below it mean nothing.
    if (kind === 'rename') this.#forget(folder === '' && name === basename(this.#project) ? '' : path);
    this.onEvent?.(path);
  }

  /** Events have been lost, perhaps among them one that would have ended a watch. */
  #startAfresh(): void {
    this.#forget('');
    this.#mustScan = true;
  }

  #remember(folder: string, watch: Watch): void {
    this.#watches.set(folder, watch);
    for (let inner = folder; inner !== ''; inner = parentPath(inner)) {
      const siblings = this.#inside.get(parentPath(inner)) ?? new Set();
      if (siblings.has(inner)) return;
      this.#inside.set(parentPath(inner), siblings.add(inner));
    }
  }

  /** Ends the watches at and below a folder. */
  #forget(folder: string): void {
    for (const inner of this.#inside.get(folder) ?? []) this.#forget(inner);
    this.#inside.delete(folder);
    this.#inside.get(parentPath(folder))?.delete(folder);
    this.#watches.get(folder)?.watcher.close();
    this.#watches.delete(folder);
  }
}

function tryToWatch(path: string | Buffer, listener: (kind: string, name: Buffer) => void): fs.FSWatcher | null {
  try {
    return fs.watch(path, { encoding: 'buffer' }, (kind, name) => listener(kind, name ?? Buffer.alloc(0)));
  } catch {
    return null;
  }
}

function isReadable(path: string | Buffer): boolean {
  try {
    fs.accessSync(path, fs.constants.R_OK);
    return true;
  } catch {
    return false;
  }
}
