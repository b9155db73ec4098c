// Finds the private files, and which of them may have changed, reading none. It follows the listings of the scan that
// has just been made, and goes on into the ignored folders that they name.

import type fs from 'node:fs';
import { isTemporaryName } from '../../../base/files.ts';
import { childPath, isGitFolderName, lastName } from '../../../base/project-paths.ts';
import type { IgnoreRules } from '../../../store/ignore-rules.ts';
import type { Omission } from '../../../store/private-files.ts';
import { isLinkedWorktree } from '../linked-worktrees.ts';
import { folderStamp, type Listing, markUnread, splitNames } from '../listing.ts';
import { nameOf, pathIn, readFolder, SPECIAL, statPath, TOO_BIG } from '../read-file.ts';
import { statFiles } from '../stat-files.ts';
import type { Hints } from '../walk.ts';
import type { OmittedName, PrivateListing } from './listing.ts';
import { isMadeByToolBeside, isMarker, isOutputName, isSelfIgnoringCache, omissionByName } from './regenerable.ts';

export interface PrivateWalkSettings {
  readonly project: string;
  readonly isEnabled: boolean;
  readonly largestFile: number;
  /** The same for a file that is not ignored, and is too large for the tree. */
  readonly largestUnignored: number;
  /** No ignored folder is remembered with more files and folders in it than this. */
  readonly mostEntries: number;
  readonly started: number;
  readonly ownFolder: string | null;
  readonly hints?: Hints;
  readonly rulesIn: (folder: string) => IgnoreRules;
  /** Called for each folder. It throws to end the walk. */
  readonly check: () => void;
}

/** The nearest folder above an ignored one that is not ignored itself. Its rules apply to everything below. */
interface PrivateScope {
  readonly folder: string;
  readonly key: string;
}

interface PrivateNames {
  readonly names: string;
  readonly passed: readonly OmittedName[];
  readonly folders: readonly string[];
  /** Those of `names` that are not ignored. */
  readonly large?: readonly string[];
}

type Identity = Pick<PrivateListing, 'stamp' | 'key' | 'mode' | 'isOutput'>;

const NO_FILES = { names: '', records: Buffer.alloc(0), passed: [], unfit: [], denied: '', pieces: [], linked: false };

export function omissionOf(cause: string): Omission {
  if (cause === TOO_BIG) return 'too-big';
  return cause === SPECIAL ? 'special' : 'unreadable';
}

function leftOut(identity: Identity, omission: Omission): PrivateListing {
  const totals = { files: 0, bytes: 0, entries: 1 };
  const volatile = omission === 'unreadable';
  return { ...identity, ...NO_FILES, ...totals, omission, folders: new Map(), volatile, tree: undefined };
}

function namesIn({ names, passed, folders }: PrivateListing): PrivateNames {
  return { names, passed, folders: [...folders].flatMap(([name, { mode }]) => (mode === undefined ? [] : name)) };
}

function withFiles(found: PrivateNames, names: readonly string[]): PrivateNames {
  return { ...found, names: [...splitNames(found.names), ...names].join('/') };
}

/** The folders among some labels that the project file beside them proves to be output. */
function madeByTools(labels: readonly string[], beside: () => readonly string[]): string[] {
  return labels.filter((label) => label.endsWith('/') && isMadeByToolBeside(label.slice(0, -1), beside));
}

const total = (folders: ReadonlyMap<string, PrivateListing>, field: 'files' | 'bytes' | 'entries'): number =>
  [...folders.values()].reduce((sum, listing) => sum + listing[field], 0);

export class PrivateWalk {
  readonly #settings: PrivateWalkSettings;

  constructor(settings: PrivateWalkSettings) {
    this.#settings = settings;
  }

