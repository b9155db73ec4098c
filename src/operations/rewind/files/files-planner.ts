// Turns what a strategy wants for each file into what can safely be done.

import { belongsTo, serversOf } from '../../../adapters/workspace/database-servers.ts';
import { insideLinkedWorktree, LINKED_WORKTREE } from '../../../adapters/workspace/linked-worktrees.ts';
import { brokenAncestor, pathIn, statPath } from '../../../adapters/workspace/read-file.ts';
import { databaseOf, filesOfDatabase, isDatabaseFile } from '../../../adapters/workspace/sqlite.ts';
import { comparePaths, isSelected } from '../../../base/project-paths.ts';
import { differences } from '../../../store/changes.ts';
import { IGNORED, type Snapshot } from '../../../store/snapshot.ts';
import { isUnnamedPrivate } from '../../../store/trees.ts';
import type { Context } from '../../core/context.ts';
import type { LeftReason } from '../codes.ts';
import type { FilesPlan, PlannedFile } from '../plan.ts';
import { blockageOf, isFolderOnDisk } from './blockage.ts';
import { StoredContents } from './contents.ts';
import { planDatabases } from './databases.ts';
import { planFolders } from './folders.ts';
import type { PlanningInputs } from './inputs.ts';
import { isExcepted, type Selection } from './inputs.ts';
import { dropsOptOut } from './opt-outs.ts';
import { PrivateRules } from './private-rules.ts';
import type { Strategy } from './strategy.ts';

type FileChanges = Pick<FilesPlan, 'files' | 'folders' | 'kept'> & {
  /** The private files that the target did not capture, and may well have had. */
  readonly unknown: readonly string[];
};

class FilesPlanner {
  readonly #project: Context;
  readonly #inputs: PlanningInputs;
  readonly #unknown: string[] = [];
  readonly #kept = new Map<string, LeftReason>();

  constructor(project: Context, inputs: PlanningInputs) {
    this.#project = project;
    this.#inputs = inputs;
  }

