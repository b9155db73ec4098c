// The code half of a plan.

import fs from 'node:fs';
import { brokenAncestor, nameOf, pathIn, readFolder, statPath } from '../../adapters/workspace/read-file.ts';
import type { FolderChange } from '../../adapters/workspace/write-files.ts';
import { Refusal } from '../../base/errors.ts';
import { isTemporaryName } from '../../base/files.ts';
import { ancestors, childPath, comparePaths, isSelected } from '../../base/project-paths.ts';
import { differences } from '../../store/changes.ts';
import { DamagedObject } from '../../store/objects.ts';
import { IGNORED, type Skipped, type Snapshot, type SnapshotView } from '../../store/snapshot.ts';
import { takeSnapshot } from '../capture/take-snapshot.ts';
import type { Project } from '../context.ts';
import type { PlannedFile, Request } from './plan.ts';
import { CONFLICT, isMerging } from './plan.ts';
import { noteUncovered } from './uncovered.ts';
import type { Wishes } from './wishes.ts';

export interface FilesPlan {
  readonly files: PlannedFile[];
  readonly folders: FolderChange[];
  readonly kept: Skipped[];
  readonly notes: string[];
}

/**
 * The files as they are now. Whatever a restore of `target` would overwrite is captured, even if it is ignored today,
 * so `edited` names more than the edited files.
 */
export function snapshotForRestore(project: Project, target: Snapshot): { snapshot: Snapshot; edited: string[] } {
  const { store } = project;
  const wanted = store.snapshots.view(target);
  const edited = [...wanted.extra.edited.keys()];
  const snapshot = takeSnapshot(project, { edited });
  const now = store.snapshots.view(snapshot);
  const hidden = differences(store, now, wanted).files.flatMap(({ path, before }) => {
    if (before) return [];
    const blocker = brokenAncestor(store.project, path);
    const inTheWay = blocker && statPath(pathIn(store.project, blocker)) ? [blocker] : [];
    return [path, ...inTheWay].filter((candidate) => !now.file(candidate) && now.whyAbsent(candidate) === IGNORED);
  });
  edited.push(...hidden);
  return { snapshot: hidden.length > 0 ? takeSnapshot(project, { edited }) : snapshot, edited };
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

function whyBlocked(root: string, path: string, deleted: ReadonlySet<string>): string | undefined {
  const blocker = brokenAncestor(root, path);
  if (blocker !== undefined) {
    return deleted.has(blocker) || !statPath(pathIn(root, blocker)) ? undefined : `${blocker} is not a folder`;
  }
  const stats = statPath(pathIn(root, path));
  const isFolder = stats instanceof fs.Stats && stats.isDirectory();
  return isFolder && hasSurvivors(root, path, deleted) ? 'a folder with other files is in its place' : undefined;
}

/** Turns what is wished for each file into what can safely be done. */
export class FilesPlanner {
  readonly #project: Project;
  readonly #request: Request;
  readonly #now: SnapshotView;
  readonly #target: SnapshotView;
  readonly #wishes: Wishes;
  readonly #kept = new Map<string, string>();

  constructor(project: Project, request: Request, now: Snapshot, wishes: Wishes) {
    this.#project = project;
    this.#request = request;
    this.#now = project.store.snapshots.view(now);
    this.#target = project.store.snapshots.view(wishes.target);
    this.#wishes = wishes;
  }

  plan(): FilesPlan {
    const { store } = this.#project;
    const { paths = [] } = this.#request;
    this.#checkPathsExist(paths);
    const differing = differences(store, this.#now, this.#target);
    for (const { path, reason } of isMerging(this.#request.kind)
      ? []
      : [...this.#target.skipped(), ...this.#now.skipped()]) {
      if (isSelected(path, paths)) this.#kept.set(path, reason);
    }
    for (const path of paths)
      if (!this.#target.file(path) && this.#target.whyAbsent(path) === IGNORED)
        this.#kept.set(path, 'ignored at that checkpoint');
    const wanted = [...new Set(this.#wishes.paths(differing.files.map(({ path }) => path)))]
      .filter((path) => isSelected(path, paths))
      .sort(comparePaths)
      .flatMap((path) => this.#planFile(path) ?? []);
    const files = this.#withoutBlocked(wanted);
    for (const { path, before, after } of files) {
      for (const item of [after, before])
        if (item && !store.objects.tryRead(item.id)) throw new DamagedObject(item.id, path);
    }
    return {
      files,
      folders: this.#planFolders(differing.folders, files),
      kept: [...this.#kept].map(([path, reason]) => ({ path, reason })).sort((a, b) => comparePaths(a.path, b.path)),
      notes: [...this.#wishes.notes(files), ...noteUncovered(this.#project, this.#now, files)],
    };
  }

  #checkPathsExist(paths: readonly string[]): void {
    const { store } = this.#project;
    const isKnown = (path: string) =>
      statPath(pathIn(store.project, path)) ||
      this.#target.file(path) ||
      this.#target.whyAbsent(path) ||
      this.#target.folder(path) !== null ||
      store.summary().edited.some((edited) => isSelected(edited.path, [path]));
    const unknown = this.#request.kind === 'restore' ? paths.find((path) => !isKnown(path)) : undefined;
    if (unknown !== undefined) {
      throw new Refusal(
        `${unknown} is neither in that checkpoint nor in the project.`,
        'Check the spelling, or run `rewind-tui log -- PATH`.',
      );
    }
  }

  #planFile(path: string): PlannedFile | undefined {
    const before = this.#now.file(path);
    const leave = (reason: string) => void this.#kept.set(path, reason);
    const unsaved = before ? null : this.#now.whyAbsent(path);
    const wish = this.#wishes.wish(path, before);
    if (wish === undefined) return undefined;
    if (unsaved && statPath(pathIn(this.#project.store.project, path)) && !this.#isFolderNow(path))
      return leave(unsaved);
    // One row stands for all that an import lacks.
    if (typeof wish === 'string')
      return this.#target.extra.skipped.has('') && this.#kept.has('.') ? undefined : leave(wish);
    if (this.#request.except?.includes(path)) return leave('left as it is, by your choice');
    return { path, before, ...wish };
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
      const reason = before ? undefined : whyBlocked(this.#project.store.project, path, deleted);
      if (reason) this.#kept.set(path, isMerging(this.#request.kind) ? CONFLICT + reason : reason);
      else this.#kept.delete(path);
      return !reason;
    });
  }

  #planFolders(differing: readonly string[], files: readonly PlannedFile[]): FolderChange[] {
    const { project: root } = this.#project.store;
    const { paths = [] } = this.#request;
    const around = new Set(files.flatMap(({ path }) => [path, ...ancestors(path)]));
    const deleted = new Set(files.filter(({ after }) => !after).map(({ path }) => path));
    const written = new Set(files.flatMap(({ path, after }) => (after ? ancestors(path) : [])));
    const replaced = new Set(files.filter(({ after }) => after).map(({ path }) => path));
    const givesWay = (path: string) => [path, ...ancestors(path)].some((part) => replaced.has(part));
    return differing
      .map((path) => ({ path, before: this.#now.folder(path), after: this.#target.folder(path) }))
      .filter(({ path, before, after }) => {
        if (after === null && givesWay(path)) return true;
        const isChosen = this.#wishes.isWhole && isSelected(path, paths);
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
