// The snapshot that an operation leaves. What others have changed meanwhile may be missing from it, and is then found by
// the next checkpoint.

import type { Written } from '../../adapters/workspace/write-files.ts';
import { ancestors } from '../../base/project-paths.ts';
import { Timeline } from '../../model/timeline.ts';
import { differences } from '../../store/changes.ts';
import { type Snapshot, snapshotOf } from '../../store/snapshot.ts';
import { sameItem } from '../../store/trees.ts';
import type { Context } from '../core/context.ts';
import { takeSnapshot } from '../core/take-snapshot.ts';
import { presentFiles } from '../recorder/present-files.ts';
import { changesGit } from './git/plan-git.ts';
import type { Plan } from './plan.ts';
import type { Present } from './present.ts';

/** The target, if it differed in nothing but the files that have just been written. They need not be read again then. */
function reachedTarget({ store }: Context, plan: Plan, before: Snapshot, written: Written): Snapshot | undefined {
  const target = Timeline.of(store).find(plan.target);
  if (target?.extra !== before.extra || written.kept.length > 0 || changesGit(plan.git)) return undefined;
  const { files, folders } = differences(store, store.snapshots.view(before), store.snapshots.view(target));
  const planned = new Map(plan.files.map(({ path, after }) => [path, after]));
  const isWritten = files.every(({ path, after }) => planned.has(path) && sameItem(planned.get(path), after));
  const isAll = files.length === plan.files.length && folders.length === plan.folders.length;
  return isWritten && isAll ? snapshotOf(target) : undefined;
}

export function snapshotAfter(project: Context, plan: Plan, present: Present, written: Written): Snapshot {
  const { alsoCaptured: edited } = plan;
  const isWholeFolder = plan.bringsBack || plan.removesWorktree;
  const reached = isWholeFolder ? undefined : reachedTarget(project, plan, present.snapshot, written);
  if (reached) return reached;
  if (!present.isOwnScan) return presentFiles(project, 'reading', { edited }).snapshot;

  const paths = [...written.written, ...written.deleted, ...plan.folders.map(({ path }) => `${path}/`)];
  const dirty = new Set(paths.flatMap(ancestors));
  const isDirty = (folder: string) => dirty.has(folder);
  const hints = { isTouched: isDirty, isDirty, enter() {} };
  return takeSnapshot(project, { edited, watcher: isWholeFolder ? undefined : { during: (scan) => scan(hints) } });
}
