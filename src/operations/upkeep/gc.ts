import fs from 'node:fs';
import { join } from 'node:path';
import { MEGABYTE } from '../../base/config/settings.ts';
import { DAY } from '../../base/durations.ts';
import { Refusal } from '../../base/errors.ts';
import { folderBytes } from '../../base/files.ts';
import type { Checkpoint, CheckpointId } from '../../store/entries.ts';
import { decodeEntry } from '../../store/journal.ts';
import type { Store } from '../../store/store.ts';
import type { Project } from '../context.ts';
import { discardHistory, updateHistoryNow } from '../inspect/git-history/update.ts';
import { transact } from '../transaction.ts';
import { reindexPacks } from './mend-packs.ts';
import { historyBytes, objectFiles, repack } from './repack.ts';
import { applyRetention, survivingArchives, survivors } from './retention.ts';
import { findLeftovers, sweep } from './sweep.ts';
import { thinnedLines } from './thin-journal.ts';

export interface CleanUp {
  readonly removed: number;
  readonly kept: number;
  readonly leftovers: number;
  readonly bytesBefore: number;
  readonly bytesAfter: number;
  /** The history is over its size limit, and all that is left of it must stay. */
  readonly overLimit: boolean;
}

const MANY_LOOSE_OBJECTS = 2000;
const MANY_PACKS = 20;

const allCheckpoints = (store: Store): Checkpoint[] => Array.from(store.journal.oldestFirst(), ({ entry }) => entry);
/** The checkpoints that have a name: pins, branch tips, the starts of worktrees, and the last one published to each branch. */
function namedIn(store: Store): Set<CheckpointId> {
  const { pins, branches, worktrees } = store.summary();
  const published = new Map(
    [...store.journal.ofType('published')].reverse().map(({ branch, checkpoint }) => [branch, checkpoint]),
  );
  return new Set([
    ...published.values(),
    ...pins.map(({ checkpoint }) => checkpoint),
    ...branches.map(({ tip }) => tip),
    ...worktrees.map(({ from }) => from),
  ]);
}

function hasDamagedLines(store: Store): boolean {
  for (const { bytes } of store.journal.lines()) if (!decodeEntry(bytes)) return true;
  return false;
}

/** For the clean-up that runs by itself: once a day, or sooner when there is much to pack. */
export function isCleanUpDue({ host, store }: Project): boolean {
  const modified = (path: string) => fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs;
  const last = modified(store.localPath('generation')) ?? modified(join(store.folder, 'store.json')) ?? 0;
  const { loose, packed } = objectFiles(store);
  return host.now() - last > DAY || loose.length > MANY_LOOSE_OBJECTS || packed.length / 3 > MANY_PACKS;
}

/** The fewest of the spare checkpoints that have to go for the history to fit. */
function overflow(
  { host, store, config }: Project,
  checkpoints: readonly Checkpoint[],
  spare: readonly CheckpointId[],
) {
  const limit = config['retention.megabytes'] * MEGABYTE;
  if (folderBytes(join(store.folder, 'objects')) <= limit) return { ids: [], overLimit: false };
  const archives = [...store.journal.ofType('archive')];
  const fits = (dropped: number) => {
    const staying = survivors(checkpoints, new Set(spare.slice(0, dropped)));
    return historyBytes(host, store, staying, survivingArchives(archives, staying)) <= limit;
  };
  let [low, high] = [0, spare.length];
  if (!fits(high)) return { ids: spare, overLimit: true };
  while (low < high) {
    const middle = (low + high) >> 1;
    if (fits(middle)) high = middle;
    else low = middle + 1;
  }
  return { ids: spare.slice(0, low), overLimit: false };
}

/** Decides again under the lock, since a checkpoint may have been pinned or rewound to meanwhile. */
function drop(project: Project, ids: readonly CheckpointId[]): Promise<number> {
  const { store } = project;
  return transact(project, (transaction) => {
    if (ids.length === 0) return 0;
    const checkpoints = allCheckpoints(store);
    const pinned = namedIn(store);
    const staying = new Set(survivors(checkpoints, new Set(ids.filter((id) => !pinned.has(id)))).map(({ id }) => id));
    const dropped = new Set(checkpoints.map(({ id }) => id).filter((id) => !staying.has(id)));
    if (dropped.size > 0) transaction.rewriteJournal(thinnedLines(store, dropped));
    return dropped.size;
  });
}

function retentionOf({ host, store, config }: Project) {
  const checkpoints = allCheckpoints(store);
  return { checkpoints, ...applyRetention(checkpoints, namedIn(store), config, host.now()) };
}

/** What `collectGarbage` would do. Sizes are as they are before packing, so it may name more than would really go. */
export function foreseeCleanUp(project: Project): CleanUp {
  const { host, store } = project;
  const { checkpoints, expired, spare } = retentionOf(project);
  const retained = survivors(checkpoints, new Set(expired));
  const { ids, overLimit } = overflow(project, retained, spare);
  const kept = survivors(checkpoints, new Set([...expired, ...ids])).length;
  const bytes = folderBytes(store.folder);
  return {
    removed: checkpoints.length - kept,
    kept,
    leftovers: findLeftovers(host, store).length,
    bytesBefore: bytes,
    bytesAfter: bytes,
    overLimit,
  };
}

export async function collectGarbage(project: Project): Promise<CleanUp> {
  const { host, store } = project;
  // The readable history is built again without what has gone, and is then packed with the rest.
  const pack = async (hasDropped: boolean) => {
    if (hasDropped || !project.config['history.enabled']) discardHistory(store);
    await updateHistoryNow(project);

    await repack(host, store);
  };
  return store.withUpkeepLock(async () => {
    const bytesBefore = folderBytes(store.folder);
    store.journal.noteIfLost();
    if (reindexPacks(host, store).length > 0)
      throw new Refusal('A pack of the store is damaged, so nothing is deleted.', 'Run `rewind-tui doctor`.');
    // A damaged line may be the only one to name some objects, and a person may yet mend it.
    if (hasDamagedLines(store))
      throw new Refusal('The journal has damaged lines, so nothing is deleted.', 'Run `rewind-tui doctor`.');
    let removed = await drop(project, retentionOf(project).expired);
    await pack(removed > 0);
    // Only now are the sizes those that will stay.
    const { checkpoints, spare } = retentionOf(project);
    const { ids, overLimit } = overflow(project, checkpoints, spare);
    if (ids.length > 0) {
      removed += await drop(project, ids);
      await pack(true);
    }
    fs.rmSync(store.cachePath('transcripts'), { recursive: true, force: true });
    const leftovers = await store.withLock(() => {
      const found = findLeftovers(host, store);
      sweep(found);
      return found.length;
    });
    return {
      removed,
      kept: store.summary().checkpoints,
      leftovers,
      bytesBefore,
      bytesAfter: folderBytes(store.folder),
      overLimit,
    };
  });
}
