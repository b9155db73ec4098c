import fs from 'node:fs';
import { basename, join } from 'node:path';
import { BoundedCache } from '../base/bounded-cache.ts';
import { SECOND } from '../base/durations.ts';
import { OutOfTime } from '../base/errors.ts';
import { flushPathInBackground, makePrivateFolder, readAt, readIfFile, replaceFile, withOpen } from '../base/files.ts';
import type { Host } from '../base/host.ts';
import { writeState } from '../base/saved-state.ts';
import { waitFor } from '../base/waiting.ts';
import type { Checkpoint, Entry, TipEntry, TurnElsewhere } from './entries.ts';
import { findPlace, placeOnceAt } from './find-place.ts';
import type { CheckpointId } from './ids.ts';
import { Journal } from './journal.ts';
import { decodeEntry, isTipLine } from './journal-line.ts';
import { isHeld, takeLock, tryLocks, withLockNow } from './lock.ts';
import { Objects } from './objects.ts';
import { readContent } from './pieces.ts';
import { linkedPlace, type Place, placesIn, placesLock, readPlace } from './places.ts';
import { Snapshots } from './snapshot.ts';
import { FORMAT, readStoreInfo } from './store-folder.ts';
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
  append(...entries: Entry[]): void;
  /** For entries whose objects have just been written, so that they cannot reach the disk without those. */
  appendFlushed(entries: readonly Entry[]): void;
  /** The lines must be read as they are asked for, or those that another place adds meanwhile would be lost. */
  rewriteJournal(lines: Generator<string | Buffer>): void;
}

export const lockOf = ({ folder }: Place): string => join(folder, 'lock');

export type ObjectStore = Pick<Store, 'objects' | 'trees'>;

/** A repository's store, as one of its places sees it. `open-store.ts` finds and makes them. */
export class Store {
  readonly host: Host;
  readonly place: Place;
  /** The folder of the whole store. */
  readonly folder: string;
  /** The place's root, with links resolved. */
  readonly project: string;
  readonly objects: Objects;
  readonly trees: Trees;
  readonly snapshots: Snapshots;
  readonly journal: Journal;
  readonly #prompts = new BoundedCache<CheckpointId, Checkpoint[]>(200);
  #cache: SummaryCache | null | undefined;
  #isLocked = false;
  /** `#cache` covers the whole journal. That is only known while the lock is held, when nobody adds to this place. */
  #isFoldedUp = false;
  #summaryDue = 0;

  constructor(host: Host, place: Place, journalName = 'journal.jsonl') {
    this.host = host;
    this.place = place;
    this.folder = place.store;
    this.project = place.project;
    this.objects = new Objects(join(this.folder, 'objects'));
    this.trees = new Trees(this.objects);
    this.snapshots = new Snapshots(this.objects, this.trees);
    this.journal = new Journal(join(this.folder, journalName), {
      place: place.id,
      start: () => (place.id ? (this.summary().start ?? this.foldedLength) : 0),
      promptOf: (turn) => this.#promptOf(turn),
    });
  }

  /** The same store as each of its places sees it, this one included. */
  everyPlace(): Store[] {
    const journalName = basename(this.journal.file);
    const others = placesIn(this.folder).filter(({ id }) => id !== this.place.id);
    return [this, ...others.map((place) => new Store(this.host, place, journalName))];
  }

  /** The place that a record names by its path, in this store or another. */
  at(project: string): Store | null {
    if (project === this.project) return this;
    const linked = linkedPlace(this.host, project);
    // A folder that is at that path now is meant, rather than one that has left it.
    const place =
      (linked && fs.existsSync(project) && findPlace(this.host, project)) || placeOnceAt(this.host, project);
    if (!place || readStoreInfo(place.store).format !== FORMAT) return null;
    return place.folder === this.place.folder ? this : new Store(this.host, place);
  }

  /** The place in which a turn began. Another worktree may have that path by now. */
  holderOf({ turn, project }: TurnElsewhere): Store | null {
    const named = this.at(project);
    if (named?.journal.find(turn)) return named;
    return (named ?? this).everyPlace().find((place) => place.journal.find(turn)) ?? null;
  }

  /** False once the place has been renamed, set aside, migrated or forgotten. */
  isCurrent(): boolean {
    return readPlace(this.folder, this.place.id)?.project === this.project;
  }

  /** The bytes of a captured file or link. */
  content(item: Item): Buffer {
    return readContent(this, item);
  }

