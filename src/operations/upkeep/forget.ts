// Takes paths out of every checkpoint of a repository's worktrees, and their content out of the store. Ids and all else stay as they are.

import fs from 'node:fs';
import { brokenAncestor, pathIn } from '../../adapters/workspace/read-file.ts';
import { discardStatCache } from '../../adapters/workspace/stat-cache.ts';
import { Refusal } from '../../base/errors.ts';
import { readIfFile } from '../../base/files.ts';
import { childPath, isSelected, isWithin, parentPath } from '../../base/project-paths.ts';
import { listPaths } from '../../base/text.ts';
import { Timeline } from '../../model/timeline.ts';
import { isLocal } from '../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../store/entries.ts';
import { ownRulesIn } from '../../store/ignore-rules.ts';
import { changeReviewState, readReviewState, saveKeptFiles } from '../../store/review-state.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import { rulesFromNotes, type SnapshotView, snapshotOf } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { withoutPath } from '../../store/without-paths.ts';
import type { Context } from '../core/context.ts';
import { contextAt } from '../core/context.ts';
import { transact } from '../core/transaction.ts';
import { PrivateHistory } from '../gate/private-history.ts';
import { discardHistory, updateHistoryNow } from '../history/update.ts';
import { checkFitToDelete, deleteUnneeded, newGeneration } from './repack.ts';

export interface Forgetting {
  readonly paths: readonly string[];
  /** How many checkpoints hold any of the paths. */
  readonly checkpoints: number;
  /** Those that are in the project and are not barred, and so will be captured again. */
  readonly capturedAgain: string[];
  /** The store has copies of conversations. */
  readonly hasConversations: boolean;
  /** A sync or a publish has been made from this store. */
  readonly hasShared: boolean;
}

const holds = (view: SnapshotView, path: string): boolean =>
  view.file(path) !== null ||
  view.private.folder(path) !== null ||
  view.folder(path) !== null ||
  view.private.list().files.some((own) => isWithin(own, path));

export function foreseeForgetting({ store }: Context, paths: readonly string[]): Forgetting {
  if (paths.includes(''))
    throw new Refusal(
      'invalid',
      'That is the whole project.',
      '`rewind-tui projects forget .` deletes all its checkpoints.',
    );
  const places = store.everyPlace();
  const checkpoints = places.flatMap((place) => [...Timeline.of(place).oldestFirst()]);
  const held = checkpoints.map((checkpoint) => paths.filter((path) => holds(store.snapshots.view(checkpoint), path)));
  const missing = paths.filter((path) => !held.some((own) => own.includes(path)));
  if (missing.length > 0)
    throw new Refusal('not-found', `No checkpoint holds ${listPaths(missing)}, so nothing was changed.`);
  const isBarred = (path: string) => {
    const rules = rulesFromNotes((folder) => ({
      rewindignore: ownRulesIn(readIfFile(pathIn(store.project, childPath(folder, '.rewindignore')))),
    }));
    return rules(parentPath(path)).ignores(path, fs.lstatSync(pathIn(store.project, path)).isDirectory());
  };
  const isThere = (path: string) =>
    !brokenAncestor(store.project, path) && fs.lstatSync(pathIn(store.project, path), { throwIfNoEntry: false });
  return {
    paths,
    checkpoints: held.filter((own) => own.length > 0).length,
    capturedAgain: paths.filter((path) => isThere(path) && !isBarred(path)),
    hasConversations: checkpoints.some(({ anchor }) => anchor),
    hasShared: places.some(
      (place) => fs.existsSync(place.localPath('sync.json')) || Timeline.of(place).publications().length > 0,
    ),
  };
}

function withoutNames(checkpoint: Checkpoint, paths: readonly string[]): Checkpoint {
  if (!isLocal(checkpoint)) return checkpoint;
  const others = (list: readonly string[]) => list.filter((path) => !isSelected(path, paths));
  const authors = checkpoint.authors
    ?.map((group) => ({
      ...group,
      paths: others(group.paths),
      files: group.files - group.paths.length + others(group.paths).length,
    }))
    .filter(({ files }) => files > 0);
  return { ...checkpoint, authors, edited: checkpoint.edited && others(checkpoint.edited) };
}

/** Each snapshot is rewritten once, however often it is asked for. */
function rewriter(store: Store, paths: readonly string[]): (checkpoint: Checkpoint) => Checkpoint {
  const done = new Map<string, Snapshot>();
  return (checkpoint) => {
    const key = `${checkpoint.tree} ${checkpoint.extra}`;
    const snapshot =
      done.get(key) ?? paths.reduce((rest, path) => withoutPath(store, rest, path), snapshotOf(checkpoint));
    done.set(key, snapshot);
    return { ...withoutNames(checkpoint, paths), ...snapshot };
  };
}

async function forgetIn(project: Context, paths: readonly string[]): Promise<void> {
  const { store } = project;
  new PrivateHistory(store).keepTracesOf(paths);
  // The first pass does the slow work while hooks go on.
  const rewrite = rewriter(store, paths);
  for (const checkpoint of Timeline.of(store).oldestFirst()) rewrite(checkpoint);
  store.flush();
  await transact(project, (transaction) => {
    for (const checkpoint of Timeline.of(store).oldestFirst()) rewrite(checkpoint);
    store.objects.flush();
    transaction.rewriteJournal(store.journal.linesWith(rewrite));
    newGeneration(store);
    discardStatCache(store);
  });
  const isOther = ({ path }: { path: string }) => !isSelected(path, paths);
  saveKeptFiles(store, readReviewState(store).kept.filter(isOther));
  changeReviewState(store, ({ marks }) => ({ marks: marks.filter(isOther) }));
  fs.rmSync(store.cachePath('sync'), { recursive: true, force: true });
  discardHistory(store);
  await updateHistoryNow(project);
}

export function forgetPaths(project: Context, paths: readonly string[]): Promise<void> {
  const { store } = project;
  return store.withUpkeepLock(async () => {
    checkFitToDelete(store);
    for (const place of store.everyPlace())
      await forgetIn(place === store ? project : contextAt(project, place), paths);
    await deleteUnneeded(store, `No checkpoint holds ${listPaths(paths)} any more`);
  });
}
