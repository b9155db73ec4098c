// Turns what a strategy wants for each file into what can safely be done.

import fs from 'node:fs';
import { insideLinkedWorktree, LINKED_WORKTREE } from '../../../adapters/workspace/linked-worktrees.ts';
import { brokenAncestor, nameOf, pathIn, readFolder, statPath } from '../../../adapters/workspace/read-file.ts';
import { databaseOf, filesOfDatabase, isDatabaseFile } from '../../../adapters/workspace/sqlite.ts';
import type { FolderChange } from '../../../adapters/workspace/write-files.ts';
import { isTemporaryName } from '../../../base/files.ts';
import { ancestors, childPath, comparePaths, isSelected, isWithin } from '../../../base/project-paths.ts';
import { differences } from '../../../store/changes.ts';
import { IGNORED, type Snapshot, type SnapshotView } from '../../../store/snapshot.ts';
import type { Context } from '../../context.ts';
import type { Blockage, LeftReason, PlanNote } from '../codes.ts';
import type { FilesPlan, PlannedFile } from '../plan.ts';
import { StoredContents } from './contents.ts';
import { planDatabases } from './databases.ts';
import { lockfileNotes } from './lockfiles.ts';
import { PrivateRules, type Selection } from './private-rules.ts';
import type { Strategy } from './strategy.ts';
import { noLongerIgnoredNotes } from './uncovered.ts';

/** What stays in a folder once the planned deletions are done. */
function hasSurvivors(root: string, folder: string, deleted: ReadonlySet<string>): boolean {
  const entries = readFolder(pathIn(root, folder));
  if (!Array.isArray(entries)) return entries !== null;
  return entries.some((entry) => {
    const path = childPath(folder, nameOf(entry));
    return entry.isDirectory()
      ? hasSurvivors(root, path, deleted)
      : !deleted.has(path) && !isTemporaryName(nameOf(entry));
  });
}

function blockageOf(root: string, path: string, deleted: ReadonlySet<string>): Blockage | null {
  const blocker = brokenAncestor(root, path);
  if (blocker !== undefined)
    return deleted.has(blocker) || !statPath(pathIn(root, blocker)) ? null : { kind: 'not-a-folder', path: blocker };
  const stats = statPath(pathIn(root, path));
  const isFolder = stats instanceof fs.Stats && stats.isDirectory();
  return isFolder && hasSurvivors(root, path, deleted) ? { kind: 'folder-in-place' } : null;
}

export class FilesPlanner {
  readonly #project: Context;
  readonly #strategy: Strategy;
  readonly #selection: Selection;
  readonly #now: SnapshotView;
  readonly #target: SnapshotView;
  readonly #isInWorktree: (path: string) => boolean;
  readonly #rules: PrivateRules;
  /** The private files that the target did not capture. */
  readonly #unknown: string[] = [];
  readonly #kept = new Map<string, LeftReason>();

  constructor(project: Context, strategy: Strategy, now: Snapshot, selection: Selection) {
    this.#project = project;
    this.#strategy = strategy;
    this.#selection = selection;
    this.#isInWorktree = insideLinkedWorktree(project.store.project);
    this.#now = project.store.snapshots.view(now);
    this.#target = project.store.snapshots.view(strategy.target);
    this.#rules = new PrivateRules(strategy, selection, this.#now, this.#target);
  }

