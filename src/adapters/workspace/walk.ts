// The first half of a scan: find out which files there are and which may have changed, reading none of them.

import type fs from 'node:fs';
import { isTemporaryName, readIfFile } from '../../base/files.ts';
import { readText } from '../../base/git-folders.ts';
import { childPath, isGitFolderName } from '../../base/project-paths.ts';
import { IgnoreRules, ownRulesIn, type RuleTexts } from '../../store/ignore-rules.ts';
import type { FolderNote } from '../../store/snapshot.ts';
import { USUAL_FOLDER_MODE } from '../../store/trees.ts';
import { type RepositoryRules, TrackedPaths } from '../git/repository-rules.ts';
import { isLinkedWorktree, LINKED_WORKTREE } from './linked-worktrees.ts';
import { folderStamp, type Listing, splitNames } from './listing.ts';
import { type FileFacts, nameOf, pathIn, readFolder, statPath } from './read-file.ts';
import type { Files } from './stat-files.ts';
import { statFiles } from './stat-files.ts';

/** What file events have told since the last scan. Without it, every file is looked at. */
export interface Hints {
  /** Something has happened in this folder or below it. */
  isTouched(folder: string): boolean;
  /** Something has happened to this folder's own entries. */
  isDirty(folder: string): boolean;
  /** Those entries, if it is known which. */
  namesChanged?(folder: string): ReadonlySet<string> | undefined;
  /** Called before a folder is read, so that no later change can go unseen. */
  enter(folder: string, stats: fs.Stats): void;
}

export const everythingChanged = (hints: Hints): Hints => ({
  isTouched: () => true,
  isDirty: () => true,
  enter: (folder, stats) => hints.enter(folder, stats),
});

export interface WalkSettings {
  readonly project: string;
  readonly largestFile: number;
  readonly started: number;
  /** Our own data folder, if it lies in the project. */
  readonly ownFolder: string | null;
  readonly repositories: RepositoryRules;
  readonly hints?: Hints;
  /** Gives the rules that hold at the root if there is no `.rewindignore`. */
  readonly lastingRules?: () => string | undefined;
  /** Called after each folder with the totals so far. It throws to end the walk. */
  readonly check: (walk: Walk) => void;
}

export interface UnreadFile {
  readonly listing: Listing;
  readonly folder: string;
  readonly name: string;
  readonly index: number;
  readonly facts: FileFacts;
}

interface RuleScope {
  readonly rules: IgnoreRules;
  readonly tracked: TrackedPaths;
  readonly key: string;
}

interface SortedNames {
  readonly names: string;
  readonly ignored: string;
  readonly folders: readonly string[];
}

const OUTSIDE: RuleScope = { rules: IgnoreRules.NONE, tracked: new TrackedPaths('', []), key: '' };

const sum = (listings: Iterable<Listing>, field: 'files' | 'bytes'): number =>
  Array.from(listings).reduce((total, listing) => total + listing[field], 0);

export class Walk {
  readonly unread: UnreadFile[] = [];
  /** For each listing that is new, the one that it replaces. */
  readonly replaced = new Map<Listing, Listing | undefined>();
  /** Files and bytes met so far, by top-level folder. */
  readonly totals = new Map<string, { files: number; bytes: number }>();
  files = 0;
  bytes = 0;
  unreadBytes = 0;
  rulesChanged = false;
  /** A hard link is new. Its other names got no event, and may have changed. */
  foundLinks = false;
  readonly #settings: WalkSettings;

  constructor(settings: WalkSettings) {
    this.#settings = settings;
  }