  /** The path of a file that can be deleted, because it can be made again. */
  cachePath(name: string): string {
    return join(this.place.folder, 'cache', name);
  }

  /** The path of a file that is about this machine only, and is never synced. */
  localPath(name: string): string {
    return join(this.place.folder, 'local', name);
  }

  /** The summary of the journal as it is now. The value is updated in place by later calls. */
  summary(): Summary {
    if (this.#cache && this.#isFoldedUp) return this.#cache.summary;
    // Whoever replaces the journal leaves its summary, which spares every other process reading all of it.
    this.#cache = this.#ifCurrent(this.#cache) ?? this.#ifCurrent(readSummaryCache(this.cachePath('summary.json')));
    this.#cache ??= { version: SUMMARY_VERSION, offset: 0, mark: '', summary: emptySummary() };
    const cache = this.#cache;
    const folded = cache.offset;
    for (const { bytes, start, end } of this.journal.lines(cache.offset)) {
      const isTip = isTipLine(bytes);
      const entry = isTip || this.journal.isOwn(bytes) ? decodeEntry(bytes) : 'unknown';
      if (entry === null) cache.summary.damagedLines++;
      else if (entry !== 'unknown') {
        foldEntry(cache.summary, entry);
        if (!isTip) cache.summary.start ??= start;
      }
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

  /** Leaves the summary for other processes. It says that the journal has reached the disk as far as it goes. */
  saveSummary(): void {
    writeState(this.cachePath('summary.json'), this.#cache);
  }

  /** Keeps the place's other writers out while `work` runs. It cannot add to the journal: that takes a transaction. */
  async withLock<T>(work: () => T | Promise<T>, patience = 30_000): Promise<T> {
    const release = await takeLock(lockOf(this.place), patience);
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
      append: (...entries) => this.#append(entries),
      appendFlushed: (entries) => {
        this.objects.flush();
        this.#append(entries);
        this.flush();
      },
      rewriteJournal: (lines) => this.#rewriteJournal(lines),
    };
    return this.withLock(() => {
      repair(writer);
      return work(writer);
    }, patience);
  }

  /** Keeps out the writers of every place. While it waits for one of them, it holds up none of the others. */
  async withEveryLock<T>(work: () => T, patience = 30_000): Promise<T> {
    const locks = () => [placesLock(this.host), ...placesIn(this.folder).map(lockOf)];
    const release = await waitFor(() => tryLocks(locks()), patience, 4);
    if (!release) throw new OutOfTime('The store is in use.', 'Try again when no agent is at work.');
    try {
      return work();
    } finally {
      release();
    }
  }

  /** The places scan under their own locks, and take this one only to write. */
  withJournalLock<T>(work: () => T): T {
    return withLockNow(join(this.folder, 'journal-lock'), work);
  }

  /** Adds a conversation's tips. They name no objects, and so need no transaction. */
  appendTips(entries: readonly TipEntry[]): void {
    this.#isFoldedUp = false;
    this.withJournalLock(() => this.journal.append(entries));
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
    return !this.#isLocked && isHeld(lockOf(this.place));
  }

  /** Brings all that was written to disk: the objects first, then the journal that names them. */
  flush(): void {
    this.objects.flush();
    this.journal.flush();
    this.summary();
    this.saveSummary();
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
    return readIfFile(join(this.folder, 'generation'))?.toString() ?? '';
  }

  #promptOf(joined: TurnElsewhere): Checkpoint | undefined {
    const { turn } = joined;
    const lookUp = () => {
      const found = this.holderOf(joined)?.journal.find(turn);
      return found ? [found.entry] : [];
    };
    return this.#prompts.remember(turn, lookUp)[0];
  }

  #checkInTransaction(): void {
    if (!this.#isLocked) throw new Error('The journal was written after its transaction had ended.');
  }

  #append(entries: readonly Entry[]): void {
    this.#checkInTransaction();
    this.#isFoldedUp = false;
    this.withJournalLock(() => this.journal.append(entries));
  }

  #rewriteJournal(lines: Iterable<string | Buffer>): void {
    this.#checkInTransaction();
    const write = (fd: number): void => {
      for (const line of lines) fs.writeFileSync(fd, line);
    };
    fs.rmSync(this.cachePath('summary.json'), { force: true });
    this.withJournalLock(() => replaceFile(this.journal.file, write, { flush: true }));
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
