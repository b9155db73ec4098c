// Clean-up: drops the checkpoints that have expired, packs the store, and then drops more if it is still too large.

import fs from 'node:fs';
import { discardStatCache } from '../../adapters/workspace/stat-cache.ts';
import { MEGABYTE } from '../../base/config/settings.ts';
import { Refusal } from '../../base/errors.ts';
import { folderBytes } from '../../base/files.ts';
import { survivors } from '../../model/survivors.ts';
import { Timeline } from '../../model/timeline.ts';
import { openStore } from '../../store/open-store.ts';
import { storesFolder } from '../../store/places.ts';
import type { Store } from '../../store/store.ts';
import { pruneKeptCommits } from '../capture/kept-commits.ts';
import type { Context } from '../core/context.ts';
import { contextAt, contextOf } from '../core/context.ts';
import { notePrivateHistory } from '../gate/private-history.ts';
import { discardHistory, updateHistoryNow } from '../history/update.ts';
import { dropCheckpoints, namedIn, type Removal } from './drop-checkpoints.ts';
import { forgetProject, listProjects, longGoneProjects } from './projects.ts';
import type { History } from './repack.ts';
import { checkFitToDelete, historyBytes, repack } from './repack.ts';
import { applyRetention, type Retention, survivingArchives } from './retention.ts';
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
  /** The other projects that lose checkpoints so that all stores fit. Beforehand: those that may, in that order. */
  readonly otherProjects: readonly string[];
}

/** What can be made again is the first to go. */
function emptyCaches(places: readonly Context[], isOverLimit: boolean): void {
  for (const { store } of places) {
    fs.rmSync(store.cachePath('transcripts'), { recursive: true, force: true });
    if (isOverLimit) fs.rmSync(store.cachePath('sync'), { recursive: true, force: true });
    if (!fs.existsSync(store.project)) discardStatCache(store);
  }
}

/** Each worktree has its own settings. The one that was used longest ago comes first, and is the first to give way. */
function placesOf(project: Context): Context[] {
  const lastUsed = ({ store }: Context) => store.summary().head?.time ?? '';
  const others = project.store.everyPlace().slice(1);
  const contexts = others.map((store) =>
    fs.existsSync(store.project) ? contextAt(project, store) : contextOf(project.host, store, project.config),
  );
  return [project, ...contexts].sort((a, b) => lastUsed(a).localeCompare(lastUsed(b)));
}

type PlaceRetention = Retention & History;

function retentionOf({ host, store, config }: Context): PlaceRetention {
  const oldestFirst = [...Timeline.of(store).oldestFirst()];
  const archives = Timeline.of(store).archives();
  return { store, oldestFirst, archives, ...applyRetention(store, oldestFirst, namedIn(store), config, host.now()) };
}

function historyAfter(retentions: readonly PlaceRetention[], { ids, keepsAuthors }: Removal): History[] {
  const unwanted = new Set(ids);
  return retentions.map(({ store, oldestFirst, archives }) => {
    const { staying } = survivors(store, oldestFirst, unwanted, keepsAuthors);
    return { store, oldestFirst: staying, archives: survivingArchives(archives, staying) };
  });
}

/**
 * The fewest checkpoints that have to go, beside the expired ones, for the store to fit. Dropping history does not shrink
 * the present files or the copies of commits. So where those take most of the limit, the history still gets half of it.
 */