  /** The folder's listing, which is `previous` itself if nothing has changed; or why it is skipped; or null if gone. */
  visit(folder: string, previous: Listing | undefined, outer = OUTSIDE): Listing | string | null {
    const { project, hints, started } = this.#settings;
    if (hints && previous?.outerKey === outer.key && !previous.volatile && !hints.isTouched(folder)) {
      this.#tally(folder, previous.files, previous.bytes);
      return previous;
    }
    const stats = statPath(pathIn(project, folder));
    if (stats === null || typeof stats === 'string') return stats;
    if (!stats.isDirectory()) return null;
    hints?.enter(folder, stats);

    const stamp = folderStamp(stats, started, previous?.stamp);
    const trusted = !previous?.linked && previous?.outerKey === outer.key ? hints : undefined;
    const isQuiet = trusted?.isDirty(folder) === false;
    const unmoved = previous && (isQuiet || (stamp !== '' && stamp === previous.stamp)) ? previous : undefined;
    let entries = unmoved ? [] : readFolder(pathIn(project, folder));
    if (!Array.isArray(entries)) return entries;
    const hasGit = unmoved ? unmoved.note.excludes !== undefined : entries.some((entry) => nameOf(entry) === '.git');
    if (hasGit && folder !== '' && isLinkedWorktree(`${project}/${folder}`)) return LINKED_WORKTREE;
    const { texts, scope } = this.#enterScope(folder, outer, unmoved?.note, entries);
    if (previous && previous.key !== scope.key) this.rulesChanged = true;
    const same = unmoved?.key === scope.key ? unmoved : undefined;
    if (unmoved && !same) entries = readFolder(pathIn(project, folder));
    if (!Array.isArray(entries)) return entries;

    const found = same
      ? { names: same.names, ignored: same.ignored, folders: [...same.folders.keys()] }
      : this.#judge(folder, entries, scope, previous?.key === scope.key ? previous : undefined);
    const files =
      same && isQuiet
        ? quietFiles(same)
        : statFiles(this.#settings, folder, found.names, previous, trusted?.namesChanged?.(folder));
    this.#tally(folder, files.count, files.bytes);
    this.unreadBytes += files.unreadBytes;
    if (files.linked && files.unread.length > 0) this.foundLinks = true;

    const folders = new Map<string, Listing>();
    for (const name of found.folders) {
      const child = this.visit(childPath(folder, name), previous?.folders.get(name), scope);
      if (typeof child === 'string') files.skipped.push([name, child]);
      else if (child) folders.set(name, child);
    }
    const complete = folders.size === found.folders.length;
    const isUnchanged =
      same &&
      complete &&
      (isQuiet || files.skipped.length === 0) &&
      files.records === same.records &&
      same.outerKey === outer.key &&
      [...folders].every(([name, child]) => child === same.folders.get(name));
    if (isUnchanged) return same;

    const mode = stats.mode & 0o7777;
    const note: FolderNote = { ...texts, mode: mode === USUAL_FOLDER_MODE ? undefined : mode, skipped: files.skipped };
    // A folder that could not be read leaves its parent to be read in full every time, until it can.
    const linked = files.linked || !complete;
    const listing: Listing = {
      outerKey: outer.key,
      key: scope.key,
      stamp: complete ? stamp : '',
      names: found.names,
      records: files.records,
      ignored: found.ignored,
      folders,
      linked,
      volatile: linked || texts.excludes !== undefined || [...folders.values()].some((child) => child.volatile),
      files: files.count + sum(folders.values(), 'files'),
      bytes: files.bytes + sum(folders.values(), 'bytes'),
      note,
      tree: undefined,
    };
    this.replaced.set(listing, previous);
    for (const file of files.unread) this.unread.push({ listing, folder, ...file });
    return listing;
  }

  #enterScope(folder: string, outer: RuleScope, known: RuleTexts | undefined, entries: fs.Dirent<string | Buffer>[]) {
    const has = (name: string, field: keyof RuleTexts, test = (_: fs.Dirent<string | Buffer>) => true) =>
      known ? known[field] !== undefined : entries.some((entry) => nameOf(entry) === name && test(entry));
    const read = (name: string) => readText(pathIn(this.#settings.project, childPath(folder, name))) ?? '';
    const repository = folder === '' || has('.git', 'excludes') ? this.#settings.repositories.at(folder) : null;
    const texts: RuleTexts = {
      excludes: repository?.excludes,
      // Git does not follow a `.gitignore` that is a link.
      gitignore: has('.gitignore', 'gitignore', (entry) => entry.isFile()) ? read('.gitignore') : undefined,
      rewindignore: this.#ownRules(folder, has('.rewindignore', 'rewindignore')),
    };
    const rules = outer.rules.enter(folder, texts);
    const tracked = repository?.tracked ?? outer.tracked;
    return { texts, scope: rules === outer.rules ? outer : { rules, tracked, key: rules.key + tracked.key } };
  }

  /** Rules that cannot be read may bar anything, so nothing is captured then. */
  #ownRules(folder: string, mayExist: boolean): string | undefined {
    const bytes = mayExist ? readIfFile(pathIn(this.#settings.project, childPath(folder, '.rewindignore'))) : null;
    if (bytes) return ownRulesIn(bytes);
    return folder === '' ? this.#settings.lastingRules?.() : undefined;
  }

  /**
   * Sorts a folder's entries into files, folders and ignored ones. `judged` is an earlier listing under the same rules,
   * whose verdicts are reused because matching the rules is slow.
   */
  #judge(
    folder: string,
    entries: fs.Dirent<string | Buffer>[],
    scope: RuleScope,
    judged: Listing | undefined,
  ): SortedNames {
    const wasKept = new Set(splitNames(judged?.names ?? ''));
    const wasIgnored = new Set(splitNames(judged?.ignored ?? ''));
    const names: string[] = [];
    const ignored: string[] = [];
    const folders: string[] = [];
    for (const entry of entries) {
      const name = nameOf(entry);
      const path = childPath(folder, name);
      if (isGitFolderName(name) || isTemporaryName(name) || path === this.#settings.ownFolder) continue;
      const isFolder = entry.isDirectory();
      const label = isFolder ? `${name}\0` : name;
      const isKept =
        (isFolder ? judged?.folders.has(name) : wasKept.has(name)) ||
        !(wasIgnored.has(label) || scope.rules.ignores(path, isFolder, scope.tracked.has(path)));
      if (isKept) (isFolder ? folders : names).push(name);
      else ignored.push(label);
    }
    return { names: names.sort().join('/'), ignored: ignored.join('/'), folders: folders.sort() };
  }

  #tally(folder: string, files: number, bytes: number): void {
    const top = folder.split('/', 1)[0] || '.';
    const total = this.totals.get(top) ?? { files: 0, bytes: 0 };
    this.totals.set(top, { files: total.files + files, bytes: total.bytes + bytes });
    this.files += files;
    this.bytes += bytes;
    this.#settings.check(this);
  }
}

/** The files of a folder in which no event has come, taken from its last listing without a `stat`. */
function quietFiles({ records, note, files, bytes, folders }: Listing): Files {
  return {
    records,
    skipped: (note.skipped ?? []).map(([name, reason]) => [name, reason]),
    unread: [],
    unreadBytes: 0,
    count: files - sum(folders.values(), 'files'),
    bytes: bytes - sum(folders.values(), 'bytes'),
    linked: false,
  };
}
