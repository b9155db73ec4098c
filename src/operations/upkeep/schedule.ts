// When clean-up runs by itself.

import fs from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { type Config, MEGABYTE } from '../../base/config/settings.ts';
import { DAY } from '../../base/durations.ts';
import { folderBytes } from '../../base/files.ts';
import { NUMBER, readState, writeState } from '../../base/saved-state.ts';
import { launchJob, runningJobs } from '../../store/jobs.ts';
import { objectFiles } from '../../store/object-files.ts';
import { placesIn } from '../../store/places.ts';
import type { Store } from '../../store/store.ts';
import type { Context } from '../core/context.ts';

const MANY_LOOSE_OBJECTS = 2000;
const MANY_PACKS = 40;
const MANY_MEGABYTES = 256;

const CLEANED = z.lazy(() => z.object({ bytes: NUMBER }));

const objectBytes = (store: Store): number => folderBytes(join(store.folder, 'objects'));

/** How many bytes may be added before they are packed. Packing stores a large file that changes as its differences. */
export const growthAllowed = (config: Config): number =>
  Math.min(MANY_MEGABYTES, config['retention.megabytes'] / 2) * MEGABYTE;

/** Records the size of clean-up's pack, from which growth is measured. What hooks added meanwhile counts as growth. */
export function noteCleanedUp(store: Store, pack: string): void {
  writeState(join(store.folder, 'cleaned.json'), {
    bytes: fs.statSync(`${pack}.pack`).size + fs.statSync(`${pack}.idx`).size,
  });
}

/** Once a day, or sooner when there is much to pack. */
export function isCleanUpDue({ host, store, config }: Context): boolean {
  const modified = (path: string) => fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs;
  const last = modified(join(store.folder, 'generation')) ?? modified(join(store.folder, 'store.json')) ?? 0;
  const { loose, packs } = objectFiles(store.folder);
  if (Math.abs(host.now() - last) > DAY || loose.size > MANY_LOOSE_OBJECTS || packs.length > MANY_PACKS) return true;
  const cleaned = readState(join(store.folder, 'cleaned.json'), CLEANED)?.bytes ?? 0;
  return objectBytes(store) - cleaned > growthAllowed(config);
}

/** Another process finds out whether it is due, and does it. False if one is at work already. */
export function cleanUpLater({ host, store }: Context): boolean {
  const jobs = placesIn(store.folder).flatMap(({ project }) => runningJobs(host, project));
  if (jobs.some(({ kind }) => kind === 'gc')) return false;
  launchJob(host, store.project, 'gc');
  return true;
}
