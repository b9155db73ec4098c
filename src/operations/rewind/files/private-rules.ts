// What an operation may do to an ignored file. It is often the only copy, and often has the user's own changes in it, so
// it goes back only if nothing but the rewound work has touched it, and is deleted only if an edit tool made it.

import { ancestors, isWithin, parentPath } from '../../../base/project-paths.ts';
import type { Change } from '../../../store/changes.ts';
import type { SnapshotView } from '../../../store/snapshot.ts';
import type { LeftReason, PrivateReason } from '../codes.ts';
import { isIncluded, type Selection } from './inputs.ts';
import type { FileKind, Strategy } from './strategy.ts';

/** More files than this of one ignored folder, left for the same reason, are one row. */
const MOST_LISTED = 10;

export class PrivateRules {
  readonly #strategy: Strategy;
  readonly #selection: Selection;
  readonly #now: SnapshotView;
  readonly #target: SnapshotView;

  constructor(strategy: Strategy, selection: Selection, now: SnapshotView, target: SnapshotView) {
    this.#strategy = strategy;
    this.#selection = selection;
    this.#now = now;
    this.#target = target;
  }

  /** A file that the target's rules would ignore counts too, since it is captured today only because a rule has gone. */
  isPrivate({ path, before, after }: Change): boolean {
    if ((after ?? before)?.ignored === 'large') return false;
    // A checkpoint from a version without private files has no private root. Its edited files are restored without
    // these rules, as that version did.
    if (after) return after.ignored !== undefined && this.#target.private.root !== undefined;
    // The target's tree needs that name for a folder.
    if (this.#target.folder(path) !== null) return false;
    if (before?.ignored) return true;
    if (this.#strategy.isMerging || !this.#target.private.root) return false;
    return this.#target.extra.rulesIn(parentPath(path)).ignores(path, false);
  }

  /** Restoring `src` does not name `src/.env`, and restoring an ignored folder names all that is in it. */
  isNamed(path: string): boolean {
    const { paths } = this.#selection;
    const names = (named: string) => named === path || (isWithin(path, named) && this.#isIgnoredFolder(named));
    return paths.some(names) || isIncluded(this.#selection, path);
  }

  kindOf(path: string): FileKind {
    if (!this.isPrivate({ path, before: this.#now.file(path), after: this.#target.file(path) })) return 'tree';
    if (this.isNamed(path)) return 'named';
    const views = [this.#now, this.#target];
    const isEdited = views.some((view) => view.private.named.states.has(path));
    return !isEdited && views.some((view) => view.private.outputFolderOf(path) !== null) ? 'output' : 'private';
  }

  /** Null when the change may be made. */
  whyNot(change: Change): PrivateReason | null {
    if (!this.isPrivate(change) || ['named', 'output'].includes(this.kindOf(change.path))) return null;
    const othersChange = this.#strategy.settles(change.path) ? null : this.#strategy.othersChange(change.path);
    return othersChange ?? this.whyNotDelete(change);
  }

  whyNotDelete({ path, after }: Change): PrivateReason | null {
    return after || this.#strategy.isMadeByEdit(path) ? null : { kind: 'private', cause: 'not-made-by-edit' };
  }

  /**
   * Replaces the rows of many files in one ignored folder with one row for the folder, so that they do not flood the
   * plan.
   */
  groupByFolder(kept: Map<string, LeftReason>): void {
    const groups = new Map<string, { folder: string; reason: PrivateReason; paths: string[] }>();
    for (const [path, reason] of kept) {
      if (reason.kind !== 'private') continue;
      const folder = ancestors(path).find((outer) => this.#isIgnoredFolder(outer));
      if (!folder) continue;
      const key = JSON.stringify([folder, reason]);
      const group = groups.get(key) ?? { folder, reason, paths: [] };
      group.paths.push(path);
      groups.set(key, group);
    }
    for (const { folder, reason, paths } of [...groups.values()].sort((a, b) => b.paths.length - a.paths.length)) {
      if (paths.length <= MOST_LISTED || kept.has(folder)) continue;
      for (const path of paths) kept.delete(path);
      kept.set(folder, { ...reason, files: paths.length });
    }
  }

  #isIgnoredFolder(path: string): boolean {
    return [this.#now, this.#target].some((view) => view.folder(path) === null && view.anyFolder(path) !== null);
  }
}
