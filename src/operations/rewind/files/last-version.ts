// Where the last version of a missing path is. `log -- PATH` lists a turn under the checkpoint before it, and a deletion by
// hand under the checkpoint that noticed it. Neither holds the last version, yet those are the ids that a user tries.

import { pathIn, statPath } from '../../../adapters/workspace/read-file.ts';
import { restorePathsCommand } from '../../../base/commands.ts';
import { Refusal } from '../../../base/errors.ts';
import { resolveLinks } from '../../../base/files.ts';
import { isSelected, isWithin } from '../../../base/project-paths.ts';
import { Timeline } from '../../../model/timeline.ts';
import { differences } from '../../../store/changes.ts';
import { authorsOf } from '../../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../../store/entries.ts';
import { type CheckpointId, shortId } from '../../../store/ids.ts';
import { type Snapshot, type SnapshotView, sameSnapshot } from '../../../store/snapshot.ts';
import type { Store } from '../../../store/store.ts';
import { isUnnamedPrivate, sameItem } from '../../../store/trees.ts';
import type { Context } from '../../core/context.ts';
import type { PlannedFile } from '../plan.ts';

/** Paths that are missing now, and whose last version a plan does not bring back. */
export interface LastVersion {
  readonly paths: readonly string[];
  /** The checkpoint that has it. */
  readonly checkpoint: CheckpointId;
  /** How they were at the plan's target. */
  readonly atTarget: 'not-captured' | 'gone' | 'older';
}

const holds = (view: SnapshotView, path: string): boolean => view.file(path) !== null || view.anyFolder(path) !== null;

function lastHolder(store: Store, path: string): Checkpoint | undefined {
  let checked: Snapshot | undefined;
  for (const checkpoint of Timeline.of(store).newestFirst()) {
    if (checked && sameSnapshot(checked, checkpoint)) continue;
    if (holds(store.snapshots.view(checkpoint), path)) return checkpoint;
    checked = checkpoint;
  }
  return undefined;
}

/** For a refusal of a path that was not found. Undefined if no checkpoint has ever held it. */
export function lastVersionHint({ host, store }: Context, path: string): string | undefined {
  const last = lastHolder(store, path);
  if (!last) return undefined;
  const at = { project: store.project, cwd: resolveLinks(host.cwd) };
  return `The last checkpoint that has it: \`${restorePathsCommand(at, shortId(last.id), [path])}\``;
}

/** For each named path that is missing now, the checkpoint with its last version, unless the plan brings back just that. */
function ofNamedPaths(
  store: Store,
  target: Checkpoint,
  named: readonly string[],
  planned: readonly PlannedFile[],
): LastVersion[] {
  const then = store.snapshots.view(target);
  const written = new Map(planned.map(({ path, after }) => [path, after]));
  return [...new Set(named)].flatMap((path): LastVersion[] => {
    const last = statPath(pathIn(store.project, path)) ? undefined : lastHolder(store, path);
    if (!last || last.id === target.id) return [];
    if (last.time <= target.time) {
      const wasGone = !holds(then, path) && !then.whyAbsent(path) && !written.has(path);
      return wasGone ? [{ paths: [path], checkpoint: last.id, atTarget: 'gone' }] : [];
    }
    const later = store.snapshots.view(last);
    const isNewer = (file: string) => {
      const item = later.file(file);
      return item !== null && !sameItem(item, written.get(file) ?? then.file(file));
    };
    const files = later.file(path) ? [{ path }] : differences(store, then, later).files;
    const hasNewer = files.some((file) => isWithin(file.path, path) && isNewer(file.path));
    return hasNewer ? [{ paths: [path], checkpoint: last.id, atTarget: 'older' }] : [];
  });
}

/**
 * A checkpoint that did not capture a private file cannot bring it back, but the one just before its deletion may.
 * `later` is oldest first.
 */
function ofUncapturedFiles(
  store: Store,
  target: Snapshot,
  later: readonly Checkpoint[],
  present: Snapshot,
  paths: readonly string[],
): LastVersion[] {
  const [then, now] = [store.snapshots.view(target), store.snapshots.view(present)];
  const isUnknownAndGone = (path: string) =>
    !then.file(path) && !now.file(path) && then.whyAbsent(path) && !now.whyAbsent(path);
  const holders = new Map<string, CheckpointId>();
  for (const [index, checkpoint] of later.entries()) {
    const before = later[index - 1];
    if (!before || before.extra === checkpoint.extra) continue;
    const authors = authorsOf(checkpoint) ?? [];
    for (const path of authors.flatMap((author) => author.paths))
      if (
        isSelected(path, paths) &&
        isUnknownAndGone(path) &&
        isUnnamedPrivate(store.snapshots.view(before).file(path))
      )
        holders.set(path, before.id);
  }
  const heldBy = (checkpoint: CheckpointId) => [...holders].flatMap(([path, id]) => (id === checkpoint ? [path] : []));
  return [...new Set(holders.values())].map((checkpoint) => ({
    atTarget: 'not-captured',
    paths: heldBy(checkpoint),
    checkpoint,
  }));
}

/** `later` has the checkpoints since the target, oldest first. `named` are the paths that the user has typed. */
export function findLastVersions(
  store: Store,
  [target, present]: readonly [Checkpoint, Snapshot],
  later: readonly Checkpoint[],
  { paths, named }: { readonly paths: readonly string[]; readonly named: readonly string[] },
  planned: readonly PlannedFile[],
): LastVersion[] {
  const uncaptured = ofUncapturedFiles(store, target, later, present, paths);
  const found = uncaptured.flatMap((version) => version.paths);
  const others = named.filter((path) => !found.some((file) => isWithin(file, path)));
  return [...uncaptured, ...ofNamedPaths(store, target, others, planned)];
}

export function checkPathsExist(project: Context, target: Snapshot, paths: readonly string[]): void {
  const { store } = project;
  const view = store.snapshots.view(target);
  const isKnown = (path: string) =>
    statPath(pathIn(store.project, path)) ||
    view.file(path) ||
    view.whyAbsent(path) ||
    view.ignores(path) ||
    view.anyFolder(path) !== null ||
    store.summary().edited.some((edited) => isSelected(edited.path, [path]));
  const unknown = paths.find((path) => !isKnown(path));
  if (unknown === undefined) return;
  const otherwise = unknown.startsWith('-') ? 'Options go before `--`.' : 'Check the spelling. No checkpoint has it.';
  throw new Refusal(
    'not-found',
    `${unknown} is neither in that checkpoint nor in the project.`,
    lastVersionHint(project, unknown) ?? otherwise,
  );
}
