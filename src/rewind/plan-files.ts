// The code half of a plan.
import fs from 'node:fs';
import { takeSnapshot } from '../capture/checkpoint.ts';
import { differences } from '../store/changes.ts';
import { DamagedObject } from '../store/objects.ts';
import { IGNORED, type Skipped, type Snapshot, type SnapshotView } from '../store/snapshot.ts';
import { type Item, sameItem } from '../store/trees.ts';
import { Refusal } from '../system/errors.ts';
import { decodePath } from '../system/path-bytes.ts';
import { ancestors, childPath, comparePaths, isSelected } from '../system/project-paths.ts';
import { count } from '../system/text.ts';
import type { Project } from '../workspace/project.ts';
import { brokenAncestor, pathIn, readFolder, statPath } from '../workspace/read-file.ts';
import type { FolderChange } from '../workspace/write-files.ts';
import type { Ownership } from './ownership.ts';
import type { PlannedFile, Request } from './plan.ts';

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
    const path = childPath(folder, typeof entry.name === 'string' ? entry.name : decodePath(entry.name));
    return entry.isDirectory() ? hasSurvivors(root, path, deleted) : !deleted.has(path);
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

export class FilesPlanner {
  readonly #project: Project;
  readonly #request: Request;
  readonly #now: SnapshotView;
  readonly #target: SnapshotView;
  readonly #ownership: Ownership;
  readonly #onlyAgent: boolean;
  readonly #kept = new Map<string, string>();
  readonly #fromFirstCapture: string[] = [];

  constructor(
    project: Project,
    request: Request,
    views: { now: Snapshot; target: Snapshot },
    ownership: Ownership,
    onlyAgent: boolean,
  ) {
    this.#project = project;
    this.#request = request;
    this.#now = project.store.snapshots.view(views.now);
    this.#target = project.store.snapshots.view(views.target);
    this.#ownership = ownership;
    this.#onlyAgent = onlyAgent;
  }

  plan(): FilesPlan {
    const { store } = this.#project;
    const { paths = [] } = this.#request;
    this.#checkPathsExist(paths);
    const differing = differences(store, this.#now, this.#target);
    const candidates = new Set([
      ...differing.files.map(({ path }) => path),
      ...store.summary().edited.map(({ path }) => path),
      ...(this.#onlyAgent ? this.#ownership.paths() : []),
    ]);
    for (const { path, reason } of [...this.#target.skipped(), ...this.#now.skipped()]) {
      if (isSelected(path, paths)) this.#kept.set(path, reason);
    }
    const wanted = [...candidates]
      .filter((path) => isSelected(path, paths))
      .sort(comparePaths)
      .flatMap((path) => this.#planFile(path) ?? []);
    const files = this.#withoutBlocked(wanted);
    for (const { path, before, after } of files) {
      for (const item of [after, before])
        if (item && !store.objects.tryRead(item.id)) throw new DamagedObject(item.id, path);
    }
    const first = files.filter(({ path }) => this.#fromFirstCapture.includes(path)).map(({ path }) => path);
    return {
      files,
      folders: this.#planFolders(differing.folders, files),
      kept: [...this.#kept].map(([path, reason]) => ({ path, reason })).sort((a, b) => comparePaths(a.path, b.path)),
      notes: first.length === 0 ? [] : [firstCaptureNote(first)],
    };
  }

  #checkPathsExist(paths: readonly string[]): void {
    const { store } = this.#project;
    const isKnown = (path: string) =>
      statPath(pathIn(store.project, path)) ||
      this.#target.file(path) ||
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
    const whole = this.#stateAtTarget(path);
    const leave = (reason: string) => void this.#kept.set(path, reason);
    if (typeof whole === 'string') return before ? leave(`${whole} at that checkpoint`) : undefined;
    const own = this.#onlyAgent ? this.#ownership.statesBeforeOwner(path) : [whole];
    const after = own.length > 0 ? (own.at(-1) ?? null) : before;
    if (sameItem(before, after)) {
      return sameItem(before, whole) ? undefined : leave(changedBy(this.#ownership.lastAuthor(path)));
    }
    const unsaved = before ? null : this.#now.whyAbsent(path);
    if (unsaved && statPath(pathIn(this.#project.store.project, path)) && !this.#isFolderNow(path))
      return leave(unsaved);
    if (this.#request.except?.includes(path)) return leave('left as it is, by your choice');
    return { path, before, after, by: this.#ownership.describe(path) };
  }

  #isFolderNow(path: string): boolean {
    const stats = statPath(pathIn(this.#project.store.project, path));
    return (
      (stats instanceof fs.Stats && stats.isDirectory()) ||
      brokenAncestor(this.#project.store.project, path) !== undefined
    );
  }

  /** The file at the target, null if it did not exist, or why the target does not know. */
  #stateAtTarget(path: string): Item | null | string {
    const held = this.#target.file(path);
    const reason = held ? null : this.#target.whyAbsent(path);
    if (!reason) return held;
    const { store } = this.#project;
    const edited = reason === IGNORED ? store.summary().edited.find((known) => known.path === path) : undefined;
    if (!edited) return reason;
    const first = store.snapshots.view(edited.snapshot);
    this.#fromFirstCapture.push(path);
    return first.file(path) ?? first.whyAbsent(path);
  }

  #withoutBlocked(files: readonly PlannedFile[]): PlannedFile[] {
    const deleted = new Set(files.filter(({ after }) => !after).map(({ path }) => path));
    return files.filter(({ path, before }) => {
      const reason = before ? undefined : whyBlocked(this.#project.store.project, path, deleted);
      if (reason) this.#kept.set(path, reason);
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
        const isChosen = !this.#onlyAgent && isSelected(path, paths);
        if (!isChosen && !(around.has(path) && (before === null || after === null))) return false;
        if (after === null)
          return (
            givesWay(path) ||
            (!this.#target.whyAbsent(path, true) && !written.has(path) && !hasSurvivors(root, path, deleted))
          );
        return (
          before !== null ||
          deleted.has(path) ||
          !statPath(pathIn(root, path)) ||
          brokenAncestor(root, path) !== undefined
        );
      });
  }
}

const changedBy = (author: string): string =>
  author === 'uncertain' ? 'uncertain who changed it' : `changed by ${author}`;

function firstCaptureNote(paths: readonly string[]): string {
  const what = paths.length === 1 ? paths[0] : count(paths.length, 'ignored file');
  return `That checkpoint is older than the first capture of ${what}, so the state before the agent's first edit is used.`;
}