function overflow(store: Store, retentions: readonly PlaceRetention[], limit: number): Removal {
  const expired = retentions.flatMap((retention) => retention.expired);
  const bytes = folderBytes(store.folder);
  if (bytes <= limit) return { ids: expired, keepsAuthors: true };
  const byWorth = retentions.map((retention) => retention.spare());
  const spare = [0, 1, 2].flatMap((worth) => byWorth.flatMap((lists) => lists[worth] ?? []));
  const room = Math.max(limit / 2, limit - (bytes - historyBytes(store, retentions)));
  const idsWith = (more: number) => [...expired, ...spare.slice(0, more)];
  const fits = (more: number, keepsAuthors: boolean) =>
    historyBytes(store, historyAfter(retentions, { ids: idsWith(more), keepsAuthors })) <= room;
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

const sizeOf = (histories: readonly History[]): number =>
  histories.reduce((total, { oldestFirst }) => total + oldestFirst.length, 0);

const checkpointsIn = (store: Store): number =>
  store.everyPlace().reduce((total, place) => total + place.summary().checkpoints, 0);

/** What `collectGarbage` would do. Sizes are as they are before packing, so it may name more than would really go. */
export function foreseeCleanUp(project: Context): CleanUp {
  const { host, store } = project;
  const retentions = placesOf(project).map(retentionOf);
  const staying = historyAfter(retentions, overflow(store, retentions, limitOf(project)));
  const bytes = folderBytes(store.folder);
  const freed = () => historyBytes(store, retentions) - historyBytes(store, staying);
  return {
    removed: sizeOf(retentions) - sizeOf(staying),
    kept: sizeOf(staying),
    leftovers: findLeftovers(host, store).length,
    bytesBefore: bytes,
    bytesAfter: bytes,
    overLimit: bytes > limitOf(project) && bytes - freed() > limitOf(project),
    otherProjects: excessOfAll(project) > 0 ? othersGivingWay(project) : [],
  };
}

/** Returns how many went, or null if the journal is as it was. A readable history is built again without what has gone. */
async function dropFrom(
  places: readonly Context[],
  retentions: readonly PlaceRetention[],
  removal: Removal,
): Promise<number | null> {
  const unwanted = new Set(removal.ids);
  let total: number | null = null;
  for (const [index, place] of places.entries()) {
    const ids = retentions[index]?.oldestFirst.map(({ id }) => id).filter((id) => unwanted.has(id)) ?? [];
    const removed = await dropCheckpoints(place, { ...removal, ids });
    if (removed === null) continue;
    discardHistory(place.store);
    total = (total ?? 0) + removed;
  }
  return total;
}

/** Returns how many leftovers there were. */
async function pack({ host, store }: Context, places: readonly Context[], limit: number): Promise<number> {
  for (const place of places) {
    if (!place.config['history.enabled']) discardHistory(place.store);
    if (place.store === store || fs.existsSync(place.store.project)) await updateHistoryNow(place);
  }
  emptyCaches(places, false);
  noteCleanedUp(store, (await repack(host, store)).kept);
  await pruneKeptCommits(places.find((place) => place.store === store) ?? contextOf(host, store));
  const leftovers = await sweepLeftovers(host, store);
  emptyCaches(places, folderBytes(store.folder) > limit);
  return leftovers;
}

function cleanUpStore(project: Context, limit: number): Promise<Omit<CleanUp, 'otherProjects'>> {
  const { store } = project;
  return store.withUpkeepLock(async () => {
    const bytesBefore = folderBytes(store.folder);
    checkFitToDelete(store);
    const places = placesOf(project);
    for (const place of places) notePrivateHistory(place.store);
    const byAge = places.map(retentionOf);
    const expired = await dropFrom(places, byAge, overflow(store, byAge, Infinity));
    let leftovers = await pack(project, places, limit);
    // Packing shrinks the objects, so the size limit is checked only now.
    const bySize = folderBytes(store.folder) > limit ? places.map(retentionOf) : [];
    const removal = overflow(store, bySize, limit);
    const hasMore = removal.ids.length > bySize.flatMap((each) => each.expired).length || !removal.keepsAuthors;
    const overflowed = hasMore ? await dropFrom(places, bySize, removal) : null;
    if (overflowed !== null) leftovers += await pack(project, places, limit);
    const bytesAfter = folderBytes(store.folder);
    const removed = (expired ?? 0) + (overflowed ?? 0);
    return { removed, kept: checkpointsIn(store), leftovers, bytesBefore, bytesAfter, overLimit: bytesAfter > limit };
  });
}

/** A store may be busy or damaged, or its settings broken. The others are cleaned up all the same. */
async function unlessRefused(work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
}

const excessOfAll = ({ host, config }: Context): number =>
  folderBytes(storesFolder(host)) - config['retention.totalMegabytes'] * MEGABYTE;

const othersLongGone = ({ host, store }: Context): string[] =>
  longGoneProjects(host).flatMap(({ project }) => (project === store.project ? [] : project));

/** One project of each store. */
function usedLongestAgoFirst({ host }: Context): string[] {
  const latestOfEach = new Map(
    listProjects(host)
      .reverse()
      .map((each) => [each.store, each]),
  );
  const oldestFirst = [...latestOfEach.values()].sort((a, b) => (a.latest ?? '').localeCompare(b.latest ?? ''));
  return oldestFirst.map(({ project }) => project);
}

/** This project's own store is shrunk too, under the name of whichever of its worktrees was used last. */
function othersGivingWay(own: Context): string[] {
  const sharing = own.store.everyPlace().map(({ project }) => project);
  const shrunk = usedLongestAgoFirst(own).filter((project) => !sharing.includes(project));
  return [...new Set([...othersLongGone(own), ...shrunk])];
}

/**
 * Makes all the stores fit if it can, and returns the other projects that have lost checkpoints. What belongs to projects
 * that are long gone is the first to go. Then the stores that were used longest ago are shrunk.
 */
async function fitAllStores(own: Context): Promise<string[]> {
  const { host } = own;
  const shrunk: string[] = [];
  if (excessOfAll(own) <= 0) return shrunk;
  for (const project of othersLongGone(own)) {
    await unlessRefused(() => forgetProject(host, project).then(() => shrunk.push(project)));
    if (excessOfAll(own) <= 0) return shrunk;
  }
  for (const project of usedLongestAgoFirst(own)) {
    await unlessRefused(async () => {
      const store = openStore(host, project, true);
      if (!store) return;
      const limit = Math.max(0, folderBytes(store.folder) - excessOfAll(own));
      const { removed } = await cleanUpStore(contextOf(host, store), limit);
      if (removed > 0 && store.folder !== own.store.folder) shrunk.push(project);
    });
    if (excessOfAll(own) <= 0) break;
  }
  return shrunk;
}

export async function collectGarbage(project: Context): Promise<CleanUp> {
  const { store } = project;
  const own = await cleanUpStore(project, limitOf(project));
  const otherProjects = await fitAllStores(project);
  const kept = checkpointsIn(store);
  const removed = own.removed + Math.max(0, own.kept - kept);
  const overLimit = own.overLimit || excessOfAll(project) > 0;
  return { ...own, removed, kept, bytesAfter: folderBytes(store.folder), overLimit, otherProjects };
}
