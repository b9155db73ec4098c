// Clean-up: drops the checkpoints that have expired, packs the store, and then drops more if it is still too large.

import fs from 'node:fs';
import { MEGABYTE } from '../../base/config/settings.ts';
import { Refusal } from '../../base/errors.ts';
import { folderBytes } from '../../base/files.ts';
import { allCheckpoints } from '../../model/checkpoints.ts';
import { survivors } from '../../model/survivors.ts';
import { decodeEntry } from '../../store/journal.ts';
import { storesFolder } from '../../store/locations.ts';
import { Store } from '../../store/store.ts';
import type { Context } from '../context.ts';
import { contextOf } from '../context.ts';
import { notePrivateHistory } from '../gate/private-history.ts';
import { discardHistory, updateHistoryNow } from '../inspect/git-history/update.ts';
import { dropCheckpoints, namedIn, type Removal } from './drop-checkpoints.ts';
import { pruneKeptCommits } from './kept-commits.ts';
import { reindexPacks } from './mend-packs.ts';
import { listProjects } from './projects.ts';
import { historyBytes, repack } from './repack.ts';
import { applyRetention, survivingArchives } from './retention.ts';
import { noteCleanedUp } from './schedule.ts';
import { findLeftovers, sweepLeftovers } from './sweep.ts';

export interface CleanUp {
  readonly removed: number;
  readonly kept: number;
  readonly leftovers: number;
  readonly bytesBefore: number;
  readonly bytesAfter: number;
  /** The store, or all stores together, are over their limit, and all that is left must stay. */
  readonly overLimit: boolean;
}

function hasDamagedLines(store: Store): boolean {
  for (const { bytes } of store.journal.lines()) if (!decodeEntry(bytes)) return true;
  return false;
}

export function checkFitToDelete({ host, store }: Context): void {
  store.journal.noteIfLost();
  if (reindexPacks(host, store).length > 0)
    throw new Refusal('damaged', 'A pack of the store is damaged, so nothing is deleted.', 'Run `rewind-tui doctor`.');
  // A damaged line may be the only one to name some objects, and a person may yet mend it.
  if (hasDamagedLines(store))
    throw new Refusal('damaged', 'The journal has damaged lines, so nothing is deleted.', 'Run `rewind-tui doctor`.');
}

/** What can be made again is the first to go. */
function emptyCaches(store: Store, limit: number): void {
  fs.rmSync(store.cachePath('transcripts'), { recursive: true, force: true });
  if (folderBytes(store.folder) > limit) fs.rmSync(store.cachePath('sync'), { recursive: true, force: true });
}

/**
 * The fewest checkpoints that have to go, beside the expired ones, for the store to fit. Dropping history does not shrink
 * the present files or the copies of commits. So where those take most of the limit, the history still gets half of it.
 */
function overflow({ host, store }: Context, retention: ReturnType<typeof retentionOf>, limit: number): Removal {
  const { checkpoints, expired } = retention;
  const bytes = folderBytes(store.folder);
  if (bytes <= limit) return { ids: expired, keepsAuthors: true };
  const spare = retention.spare();
  const archives = [...store.journal.ofType('archive')];
  const room = Math.max(limit / 2, limit - (bytes - historyBytes(host, store, checkpoints, archives)));
  const idsWith = (more: number) => [...expired, ...spare.slice(0, more)];
  const fits = (more: number, keepsAuthors: boolean) => {
    const { staying } = survivors(store, checkpoints, new Set(idsWith(more)), keepsAuthors);
    return historyBytes(host, store, staying, survivingArchives(archives, staying)) <= room;
  };
  // Authorship is given up only where that is what makes the history fit.
  const keepsAuthors = [true, false].find((choice) => fits(spare.length, choice));
  if (keepsAuthors === undefined) return { ids: idsWith(spare.length), keepsAuthors: true };
  let [low, high] = [0, spare.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (fits(middle, keepsAuthors)) high = middle;
    else low = middle + 1;
  }
  return { ids: idsWith(low), keepsAuthors };
}

const limitOf = ({ config }: Context): number => config['retention.megabytes'] * MEGABYTE;

