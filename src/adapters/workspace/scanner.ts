import { type Config, MEGABYTE } from '../../base/config/settings.ts';
import { OutOfTime, Refusal } from '../../base/errors.ts';
import { resolveLinks } from '../../base/files.ts';
import { dataFolder, type Host } from '../../base/host.ts';
import { childPath, isSafePath, parentPath, toProjectPath } from '../../base/project-paths.ts';
import { formatBytes } from '../../base/text.ts';
import type { ObjectId } from '../../store/object-id.ts';
import { EMPTY_TREE } from '../../store/object-id.ts';
import { type Manifest, rulesFromNotes, type Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { FOLDER, type Item } from '../../store/trees.ts';
import { RepositoryRules } from '../git/repository-rules.ts';
import { insideLinkedWorktree, LINKED_WORKTREE } from './linked-worktrees.ts';
import { hasSettled, type Listing, writeRecord } from './listing.ts';
import { pathIn, readFile, readProjectFile } from './read-file.ts';
import { altersNotes, collectNotes, listingAt, seal } from './seal.ts';
import { loadStatCache, type ScanState, saveStatCache } from './stat-cache.ts';
import { everythingChanged, type Hints, Walk } from './walk.ts';

export interface Progress {
  readonly done: number;
  readonly total: number;
}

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

/** From this many files on, one pack is cheaper than an object file for each. */
const PACK_FROM = 200;
/** A hopeful guess at reading speed, for giving up at once on what cannot be done in time. */
const FILES_PER_MILLISECOND = 12;
const BYTES_PER_MILLISECOND = 60_000;

/** Takes snapshots of one project, reading only the files that may have changed since its last one. */
export class Scanner {
  readonly #host: Host;
  readonly #store: Store;
  #state: ScanState | null | undefined;
  #saved: ScanState | null | undefined;
  #generation = '';

  constructor(host: Host, store: Store) {
    this.#host = host;
    this.#store = store;
  }

  /** The folders of the last scan. */
  get root(): Listing | undefined {
    return this.#state?.root;
  }

  /** Stores the project's files as they are now. The journal is not touched, so this needs no lock. */
  snapshot(options: ScanOptions): Snapshot {
    const generation = this.#store.generation();
    const isCurrent = this.#state !== undefined && generation === this.#generation;
    if (!isCurrent) this.#saved = this.#state = loadStatCache(this.#store);
    this.#generation = generation;
    const last = this.#state;
    const started = Date.now();
    const repositories = new RepositoryRules(this.#host, this.#store.project, last?.repositories ?? []);
    // Hints say what has changed since this scanner's own last scan, and nothing about any other.
    const thorough = { ...options, hints: options.hints && everythingChanged(options.hints) };
    let { walk, root } = this.#walk(isCurrent ? options : thorough, repositories, started);
    if ((walk.rulesChanged && repositories.refresh()) || (walk.foundLinks && options.hints && isCurrent)) {
      ({ walk, root } = this.#walk(thorough, repositories, started));
    }

    const store = () => {
      this.#readFiles(walk, options, started);
      if (root) seal(root, this.#store.trees);
    };
    if (walk.unread.length >= PACK_FROM) this.#store.objects.inPack(store);
    else store();

    const tree = root ? (root.tree ?? this.#store.trees.write([])) : this.#store.trees.write([]);
    const { edited, files } = this.#readEdited(root, tree, options);
    const editedKey = JSON.stringify([edited, [...files.values()]]);
    const sameNotes = !root === !last?.root && ![...walk.replaced].some(([now, before]) => altersNotes(now, before));
    const extra =
      sameNotes && editedKey === last?.editedKey
        ? last.snapshot.extra
        : this.#store.snapshots.writeExtra({ folders: root ? collectNotes(root) : [], edited }, files);
    const answers = [...repositories.answers];
    const isSame =
      last &&
      root === last.root &&
      extra === last.snapshot.extra &&
      answers.every(([, answer], index) => answer === last.repositories[index]?.[1]);
    if (!isSame) this.#state = { root, repositories: answers, snapshot: { tree, extra }, editedKey };
    return { tree, extra };
  }

  /** Keeps the last scan for the next process. Call it with the lock held, after the store has been flushed. */
  save(): void {
    if (!this.#state || this.#state === this.#saved || this.#generation !== this.#store.generation()) return;
    saveStatCache(this.#store, this.#state);
    this.#saved = this.#state;
  }

  /** Makes the next snapshot read every file and check every object. */
  distrust(): void {
    this.#state = null;
    this.#generation = this.#store.generation();
  }

  #walk(options: ScanOptions, repositories: RepositoryRules, started: number) {
    const { project } = this.#store;
    const walk = new Walk({
      project,
      largestFile: options.config['limits.fileMegabytes'] * MEGABYTE,
      ownFolder: toProjectPath(project, resolveLinks(dataFolder(this.#host))),
      started,
      repositories,
      hints: options.hints,
      check: (progress) => {
        refuseIfTooLarge(progress, options.config);
        this.#checkTime(options);
      },
    });
    const root = walk.visit('', this.#state?.root);
    if (typeof root === 'string') throw new Refusal('unreadable', `${project} is ${root}.`, 'Check its permissions.');
    return { walk, root: root ?? undefined };
  }

  #readFiles({ unread, unreadBytes }: Walk, options: ScanOptions, started: number): void {
    const { project, objects } = this.#store;
    const largest = options.config['limits.fileMegabytes'] * MEGABYTE;
    this.#checkTime(options, unread.length / FILES_PER_MILLISECOND + unreadBytes / BYTES_PER_MILLISECOND);
    for (const [done, { listing, folder, name, index }] of unread.entries()) {
      options.onProgress?.({ done, total: unread.length });
      this.#checkTime(options);
      const reading = readFile(pathIn(project, childPath(folder, name)), largest);
      if (typeof reading === 'string') {
        listing.note = { ...listing.note, skipped: [...(listing.note.skipped ?? []), [name, reading]] };
      } else if (reading) {
        const id = objects.write('blob', reading.data);
        writeRecord(listing.records, index, reading.stats, id, hasSettled(reading.stats, started));
      }
    }
  }

  #readEdited(root: Listing | undefined, tree: ObjectId, { edited: paths, config }: ScanOptions) {
    const { project, objects, trees } = this.#store;
    const rulesIn = rulesFromNotes((folder) => listingAt(root, folder)?.note);
    const edited: Manifest['edited'][number][] = [];
    const files = new Map<string, Item>();
    const isInWorktree = insideLinkedWorktree(project);
    for (const path of [...new Set(paths)].filter(isSafePath).sort()) {
      const inTree = tree === EMPTY_TREE ? null : trees.lookUp(tree, path);
      if ((inTree && inTree.mode !== FOLDER) || !rulesIn(parentPath(path)).ignores(path, false)) continue;
      const largest = config['limits.fileMegabytes'] * MEGABYTE;
      const reading = isInWorktree(path) ? LINKED_WORKTREE : readProjectFile(project, path, largest);
      if (reading === null || typeof reading === 'string') edited.push([path, reading]);
      else {
        edited.push([path, reading.mode]);
        files.set(path, { id: objects.write('blob', reading.data), mode: reading.mode });
      }
    }
    return { edited, files };
  }

  #checkTime({ deadline, onWork }: ScanOptions, stillNeeded = 0): void {
    onWork?.();
    if (deadline !== undefined && this.#host.now() + stillNeeded > deadline) {
      throw new OutOfTime('The snapshot needs more time than a hook has.');
    }
  }
}

function refuseIfTooLarge({ files, bytes, totals }: Walk, config: Config): void {
  const [mostFiles, mostBytes] = [config['limits.projectFiles'], config['limits.projectMegabytes'] * MEGABYTE];
  if (files <= mostFiles && bytes <= mostBytes) return;
  const measure = files > mostFiles ? 'files' : 'bytes';
  const show = (amount: number) => (measure === 'files' ? `${amount} files` : formatBytes(amount));
  const largest = [...totals]
    .sort(([, a], [, b]) => b[measure] - a[measure])
    .slice(0, 3)
    .map(([folder, total]) => `${folder}/ (${show(total[measure])})`);
  const [limit, key] = measure === 'files' ? [mostFiles, 'projectFiles'] : [mostBytes, 'projectMegabytes'];
  throw new Refusal(
    'over-limit',
    `The project has more than ${show(limit)}. The largest folders so far: ${largest.join(', ')}.`,
    `List what need not be captured in .rewindignore, or run \`rewind-tui config set limits.${key} N\`.`,
  );
}
