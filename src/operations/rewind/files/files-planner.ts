// Turns what a strategy wants for each file into what can safely be done.

import fs from 'node:fs';
import { insideLinkedWorktree, LINKED_WORKTREE } from '../../../adapters/workspace/linked-worktrees.ts';
import { brokenAncestor, nameOf, pathIn, readFolder, statPath } from '../../../adapters/workspace/read-file.ts';
import type { FolderChange } from '../../../adapters/workspace/write-files.ts';
import { isTemporaryName } from '../../../base/files.ts';
import { ancestors, childPath, comparePaths, isSelected, isWithin } from '../../../base/project-paths.ts';
import { differences } from '../../../store/changes.ts';
import { DamagedObject } from '../../../store/objects.ts';
import { IGNORED, type Snapshot, type SnapshotView } from '../../../store/snapshot.ts';
import type { Context } from '../../context.ts';
import type { Blockage, LeftReason, PlanNote } from '../codes.ts';
import type { FilesPlan, PlannedFile } from '../plan.ts';
import type { Strategy } from './strategy.ts';
import { noteUncovered } from './uncovered.ts';

interface Selection {
  /** With none, the whole project. */
  readonly paths: readonly string[];
  readonly except: readonly string[];
}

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
  readonly #kept = new Map<string, LeftReason>();

  constructor(project: Context, strategy: Strategy, now: Snapshot, selection: Selection) {
    this.#project = project;
    this.#strategy = strategy;
    this.#selection = selection;
    this.#isInWorktree = insideLinkedWorktree(project.store.project);
    this.#now = project.store.snapshots.view(now);
    this.#target = project.store.snapshots.view(strategy.target);
  }

  plan(): Pick<FilesPlan, 'files' | 'folders' | 'kept'> & { readonly notes: PlanNote[] } {
    const { store } = this.#project;
    const differing = differences(store, this.#now, this.#target);
    this.#noteUncaptured();
    const wanted = [...new Set(this.#strategy.paths(differing.files.map(({ path }) => path)))]
      .filter((path) => isSelected(path, this.#selection.paths))
      .sort(comparePaths)
      .flatMap((path) => this.#planFile(path) ?? []);
    const files = this.#withoutBlocked(wanted);
    for (const { path, before, after } of files) {
      for (const item of [after, before]) {
        if (item && !store.objects.tryRead(item.id)) throw new DamagedObject(item.id, path);
      }
    }
    return {
      files,
      folders: this.#planFolders(differing.folders, files),
      kept: [...this.#kept].map(([path, reason]) => ({ path, reason })).sort((a, b) => comparePaths(a.path, b.path)),
      notes: noteUncovered(this.#project, this.#now, files),
    };
  }

  #noteUncaptured(): void {
    const { paths } = this.#selection;
    const skipped = this.#strategy.isMerging ? [] : [...this.#target.skipped(), ...this.#now.skipped()];
    for (const { path, reason } of skipped) {
      if (isSelected(path, paths)) this.#kept.set(path, { kind: 'not-captured', cause: reason });
    }
    for (const path of paths) {
      if (!this.#target.file(path) && this.#target.whyAbsent(path) === IGNORED)
        this.#kept.set(path, { kind: 'not-captured-then', cause: IGNORED });
    }
  }

  #planFile(path: string): PlannedFile | undefined {
    const before = this.#now.file(path);
    const decision = this.#strategy.decide(path, before);
    if (decision.kind === 'unchanged') return undefined;
    const leave = (reason: LeftReason) => void this.#kept.set(path, reason);
    const unsaved = before ? null : this.#now.whyAbsent(path);
    if (unsaved && statPath(pathIn(this.#project.store.project, path)) && !this.#isFolderNow(path))
      return leave({ kind: 'not-captured', cause: unsaved });
    if (decision.kind === 'leave') {
      // One row stands for all that an import lacks.
      const isCovered = this.#target.extra.skipped.has('') && this.#kept.has('.');
      return isCovered ? undefined : leave(decision.reason);
    }
    if (this.#isExcepted(path)) return leave({ kind: 'excepted' });
    if (this.#isInWorktree(path)) return leave({ kind: 'not-captured', cause: `in ${LINKED_WORKTREE}` });
    const { after, parties, rename, conflict } = decision;
    return { path, before, after, parties, rename, conflict };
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

  #planFolders(differing: readonly string[], files: readonly PlannedFile[]): FolderChange[] {
    const { project: root } = this.#project.store;
    const { paths } = this.#selection;
    const around = new Set(files.flatMap(({ path }) => [path, ...ancestors(path)]));
    const deleted = new Set(files.filter(({ after }) => !after).map(({ path }) => path));
    const written = new Set(files.flatMap(({ path, after }) => (after ? ancestors(path) : [])));
    const replaced = new Set(files.filter(({ after }) => after).map(({ path }) => path));
    const givesWay = (path: string) => [path, ...ancestors(path)].some((part) => replaced.has(part));
    return differing
      .map((path) => ({ path, before: this.#now.folder(path), after: this.#target.folder(path) }))
      .filter(({ path, before, after }) => {
        if (this.#isExcepted(path) || this.#isInWorktree(path)) return false;
        if (after === null && givesWay(path)) return true;
        const isChosen = this.#strategy.isWhole && isSelected(path, paths);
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