function retentionOf({ host, store, config }: Context) {
  const checkpoints = allCheckpoints(store);
  return { checkpoints, ...applyRetention(store, checkpoints, namedIn(store), config, host.now()) };
}

/** What `collectGarbage` would do. Sizes are as they are before packing, so it may name more than would really go. */
export function foreseeCleanUp(project: Context): CleanUp {
  const { host, store } = project;
  const retention = retentionOf(project);
  const { checkpoints } = retention;
  const { ids, keepsAuthors } = overflow(project, retention, limitOf(project));
  const { staying } = survivors(store, checkpoints, new Set(ids), keepsAuthors);
  const kept = staying.length;
  const bytes = folderBytes(store.folder);
  const archives = [...store.journal.ofType('archive')];
  const freed = () =>
    historyBytes(host, store, checkpoints, archives) -
    historyBytes(host, store, staying, survivingArchives(archives, staying));
  const overLimit = bytes > limitOf(project) && bytes - freed() > limitOf(project);
  return {
    removed: checkpoints.length - kept,
    kept,
    leftovers: findLeftovers(host, store).length,
    bytesBefore: bytes,
    bytesAfter: bytes,
    overLimit,
  };
}

async function cleanUpStore(project: Context, limit: number): Promise<CleanUp> {
  const { host, store } = project;
  // The readable history is built again without what has gone, and is then packed with the rest.
  const pack = async (hasDropped: boolean) => {
    if (hasDropped || !project.config['history.enabled']) discardHistory(store);
    await updateHistoryNow(project);
    noteCleanedUp(store, (await repack(host, store)).kept);
  };
  return store.withUpkeepLock(async () => {
    const bytesBefore = folderBytes(store.folder);
    checkFitToDelete(project);
    notePrivateHistory(store);
    const expired = await dropCheckpoints(project, { ids: retentionOf(project).expired, keepsAuthors: true });
    await pack(expired !== null);
    await pruneKeptCommits(project);
    let leftovers = await sweepLeftovers(host, store);
    emptyCaches(store, limit);
    // Packing shrinks the objects, so the size limit is checked only now.
    const retention = retentionOf(project);
    const removal = overflow(project, retention, limit);
    const hasMore = removal.ids.length > retention.expired.length || !removal.keepsAuthors;
    const overflowed = hasMore ? await dropCheckpoints(project, removal) : null;
    if (overflowed !== null) {
      await pack(true);
      await pruneKeptCommits(project);
      leftovers += await sweepLeftovers(host, store);
      emptyCaches(store, limit);
    }
    const bytesAfter = folderBytes(store.folder);
    return {
      removed: (expired ?? 0) + (overflowed ?? 0),
      kept: store.summary().checkpoints,
      leftovers,
      bytesBefore,
      bytesAfter,
      overLimit: bytesAfter > limit,
    };
  });
}

/** Shrinks the stores that were used longest ago, until all of them fit. Returns false if they cannot. */
async function fitAllStores({ host, config }: Context): Promise<boolean> {
  const excess = () => folderBytes(storesFolder(host)) - config['retention.totalMegabytes'] * MEGABYTE;
  if (excess() <= 0) return true;
  for (const { project, store: folder, checkpoints, bytes } of listProjects(host).reverse()) {
    if (checkpoints === null) continue;
    try {
      await cleanUpStore(contextOf(host, new Store(folder, project)), Math.max(0, bytes - excess()));
    } catch (error) {
      // That store is busy or damaged, or its settings are broken.
      if (!(error instanceof Refusal)) throw error;
    }
    if (excess() <= 0) return true;
  }
  return false;
}

export async function collectGarbage(project: Context): Promise<CleanUp> {
  const { store } = project;
  const own = await cleanUpStore(project, limitOf(project));
  const allFit = await fitAllStores(project);
  const kept = store.summary().checkpoints;
  const removed = own.removed + Math.max(0, own.kept - kept);
  return { ...own, removed, kept, bytesAfter: folderBytes(store.folder), overLimit: own.overLimit || !allFit };
}
