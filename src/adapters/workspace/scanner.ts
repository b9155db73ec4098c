// Takes snapshots. A scan has three stages:
//
//   1 `walk.ts` lists the folders and finds the files that may have changed. `private/` does so for ignored files.
//   2 Those files are read and stored.
//   3 `seal.ts` writes the trees of the folders that changed.
//
// What has not changed keeps the very object that the last scan had, so `===` tells whether there is anything to save.

import { type Config, largestInTree } from '../../base/config/settings.ts';
import { OutOfTime, Refusal } from '../../base/errors.ts';
import { resolveLinks } from '../../base/files.ts';
import { dataFolder, type Host } from '../../base/host.ts';
import { childPath, toProjectPath } from '../../base/project-paths.ts';
import type { ObjectId } from '../../store/object-id.ts';
import type { Manifest, Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { recordGitState } from '../git/read-state.ts';
import { RepositoryRules } from '../git/repository-rules.ts';
import { readEdited } from './edited-files.ts';
import { lastingRules } from './lasting-rules.ts';
import { hasSettled, type Listing, writeRecord } from './listing.ts';
import type { PrivateListing } from './private/listing.ts';
import { PrivateScan } from './private/scan.ts';
import type { Reading } from './read-file.ts';
import { type Progress, ReadingPace } from './reading-pace.ts';
import { altersNotes, collectNotes, seal } from './seal.ts';
import { FileReader } from './sqlite.ts';
import { loadStatCache, type ScanState, saveStatCache, statCacheStamp } from './stat-cache.ts';
import { refuseIfTooLarge } from './too-large.ts';
import { everythingChanged, type Hints, type UnreadFile, Walk } from './walk.ts';

export interface ScanOptions {
  readonly config: Config;
  /** Ignored files to capture all the same, beside the tree. */
  readonly edited: Iterable<string>;
  readonly deadline?: number;
  readonly hints?: Hints;
  /** Called for every folder and file, as a sign of life. */
  readonly onWork?: () => void;
  readonly onProgress?: (progress: Progress) => void;
}

/** If reading would take more milliseconds than this, it is cheaper to scan again from a newer stat cache. */
const WORTH_RELOADING = 50;

const largestFile = ({ config }: ScanOptions): number => largestInTree(config);

/** Takes snapshots of one project, reading only the files that may have changed since its last one. */
export class Scanner {
  /** Something that an earlier scan stored has turned out to be lost. */
  hasFoundDamage = false;
  readonly #host: Host;
  readonly #store: Store;
  #state: ScanState | null | undefined;
  #saved: ScanState | null | undefined;
  #generation = '';
  /** Of the stat cache, when it was last read or written here. */
  #cacheStamp = '';
  #dataFolder: string | undefined;

  constructor(host: Host, store: Store) {
    this.#host = host;
    this.#store = store;
  }

  /** The folders of the last scan. */
  get root(): Listing | undefined {
    return this.#state?.root;
  }

  /** The same for the folders that hold private files. */
  get privateRoot(): PrivateListing | undefined {
    return this.#state?.private.root;
  }

  /** Stores the project's files as they are now. The journal is not touched, so this needs no lock. */
  snapshot(options: ScanOptions): Snapshot {
    const generation = this.#store.generation();
    const isCurrent = this.#state !== undefined && generation === this.#generation;
    if (!isCurrent) {
      this.#cacheStamp = statCacheStamp(this.#store);
      this.#saved = this.#state = loadStatCache(this.#store);
    }
    this.#generation = generation;
    const last = this.#state;
    const started = Date.now();
    const repositories = new RepositoryRules(this.#host, this.#store.project, last?.repositories ?? []);
    // Hints say what has changed since this scanner's own last scan, and nothing about any other.
    const thorough = { ...options, hints: options.hints && everythingChanged(options.hints) };
    let { walk, root, hints } = this.#walk(isCurrent ? options : thorough, repositories, started);
    if ((walk.rulesChanged && repositories.refresh()) || (walk.foundLinks && options.hints && isCurrent)) {
      ({ walk, root, hints } = this.#walk(thorough, repositories, started));
    }

    const { project, objects, snapshots, trees } = this.#store;
    const check = () => this.#checkTime(options);
    const surroundings = { project, started, ownFolder: this.#ownFolder(), hints, check };
    const ignored = new PrivateScan(options.config, surroundings, root, last);
    const pace = new ReadingPace([...walk.unread.map(({ facts }) => facts), ...ignored.unread]);
    if (last && isCurrent && pace.timeLeft() > WORTH_RELOADING && this.#cacheStamp !== statCacheStamp(this.#store)) {
      // Another process has scanned since, and has probably read these files already.
      this.#state = undefined;
      return this.snapshot(options);
    }
    this.#checkTime(options, pace.timeLeft());
    const reader = new FileReader(project, Math.max(largestFile(options), ignored.largestFile));
    const beforeFile = (): void => {
      options.onProgress?.(pace.progress);
      this.#checkTime(options, pace.timeLeft());
      pace.beginNext();
    };
    const load = { files: walk.unread.length, bytes: walk.unreadBytes, lenders: () => repositories.objectFolders() };
    const readAndSeal = (): ObjectId => {
      for (const file of walk.unread) {
        beforeFile();
        const { folder, name, facts } = file;
        this.#storeFile(file, reader.read(childPath(folder, name), facts.size, largestFile(options), facts), started);
      }
      if (root) seal(root, trees);
      return ignored.store(this.#store, reader, beforeFile);
    };
    const privateTree = objects.inPackIfMany(pace.progress.total, readAndSeal, load);

    const tree = root?.tree ?? trees.write([]);
    const privateFiles = snapshots.privateFiles(privateTree);
    const { edited, files, readings } = readEdited(
      this.#store,
      options.edited,
      { root, tree, privateFiles },
      {
        isPrivateEnabled: options.config['private.enabled'],
        largest: largestFile(options),
        started,
        known: last?.editedReadings ?? [],
      },
    );
    const doubtful = reader.doubtful(last?.doubtful ?? [], (path) =>
      privateFiles.omission(path) ? undefined : (trees.fileAt(tree, path) ?? privateFiles.file(path)),
    );
    const editedKey = JSON.stringify([edited, [...files.values()], doubtful]);
    const sameNotes = !root === !last?.root && ![...walk.replaced].some(([now, before]) => altersNotes(now, before));
    const manifest = (): Manifest => ({
      folders: root ? collectNotes(root) : [],
      edited,
      doubtful: doubtful.length > 0 ? doubtful : undefined,
    });
    const git = recordGitState(this.#host, this.#store, last?.git, started);
    const parts = { private: privateTree, git: git.tree };
    const extra =
      sameNotes && editedKey === last?.editedKey
        ? snapshots.withLocalParts(last.snapshot.extra, parts)
        : snapshots.writeExtra(manifest(), files, parts);
    const answers = [...repositories.answers];
    const isSame =
      last &&
      root === last.root &&
      ignored.state === last.private &&
      git === last.git &&
      readings === last.editedReadings &&
      extra === last.snapshot.extra &&
      answers.every(([, answer], index) => answer === last.repositories[index]?.[1]);
    const snapshot = { tree, extra };
    const found = { root, private: ignored.state, git, repositories: answers, editedReadings: readings };
    if (!isSame) this.#state = { ...found, snapshot, editedKey, doubtful };
    return snapshot;
  }

  /** Keeps the last scan for the next process. Call it with the lock held, after the store has been flushed. */
  save(): void {
    if (!this.#state || this.#state === this.#saved || this.#generation !== this.#store.generation()) return;
    saveStatCache(this.#store, this.#state);
    this.#saved = this.#state;
    this.#cacheStamp = statCacheStamp(this.#store);
  }

  /** Makes the next snapshot read every file and check every object. */
  distrust(): void {
    this.hasFoundDamage = true;
    this.#state = null;
    this.#generation = this.#store.generation();
  }

  #walk(options: ScanOptions, repositories: RepositoryRules, started: number) {
    const { project } = this.#store;
    const walk = new Walk({
      project,
      largestFile: largestFile(options),
      ownFolder: this.#ownFolder(),
      started,
      repositories,
      hints: options.hints,
      lastingRules: () => lastingRules(this.#store),
      check: (progress) => {
        refuseIfTooLarge(progress, options.config);
        this.#checkTime(options);
      },
    });
    const root = walk.visit('', this.#state?.root);
    if (typeof root === 'string') throw new Refusal('unreadable', `${project} is ${root}.`, 'Check its permissions.');
    return { walk, root: root ?? undefined, hints: options.hints };
  }

  #storeFile({ listing, name, index }: UnreadFile, reading: Reading, started: number): void {
    if (typeof reading === 'string') {
      listing.note = { ...listing.note, skipped: [...(listing.note.skipped ?? []), [name, reading]] };
    } else if (reading) {
      const id = this.#store.objects.write('blob', reading.data);
      writeRecord(listing.records, index, reading.stats, id, hasSettled(reading.stats, started));
    }
  }

  #ownFolder(): string | null {
    this.#dataFolder ??= resolveLinks(dataFolder(this.#host));
    return toProjectPath(this.#store.project, this.#dataFolder);
  }

  #checkTime({ deadline, onWork }: ScanOptions, stillNeeded = 0): void {
    onWork?.();
    if (deadline !== undefined && this.#host.now() + stillNeeded > deadline) {
      throw new OutOfTime('The snapshot needs more time than a hook has.');
    }
  }
}
