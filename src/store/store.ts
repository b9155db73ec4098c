import fs from 'node:fs';
import { join } from 'node:path';
import { SECOND } from '../base/durations.ts';
import { flushPathInBackground, makePrivateFolder, readAt, readIfFile, replaceFile, withOpen } from '../base/files.ts';
import { writeState } from '../base/saved-state.ts';
import type { Entry } from './entries.ts';
import { decodeEntry, Journal } from './journal.ts';
import { isHeld, takeLock } from './lock.ts';
import { Objects } from './objects.ts';
import { readContent } from './pieces.ts';
import { Snapshots } from './snapshot.ts';
import { emptySummary, foldEntry, type Summary } from './summary.ts';
import type { JournalPosition, SummaryCache } from './summary-cache.ts';
import { readCachedPosition, readSummaryCache, SUMMARY_VERSION } from './summary-cache.ts';
import { type Item, Trees } from './trees.ts';

/** A summary of more characters than this is saved at most once a second, since saving it slows the recorder. */
const LARGE_SUMMARY = 16_000;

/** How many of the journal's bytes a cached position remembers, to notice when the journal has been replaced. */
const MARK_LENGTH = 16;

export interface JournalWriter {
  /** The entry is safe from a power cut only after the store's next flush. */
  append(entry: Entry): void;
  /** For entries whose objects have just been written, so that they cannot reach the disk without those. */
  appendFlushed(entries: readonly Entry[]): void;
  rewriteJournal(lines: Iterable<string | Buffer>): void;
}

export type ObjectStore = Pick<Store, 'objects' | 'trees'>;

/** One project's store. `open-store.ts` finds and makes them. */
export class Store {
  readonly folder: string;
  /** The project's root, with links resolved. */
  readonly project: string;
  readonly objects: Objects;
  readonly trees: Trees;
  readonly snapshots: Snapshots;
  readonly journal: Journal;
  #cache: SummaryCache | null | undefined;
  #isLocked = false;
  /** `#cache` covers the whole journal. That is only known while the lock is held, when nobody else can append. */
  #isFoldedUp = false;
  #summaryDue = 0;

  constructor(folder: string, project: string, journalName = 'journal.jsonl') {
    this.folder = folder;
    this.project = project;
    this.objects = new Objects(join(folder, 'objects'));
    this.trees = new Trees(this.objects);
    this.snapshots = new Snapshots(this.objects, this.trees);
    this.journal = new Journal(join(folder, journalName));
  }

  /** The bytes of a captured file or link. */
  content(item: Item): Buffer {
    return readContent(this, item);
  }

  /** The path of a file that can be deleted, because it can be made again. */
  cachePath(name: string): string {
    return join(this.folder, 'cache', name);
  }

  /** The path of a file that is about this machine only, and is never synced. */
  localPath(name: string): string {
    return join(this.folder, 'local', name);
  }