  /**
   * For a folder that is not ignored. `source` is its listing, and `scanned` the one that `previous` was made from.
   * Undefined when there is nothing ignored in it or below.
   */
  visit(
    folder: string,
    source: Listing,
    scanned: Listing | undefined,
    known: PrivateListing | undefined,
  ): PrivateListing | undefined {
    const previous = known?.mode === undefined ? known : undefined;
    if (source === scanned && !previous?.volatile && this.#settings.hints?.isTouched(folder) === false) return previous;
    const folders = new Map<string, PrivateListing>();
    for (const [name, child] of source.folders) {
      const found = this.visit(childPath(folder, name), child, scanned?.folders.get(name), known?.folders.get(name));
      if (found) folders.set(name, found);
    }
    const isRepository = folder !== '' && source.note.excludes !== undefined;
    const large = (source.note.skipped ?? []).flatMap(([name, cause]) => (cause === TOO_BIG ? name : [])).sort();
    if (source.ignored === '' && !isRepository && folders.size === 0 && large.length === 0) return undefined;

    const labels = splitNames(source.ignored).map((label) => label.replace('\0', '/'));
    const made = madeByTools(labels, () => [...splitNames(source.names), ...source.folders.keys()]);
    const identity = { stamp: [source.key, source.ignored, large, made].join('/'), key: source.key, mode: undefined };
    const scope = { folder, key: source.key };
    const same = previous?.stamp === identity.stamp ? previous : undefined;
    const found = same
      ? namesIn(same)
      : withFiles(this.#judgeIgnored(folder, labels, made, isRepository, scope), large);
    for (const name of found.folders) {
      const child = this.#visitIgnored(childPath(folder, name), previous?.folders.get(name), scope, true);
      if (child) folders.set(name, child);
    }
    return this.#listing(folder, identity, { ...found, large }, folders, previous, same);
  }

  #judgeIgnored(
    folder: string,
    labels: string[],
    made: string[],
    isRepository: boolean,
    scope: PrivateScope,
  ): PrivateNames {
    if (folder !== '' && isSelfIgnoringCache(labels))
      return { names: '', folders: [], passed: labels.toSorted().map((label) => [label, 'regenerable']) };
    return this.#judge(folder, isRepository ? [...labels, '.git/'] : labels, made, scope);
  }

  /** Null when it has gone. */
  #visitIgnored(
    folder: string,
    known: PrivateListing | undefined,
    scope: PrivateScope,
    hasRoom: boolean,
  ): PrivateListing | null {
    const { project, hints, started, mostEntries } = this.#settings;
    const previous = known?.mode === undefined ? undefined : known;
    if (previous?.key === scope.key && !previous.volatile && hints?.isTouched(folder) === false) return previous;
    this.#settings.check();
    const stats = statPath(pathIn(project, folder));
    if (typeof stats === 'string') return leftOut({ stamp: '', key: scope.key, mode: 0 }, 'unreadable');
    if (!stats?.isDirectory()) return null;
    hints?.enter(folder, stats);

    const stamp = folderStamp(stats, started, previous?.stamp);
    const isOutput = isOutputName(lastName(folder)) && !this.#settings.rulesIn(scope.folder).asksFor(folder, true);
    const identity = { stamp, key: scope.key, mode: stats.mode & 0o7777, isOutput };
    const same = stamp !== '' && previous?.stamp === stamp && previous.key === scope.key ? previous : undefined;
    if (same?.omission && !same.volatile) return same;
    if (!hasRoom) return leftOut(identity, 'over-budget');
    const found = same && !same.omission ? namesIn(same) : this.#read(folder, scope);
    if (found === null) return null;
    if (typeof found === 'string') return leftOut(identity, found);

    const folders = new Map<string, PrivateListing>();
    let walked = 0;
    for (const name of found.folders) {
      const before = previous?.folders.get(name);
      // Once this folder's names have changed, there may be room for one that had none.
      const trusted = !same && before?.omission === 'over-budget' ? undefined : before;
      const child = this.#visitIgnored(childPath(folder, name), trusted, scope, walked <= 2 * mostEntries);
      if (child) folders.set(name, child);
      walked += child?.entries ?? 0;
    }
    this.#dropLargest(folders);
    return this.#listing(folder, identity, found, folders, previous, same?.omission ? undefined : same);
  }

