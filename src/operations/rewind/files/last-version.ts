// Where the last version of a missing path is. `log -- PATH` lists a turn under the checkpoint before it, and a deletion by
// hand under the checkpoint that noticed it. Neither holds the last version, yet those are the ids that a user tries.

import { pathIn, statPath } from '../../../adapters/workspace/read-file.ts';
import { restorePathsCommand } from '../../../base/commands.ts';
import { Refusal } from '../../../base/errors.ts';
import { resolveLinks } from '../../../base/files.ts';
import { isSelected, isWithin } from '../../../base/project-paths.ts';
import { Timeline } from '../../../model/timeline.ts';
import { differences } from '../../../store/changes.ts';
import type { Checkpoint } from '../../../store/entries.ts';
import { shortId } from '../../../store/ids.ts';
import { type Snapshot, type SnapshotView, sameSnapshot } from '../../../store/snapshot.ts';
import type { Store } from '../../../store/store.ts';
import { sameItem } from '../../../store/trees.ts';
import type { Context } from '../../core/context.ts';
import type { PlanNote } from '../codes.ts';
import type { PlannedFile } from '../plan.ts';

type LastVersionNote = Extract<PlanNote, { kind: 'recorded-earlier' | 'newer-version' }>;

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
export function lastVersionNotes(
  store: Store,
  target: Checkpoint,
  named: readonly string[],
  planned: readonly PlannedFile[],
): LastVersionNote[] {
  const then = store.snapshots.view(target);
  const written = new Map(planned.map(({ path, after }) => [path, after]));
  return [...new Set(named)].flatMap((path): LastVersionNote[] => {
    const last = statPath(pathIn(store.project, path)) ? undefined : lastHolder(store, path);
    if (!last || last.id === target.id) return [];
    if (last.time <= target.time) {
      const wasGone = !holds(then, path) && !then.whyAbsent(path) && !written.has(path);
      return wasGone ? [{ kind: 'recorded-earlier', path, checkpoint: last.id }] : [];
    }
    const later = store.snapshots.view(last);
    const isNewer = (file: string) => {
      const item = later.file(file);
      return item !== null && !sameItem(item, written.get(file) ?? then.file(file));
    };
    const files = later.file(path) ? [{ path }] : differences(store, then, later).files;
    const hasNewer = files.some((file) => isWithin(file.path, path) && isNewer(file.path));
    return hasNewer ? [{ kind: 'newer-version', path, checkpoint: last.id }] : [];
  });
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