  plan(): Pick<FilesPlan, 'files' | 'folders' | 'kept'> & { readonly notes: PlanNote[] } {
    const { store } = this.#project;
    const differing = differences(store, this.#now, this.#target);
    this.#noteUncaptured();
    const paths = [...new Set(this.#strategy.paths(differing.files.map(({ path }) => path)))];
    const contents = new StoredContents(store);
    const databases = this.#databasesAmong(paths, contents);
    const single = paths
      .filter((path) => isSelected(path, this.#selection.paths) && !databases.has(databaseOf(path)))
      .flatMap((path) => this.#planFile(path) ?? []);
    const grouped = this.#planDatabases(databases);
    const files = this.#withoutBlocked([...single, ...grouped.files].sort((a, b) => comparePaths(a.path, b.path)));
    for (const file of files) contents.check(file);
    this.#rules.groupByFolder(this.#kept);
    const unknown: PlanNote[] =
      this.#unknown.length > 0 ? [{ kind: 'private-unknown', paths: this.#unknown.sort() }] : [];
    return {
      files,
      folders: this.#planFolders(differing.folders, files),
      kept: [...this.#kept].map(([path, reason]) => ({ path, reason })).sort((a, b) => comparePaths(a.path, b.path)),
      notes: [
        ...unknown,
        ...grouped.notes,
        ...noLongerIgnoredNotes(this.#project, this.#now, files),
        ...lockfileNotes(files),
      ],
    };
  }

  /** Selecting any file of a database selects them all. One that the target knows nothing of is left like any file. */
  #databasesAmong(paths: readonly string[], contents: StoredContents): Set<string> {
    const candidates = new Set(paths.map(databaseOf));
    return new Set(
      [...candidates].filter((path) => {
        if (!filesOfDatabase(path).some((member) => isSelected(member, this.#selection.paths))) return false;
        const [before, after] = [this.#now.file(path), this.#target.file(path)];
        if (this.#isInWorktree(path) || (!after && this.#target.whyAbsent(path))) return false;
        return contents.isDatabase(after) || contents.isDatabase(before);
      }),
    );
  }

  #planDatabases(databases: ReadonlySet<string>): { files: PlannedFile[]; notes: PlanNote[] } {
    const { files, kept, notes } = planDatabases(
      {
        root: this.#project.store.project,
        strategy: this.#strategy,
        selection: this.#selection,
        rules: this.#rules,
        now: this.#now,
        target: this.#target,
      },
      [...databases],
    );
    for (const { path, reason } of kept) this.#kept.set(path, reason);
    return { files, notes };
  }

  #noteUncaptured(): void {
    const { paths } = this.#selection;
    const skipped = this.#strategy.isMerging ? [] : [...this.#target.skipped(), ...this.#now.skipped()];
    for (const { path, reason } of skipped) {
      if (isSelected(path, paths)) this.#kept.set(path, { kind: 'not-captured', cause: reason });
    }
    for (const path of paths) {
      if (this.#wasIgnored(path)) this.#kept.set(path, { kind: 'not-captured-then', cause: IGNORED });
    }
  }

  /** A named path is always answered for, also an ignored one that neither side holds. */
  #wasIgnored(path: string): boolean {
    if (this.#target.file(path)) return false;
    if (this.#target.whyAbsent(path) === IGNORED) return true;
    const isHeld = [this.#target, this.#now].some((view) => view.file(path) || view.anyFolder(path) !== null);
    return !isHeld && this.#target.ignores(path);
  }

  #planFile(path: string): PlannedFile | undefined {
    const before = this.#now.file(path);
    const decision = this.#strategy.decide(path, before);
    if (decision.kind === 'unchanged') return undefined;
    const leave = (reason: LeftReason) => void this.#kept.set(path, reason);
    const unsaved = before ? null : this.#now.whyAbsent(path);
    if (unsaved && statPath(pathIn(this.#project.store.project, path)) && !this.#isFolderNow(path)) {
      // One row stands for a private folder that is left out as a whole.
      const omitted = this.#target.file(path)?.ignored === 'private' ? this.#now.private.omission(path) : null;
      if (omitted) return void this.#kept.set(omitted.path, { kind: 'not-captured-now', omission: omitted.reason });
      return leave({ kind: 'not-captured', cause: unsaved });
    }
    if (decision.kind === 'leave') {
      if (before?.ignored === 'private' && decision.reason.kind === 'not-captured-then')
        return void this.#unknown.push(path);
      // One row stands for all that an import lacks.
      const isCovered = this.#target.extra.skipped.has('') && this.#kept.has('.');
      return isCovered ? undefined : leave(decision.reason);
    }
    if (this.#isExcepted(path)) return leave({ kind: 'excepted' });
    if (this.#isInWorktree(path)) return leave({ kind: 'not-captured', cause: `in ${LINKED_WORKTREE}` });
    const { after, parties, rename, conflict } = decision;
    const reason = this.#rules.whyNot({ path, before, after }) ?? this.#whyNotAlone(path);
    return reason ? leave(reason) : { path, before, after, parties, rename, conflict };
  }

  /** A log must not go back beside a database that is not captured, and so stays. */
  #whyNotAlone(path: string): LeftReason | null {
    const database = databaseOf(path);
    if (database === path || !isDatabaseFile(this.#project.store.project, database)) return null;
    return { kind: 'database-part', path: database, cause: 'not captured' };
  }

  #isExcepted(path: string): boolean {
    return this.#selection.except.some((excepted) => isWithin(path, excepted));
  }

  #isFolderNow(path: string): boolean {
    const stats = statPath(pathIn(this.#project.store.project, path));
    return (
      (stats instanceof fs.Stats && stats.isDirectory()) ||
      brokenAncestor(this.#project.store.project, path) !== undefined
    );
  }

  #withoutBlocked(files: readonly PlannedFile[]): PlannedFile[] {
    const deleted = new Set(files.filter(({ after }) => !after).map(({ path }) => path));
    return files.filter(({ path, before }) => {
      const blockage = before ? null : blockageOf(this.#project.store.project, path, deleted);
      if (blockage)
        this.#kept.set(path, this.#strategy.isMerging ? { kind: 'conflict', conflict: blockage } : blockage);
      else this.#kept.delete(path);
      return !blockage;
    });
  }

  /** An ignored folder otherwise follows its files, since those may stay as they are. */
  #goesByItself(path: string, before: number | null, after: number | null): boolean {
    if (after === null) return this.#now.folder(path) !== null || this.#strategy.isReversal;
    if (before !== null || this.#target.folder(path) !== null) return true;
    return !this.#now.whyAbsent(path, true) && !this.#target.private.holdsFileIn(path);
  }

  #planFolders(differing: readonly string[], files: readonly PlannedFile[]): FolderChange[] {
    const { project: root } = this.#project.store;
    const { paths } = this.#selection;
    const around = new Set(files.flatMap(({ path }) => [path, ...ancestors(path)]));
    const deleted = new Set(files.filter(({ after }) => !after).map(({ path }) => path));
    const written = new Set(files.flatMap(({ path, after }) => (after ? ancestors(path) : [])));
    const replaced = new Set(files.filter(({ after }) => after).map(({ path }) => path));
    const givesWay = (path: string) => [path, ...ancestors(path)].some((part) => replaced.has(part));
    return differing
      .map((path) => ({ path, before: this.#now.anyFolder(path), after: this.#target.anyFolder(path) }))
      .filter(({ path, before, after }) => {
        if (this.#isExcepted(path) || this.#isInWorktree(path)) return false;
        if (after === null && givesWay(path)) return true;
        const isChosen = this.#strategy.isWhole && isSelected(path, paths) && this.#goesByItself(path, before, after);
        if (!isChosen && !(around.has(path) && (before === null || after === null))) return false;
        if (after === null)
          return !this.#target.whyAbsent(path, true) && !written.has(path) && !hasSurvivors(root, path, deleted);
        return (
          before !== null ||
          deleted.has(path) ||
          !statPath(pathIn(root, path)) ||
          brokenAncestor(root, path) !== undefined
        );
      });
  }
}
