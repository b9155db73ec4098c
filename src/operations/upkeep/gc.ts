// Clean-up: drops the checkpoints that have expired, packs the store, and then drops more if it is still too large.

import fs from 'node:fs';
import { join } from 'node:path';
import { MEGABYTE } from '../../base/config/settings.ts';
import { Refusal } from '../../base/errors.ts';
import { folderBytes } from '../../base/files.ts';
import { allCheckpoints } from '../../model/checkpoints.ts';
import { survivors } from '../../model/survivors.ts';
import { decodeEntry } from '../../store/journal.ts';
import type { Store } from '../../store/store.ts';
import type { Context } from '../context.ts';
import { discardHistory, updateHistoryNow } from '../inspect/git-history/update.ts';
import { dropCheckpoints, namedIn, type Removal } from './drop-checkpoints.ts';
import { pruneKeptCommits } from './kept-commits.ts';
import { reindexPacks } from './mend-packs.ts';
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
  /** The history is over its size limit, and all that is left of it must stay. */
  readonly overLimit: boolean;
}

function hasDamagedLines(store: Store): boolean {
  for (const { bytes } of store.journal.lines()) if (!decodeEntry(bytes)) return true;
  return false;
}

/** The fewest checkpoints that have to go, beside the expired ones, for the history to fit. */
function overflow(
  project: Context,
  { checkpoints, expired, spare }: ReturnType<typeof retentionOf>,
): Removal & { readonly overLimit: boolean } {
  const { host, store, config } = project;
  const limit = config['retention.megabytes'] * MEGABYTE;
  if (folderBytes(join(store.folder, 'objects')) <= limit)
    return { ids: expired, keepsAuthors: true, overLimit: false };
  const archives = [...store.journal.ofType('archive')];
  const idsWith = (more: number) => [...expired, ...spare.slice(0, more)];
  const fits = (more: number, keepsAuthors: boolean) => {
    const { staying } = survivors(store, checkpoints, new Set(idsWith(more)), keepsAuthors);
    return historyBytes(host, store, staying, survivingArchives(archives, staying)) <= limit;
  };
  // Authorship is given up only where that is what makes the history fit.
  const keepsAuthors = [true, false].find((choice) => fits(spare.length, choice));
  if (keepsAuthors === undefined) return { ids: idsWith(spare.length), keepsAuthors: true, overLimit: true };
  let [low, high] = [0, spare.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (fits(middle, keepsAuthors)) high = middle;
    else low = middle + 1;
  }
  return { ids: idsWith(low), keepsAuthors, overLimit: false };
}

function retentionOf({ host, store, config }: Context) {
  const checkpoints = allCheckpoints(store);
  return { checkpoints, ...applyRetention(checkpoints, namedIn(store), config, host.now()) };
}

/** What `collectGarbage` would do. Sizes are as they are before packing, so it may name more than would really go. */
export function foreseeCleanUp(project: Context): CleanUp {
  const { host, store } = project;
  const retention = retentionOf(project);
  const { checkpoints } = retention;
  const { ids, keepsAuthors, overLimit } = overflow(project, retention);
  const kept = survivors(store, checkpoints, new Set(ids), keepsAuthors).staying.length;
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

export async function collectGarbage(project: Context): Promise<CleanUp> {
  const { host, store } = project;
  // The readable history is built again without what has gone, and is then packed with the rest.
  const pack = async (hasDropped: boolean) => {
    if (hasDropped || !project.config['history.enabled']) discardHistory(store);
    await updateHistoryNow(project);
    noteCleanedUp(store, await repack(host, store));
  };
  return store.withUpkeepLock(async () => {
    const bytesBefore = folderBytes(store.folder);
    store.journal.noteIfLost();
    if (reindexPacks(host, store).length > 0)
      throw new Refusal(
        'damaged',
        'A pack of the store is damaged, so nothing is deleted.',
        'Run `rewind-tui doctor`.',
      );
    // A damaged line may be the only one to name some objects, and a person may yet mend it.
    if (hasDamagedLines(store))
      throw new Refusal('damaged', 'The journal has damaged lines, so nothing is deleted.', 'Run `rewind-tui doctor`.');
    const expired = await dropCheckpoints(project, { ids: retentionOf(project).expired, keepsAuthors: true });
    await pack(expired !== null);
    // Packing shrinks the objects, so the size limit is checked only now.
    const retention = retentionOf(project);
    const { overLimit, ...removal } = overflow(project, retention);
    const hasMore = removal.ids.length > retention.expired.length || !removal.keepsAuthors;
    const overflowed = hasMore ? await dropCheckpoints(project, removal) : null;
    if (overflowed !== null) await pack(true);
    await pruneKeptCommits(project);
    fs.rmSync(store.cachePath('transcripts'), { recursive: true, force: true });
    const leftovers = await sweepLeftovers(host, store);
    return {
      removed: (expired ?? 0) + (overflowed ?? 0),
      kept: store.summary().checkpoints,
      leftovers,
      bytesBefore,
      bytesAfter: folderBytes(store.folder),
      overLimit,
    };
  });
}