  plan(): FileChanges {
    const { store } = this.#project;
    const { strategy, selection, rules, now, target } = this.#inputs;
    const differing = differences(store, now, target);
    this.#noteUncaptured();

    const paths = [...new Set(strategy.paths(differing.files.map(({ path }) => path)))];
    const contents = new StoredContents(store);
    const databases = this.#databasesAmong(paths, contents);
    const single = paths
      .filter((path) => isSelected(path, selection.paths) && !databases.has(databaseOf(path)))
      .flatMap((path) => this.#planFile(path) ?? []);
    const grouped = planDatabases(this.#inputs, [...databases]);
    for (const { path, reason } of grouped.kept) this.#kept.set(path, reason);

    const servers = serversOf(
      this.#inputs.root,
      single.map(({ path }) => path),
    );
    for (const [path, { pid, program }] of servers) this.#kept.set(path, { kind: 'database-open', pid, program });
    const unserved = single.filter(({ path }) => ![...servers.keys()].some((database) => belongsTo(path, database)));

    const files = this.#withoutBlocked([...unserved, ...grouped.files].sort((a, b) => comparePaths(a.path, b.path)));
    for (const file of files) contents.check(file);
    rules.groupByFolder(this.#kept);
    return {
      files,
      folders: planFolders(this.#inputs, differing.folders, files),
      kept: [...this.#kept].map(([path, reason]) => ({ path, reason })).sort((a, b) => comparePaths(a.path, b.path)),
      unknown: this.#unknown.sort(),
    };
  }

  /** Selecting any file of a database selects them all. A database that the target did not capture counts as plain files. */
  #databasesAmong(paths: readonly string[], contents: StoredContents): Set<string> {
    const { selection, now, target, isInWorktree } = this.#inputs;
    const candidates = new Set(paths.map(databaseOf));
    return new Set(
      [...candidates].filter((path) => {
        if (!filesOfDatabase(path).some((member) => isSelected(member, selection.paths))) return false;
        const [before, after] = [now.file(path), target.file(path)];
        if (isInWorktree(path) || (!after && target.whyAbsent(path))) return false;
        return contents.isDatabase(after) || contents.isDatabase(before);
      }),
    );
  }

  #noteUncaptured(): void {
    const { strategy, selection, now, target } = this.#inputs;
    const skipped = strategy.isMerging ? [] : [...target.uncaptured(), ...now.uncaptured()];
    for (const { path, reason } of skipped) {
      // A linked worktree is another project, so a plan for the whole of this one leaves nothing out by passing over it.
      if (reason === LINKED_WORKTREE && selection.paths.length === 0) continue;
      if (isSelected(path, selection.paths)) this.#kept.set(path, { kind: 'not-captured', cause: reason });
    }
    for (const { path, reason } of strategy.isMerging ? [] : target.private.compare(now.private).restamped) {
      const isOfNote = isSelected(path, selection.paths) && target.private.outputFolderOf(path) === null;
      if (isOfNote && !target.file(path)) this.#kept.set(path, { kind: 'changed-uncaptured', omission: reason });
    }
    // A path that the user has named gets a row even if neither snapshot holds it, so that the plan says why it stays.
    for (const path of selection.paths) {
      if (this.#wasIgnored(path)) this.#kept.set(path, { kind: 'not-captured-then', cause: IGNORED });
    }
  }

  #wasIgnored(path: string): boolean {
    const { now, target } = this.#inputs;
    if (target.file(path)) return false;
    if (target.whyAbsent(path) === IGNORED) return true;
    const isHeld = [target, now].some((view) => view.file(path) || view.anyFolder(path) !== null);
    return !isHeld && target.ignores(path);
  }

  /** Undefined when the file is not written. If the user should know why, the reason is recorded. */
  #planFile(path: string): PlannedFile | undefined {
    const { strategy, selection, rules, now, target, isInWorktree } = this.#inputs;
    const before = now.file(path);
    const decision = strategy.decide(path, before, rules.kindOf(path));
    if (decision.kind === 'unchanged') return undefined;

    const leave = (reason: LeftReason) => void this.#kept.set(path, reason);
    // No safety checkpoint holds an uncaptured file, so overwriting one could not be undone.
    const whyUncaptured = before ? null : now.whyAbsent(path);
    if (whyUncaptured && this.#isFileOnDisk(path)) {
      // A private folder that is left out as a whole gets one row, not one for each file.
      const omitted = isUnnamedPrivate(target.file(path)) ? now.private.omission(path) : null;
      if (omitted) return void this.#kept.set(omitted.path, { kind: 'not-captured-now', omission: omitted.reason });
      return leave({ kind: 'not-captured', cause: whyUncaptured });
    }
    if (decision.kind === 'leave') {
      if (isUnnamedPrivate(before) && decision.reason.kind === 'not-captured-then')
        return void this.#unknown.push(path);
      // An imported checkpoint may be marked as incomplete at its root. The row for `.` then covers every file that it lacks.
      const isCovered = target.extra.skipped.has('') && this.#kept.has('.');
      return isCovered ? undefined : leave(decision.reason);
    }
    if (isExcepted(selection, path)) return leave({ kind: 'excepted' });
    if (isInWorktree(path)) return leave({ kind: 'not-captured', cause: `in ${LINKED_WORKTREE}` });

    const { after, parties, rename, conflict } = decision;
    if (!rules.isNamed(path) && dropsOptOut(this.#project.store, { path, before, after }))
      return leave({ kind: 'opt-out' });
    const reason = rules.whyNot({ path, before, after }) ?? this.#whyNotWithoutDatabase(path);
    return reason ? leave(reason) : { path, before, after, parties, rename, conflict };
  }

  /** A database that is not captured stays as it is, and a log from another time would damage it. So its log stays too. */
  #whyNotWithoutDatabase(path: string): LeftReason | null {
    const database = databaseOf(path);
    if (database === path || !isDatabaseFile(this.#inputs.root, database)) return null;
    return { kind: 'database-part', path: database, cause: 'not captured' };
  }

  #isFileOnDisk(path: string): boolean {
    const { root } = this.#inputs;
    if (!statPath(pathIn(root, path))) return false;
    return !isFolderOnDisk(root, path) && brokenAncestor(root, path) === undefined;
  }

  #withoutBlocked(files: readonly PlannedFile[]): PlannedFile[] {
    const { root, strategy } = this.#inputs;
    const deleted = new Set(files.filter(({ after }) => !after).map(({ path }) => path));
    return files.filter(({ path, before }) => {
      const blockage = before ? null : blockageOf(root, path, deleted);
      if (blockage) this.#kept.set(path, strategy.isMerging ? { kind: 'conflict', conflict: blockage } : blockage);
      else this.#kept.delete(path);
      return !blockage;
    });
  }
}

export function planFileChanges(
  project: Context,
  strategy: Strategy,
  present: Snapshot,
  selection: Selection,
): FileChanges {
  const { project: root, snapshots } = project.store;
  const isInWorktree = insideLinkedWorktree(root);
  const now = snapshots.view(present);
  const target = snapshots.view(strategy.target);
  const rules = new PrivateRules(strategy, selection, now, target);
  return new FilesPlanner(project, { root, strategy, selection, rules, now, target, isInWorktree }).plan();
}