  /** A data set must not cost every hook a look at each of its files, so its largest folders are left out whole. */
  #dropLargest(folders: Map<string, PrivateListing>): void {
    let excess = total(folders, 'entries') - this.#settings.mostEntries;
    if (excess <= 0) return;
    for (const [name, { stamp, key, mode, entries }] of [...folders].sort(([, a], [, b]) => b.entries - a.entries)) {
      if (excess <= 0 || entries === 1) return;
      folders.set(name, leftOut({ stamp, key, mode }, 'over-budget'));
      excess -= entries - 1;
    }
  }

  #read(folder: string, scope: PrivateScope): PrivateNames | Omission | null {
    const { project, mostEntries } = this.#settings;
    const entries = readFolder(pathIn(project, folder));
    if (!Array.isArray(entries)) return entries === null ? null : 'unreadable';
    const labelOf = (entry: fs.Dirent<string | Buffer>) => `${nameOf(entry)}${entry.isDirectory() ? '/' : ''}`;
    const labels = entries.map(labelOf);
    if (labels.some(isMarker)) return 'regenerable';
    if (labels.includes('.git') && isLinkedWorktree(`${project}/${folder}`)) return 'worktree';
    if (labels.length > mostEntries) return 'over-budget';
    return this.#judge(
      folder,
      labels,
      madeByTools(labels, () => labels),
      scope,
    );
  }

  #judge(folder: string, labels: readonly string[], made: readonly string[], scope: PrivateScope): PrivateNames {
    const { isEnabled, ownFolder, rulesIn } = this.#settings;
    const rules = rulesIn(scope.folder);
    const names: string[] = [];
    const passed: OmittedName[] = [];
    const folders: string[] = [];
    for (const label of labels.toSorted()) {
      const isFolder = label.endsWith('/');
      const name = isFolder ? label.slice(0, -1) : label;
      const path = childPath(folder, name);
      if (isTemporaryName(name) || path === ownFolder) continue;
      const unlessAskedFor = (omission: Omission | null) =>
        omission && rules.asksFor(path, isFolder) ? null : omission;
      const usual = made.includes(label) ? 'regenerable' : omissionByName(name, isFolder);
      const byName = isGitFolderName(name) ? 'repository' : unlessAskedFor(usual);
      // Only `.rewindignore` ignores a path that git tracks, so this asks whether that bars it.
      const reason = byName ?? (rules.ignores(path, isFolder, true) ? 'barred' : null);
      if (reason || !isEnabled) passed.push([label, reason ?? 'turned-off']);
      else (isFolder ? folders : names).push(name);
    }
    return { names: names.join('/'), passed, folders };
  }

  /** `same` is `previous` if the folder's names have not changed. It is returned if nothing else has either. */
  #listing(
    folder: string,
    identity: Identity,
    found: PrivateNames,
    folders: ReadonlyMap<string, PrivateListing>,
    previous: PrivateListing | undefined,
    same: PrivateListing | undefined,
  ): PrivateListing {
    const isQuiet = same && !same.linked && this.#settings.hints?.isDirty(folder) === false;
    const own = isQuiet ? quietFiles(same) : this.#statFiles(folder, found, previous);
    const isUnchanged =
      same &&
      (own.records === same.records || own.records.equals(same.records)) &&
      own.unfit.join() === same.unfit.join() &&
      own.linked === same.linked &&
      folders.size === same.folders.size &&
      [...folders].every(([name, child]) => child === same.folders.get(name));
    if (isUnchanged) return same;
    return {
      ...identity,
      stamp: found.folders.every((name) => folders.has(name)) ? identity.stamp : '',
      names: found.names,
      passed: found.passed,
      // A file that had no room may be read now, and the previous listing must stay as it was in case this scan fails.
      records: previous?.denied ? Buffer.from(own.records) : own.records,
      unfit: own.unfit,
      denied: '',
      pieces: previous?.pieces ?? [],
      folders,
      linked: own.linked,
      volatile: own.linked || [...folders.values()].some((child) => child.volatile),
      files: own.files + total(folders, 'files'),
      bytes: own.bytes + total(folders, 'bytes'),
      entries: 1 + own.files + total(folders, 'entries'),
      tree: undefined,
    };
  }

  #statFiles(folder: string, { names, large }: PrivateNames, previous: PrivateListing | undefined): OwnFiles {
    const { project, largestFile, largestUnignored } = this.#settings;
    const limits = { project, largestFile: (name: string) => (large?.includes(name) ? largestUnignored : largestFile) };
    const { records, skipped, stamps, unread, count, bytes, linked } = statFiles(limits, folder, names, previous);
    for (const { index, facts } of unread) markUnread(records, index, { size: facts.size, modified: facts.mtimeMs });
    const unfit = skipped.map(([name, cause]): OmittedName => {
      const stamp = stamps?.get(name);
      return stamp ? [name, omissionOf(cause), stamp.size, stamp.modified] : [name, omissionOf(cause)];
    });
    return { records, unfit, linked, files: count, bytes };
  }
}

type OwnFiles = Pick<PrivateListing, 'records' | 'unfit' | 'linked' | 'files' | 'bytes'>;

function quietFiles({ records, unfit, files, bytes, folders }: PrivateListing): OwnFiles {
  return {
    records,
    unfit,
    linked: false,
    files: files - total(folders, 'files'),
    bytes: bytes - total(folders, 'bytes'),
  };
}