  /** The summary of the journal as it is now. The value is updated in place by later calls. */
  summary(): Summary {
    if (this.#cache && this.#isFoldedUp) return this.#cache.summary;
    // Whoever replaces the journal leaves its summary, which spares every other process reading all of it.
    this.#cache = this.#ifCurrent(this.#cache) ?? this.#ifCurrent(readSummaryCache(this.cachePath('summary.json')));
    this.#cache ??= { version: SUMMARY_VERSION, offset: 0, mark: '', summary: emptySummary() };
    const cache = this.#cache;
    const folded = cache.offset;
    for (const { bytes, end } of this.journal.lines(cache.offset)) {
      const entry = decodeEntry(bytes);
      if (entry === null) cache.summary.damagedLines++;
      else if (entry !== 'unknown') foldEntry(cache.summary, entry);
      cache.offset = end;
    }
    if (cache.offset !== folded) cache.mark = this.#markAt(cache.offset);
    this.#isFoldedUp = this.#isLocked;
    return cache.summary;
  }

  /** How many bytes of the journal the last call of `summary` covered. It is always the end of a line. */
  get foldedLength(): number {
    return this.#cache?.offset ?? 0;
  }

  /** For `JournalDraft`: puts another view's journal in the place of this one's, with the summary that it has. */
  adoptJournal(other: Store): void {
    if (!this.#isLocked) throw new Error('The journal was replaced outside a transaction.');
    fs.renameSync(other.journal.file, this.journal.file);
    this.#cache = other.#cache;
    this.#isFoldedUp = false;
    writeState(this.cachePath('summary.json'), this.#cache);
  }

  /** Keeps every writer out while `work` runs. It cannot add to the journal: that takes a transaction. */
  async withLock<T>(work: () => T | Promise<T>, patience = 30_000): Promise<T> {
    const release = await takeLock(join(this.folder, 'lock'), patience);
    this.#isLocked = true;
    try {
      return await work();
    } finally {
      this.#isLocked = this.#isFoldedUp = false;
      release();
    }
  }

  /**
   * The only way to change the journal. `repair` runs first, because adding to a journal whose end was lost in a crash
   * would mark that end as sound. Operations call this through `transact`.
   */
  transaction<T>(
    repair: (writer: JournalWriter) => void,
    work: (writer: JournalWriter) => T | Promise<T>,
    patience?: number,
  ): Promise<T> {
    const writer: JournalWriter = {
      append: (entry) => this.#append(entry),
      appendFlushed: (entries) => {
        this.objects.flush();
        for (const entry of entries) this.#append(entry);
        this.flush();
      },
      rewriteJournal: (lines) => this.#rewriteJournal(lines),
    };
    return this.withLock(() => {
      repair(writer);
      return work(writer);
    }, patience);
  }

  /** For work that writes objects slowly, before any entry names them. It keeps clean-up away, but not hooks. */
  async withUpkeepLock<T>(work: () => T | Promise<T>, patience = 60_000): Promise<T> {
    const release = await takeLock(join(this.folder, 'upkeep-lock'), patience);
    try {
      return await work();
    } finally {
      release();
    }
  }

  isLockedByOther(): boolean {
    return !this.#isLocked && isHeld(join(this.folder, 'lock'));
  }

  /** Brings all that was written to disk: the objects first, then the journal that names them. */
  flush(): void {
    this.objects.flush();
    this.journal.flush();
    this.summary();
    writeState(this.cachePath('summary.json'), this.#cache);
  }

  /**
   * The same as `flush`, for the recorder, which has answered its hook by now. A large summary is not saved each time:
   * one that lags only leaves its reader a few more lines to fold and check.
   */
  async flushInBackground(): Promise<void> {
    this.summary();
    const cache = performance.now() < this.#summaryDue ? null : JSON.stringify(this.#cache);
    const position = { offset: this.foldedLength, mark: this.#cache?.mark ?? '' };
    await this.objects.flushInBackground();
    await flushPathInBackground(this.journal.file);
    // Clean-up may have replaced the journal meanwhile.
    if (cache === null || !this.#ifCurrent(position)) return;
    makePrivateFolder(this.cachePath(''));
    replaceFile(this.cachePath('summary.json'), cache);
    if (cache.length > LARGE_SUMMARY) this.#summaryDue = performance.now() + SECOND;
  }

  /** How much of the journal is known to have reached the disk with its objects. Null when that is not known. */
  flushedLength(): number | null {
    return this.#ifCurrent(readCachedPosition(this.cachePath('summary.json')))?.offset ?? null;
  }

  /** Changes whenever clean-up has deleted objects. What was stored before, and is in no checkpoint, may be gone. */
  generation(): string {
    return readIfFile(this.localPath('generation'))?.toString() ?? '';
  }

  #checkInTransaction(): void {
    if (!this.#isLocked) throw new Error('The journal was written after its transaction had ended.');
  }

  #append(entry: Entry): void {
    this.#checkInTransaction();
    this.#isFoldedUp = false;
    this.journal.append(entry);
  }

  #rewriteJournal(lines: Iterable<string | Buffer>): void {
    this.#checkInTransaction();
    const write = (fd: number): void => {
      for (const line of lines) fs.writeFileSync(fd, line);
    };
    fs.rmSync(this.cachePath('summary.json'), { force: true });
    replaceFile(this.journal.file, write, { flush: true });
    this.#cache = null;
    this.flush();
  }

  #ifCurrent<T extends JournalPosition>(cache: T | null | undefined): T | null {
    return cache && this.#markAt(cache.offset) === cache.mark ? cache : null;
  }

  #markAt(offset: number): string {
    if (!Number.isInteger(offset) || offset <= 0 || !fs.existsSync(this.journal.file)) return '';
    const length = Math.min(offset, MARK_LENGTH);
    return withOpen(
      this.journal.file,
      'r',
      (fd) => `${fs.fstatSync(fd).ino}:${readAt(fd, offset - length, length).toString('latin1')}`,
    );
  }
}
