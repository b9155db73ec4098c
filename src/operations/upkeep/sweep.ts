// Leftovers of processes that were killed.

import fs from 'node:fs';
import { join } from 'node:path';
import { HOUR } from '../../base/durations.ts';
import { isTemporaryName, listFolder } from '../../base/files.ts';
import { dataFolder, type Host, runtimeFolder } from '../../base/host.ts';
import { processInfo } from '../../base/processes.ts';
import { type Place, placesIn, storesFolder } from '../../store/places.ts';
import type { Store } from '../../store/store.ts';

function isAbandoned(path: string, name: string, now: number): boolean {
  const age = now - (fs.lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? now);
  // A writer in another container cannot be seen, but it does not leave a file untouched for a second.
  if (isTemporaryName(name)) return processInfo(Number(name.split('-')[2])) === null ? age > 1000 : age > 24 * HOUR;
  return name.startsWith('tmp_') && age > HOUR;
}

function abandonedFiles(host: Host, store: Store): string[] {
  const objects = join(store.folder, 'objects');
  const inPlace = ({ folder }: Place) => ['', 'cache', 'local', 'local/agents'].map((name) => join(folder, name));
  const own = new Set([
    ...['', 'places', 'refs/rewind'].map((name) => join(store.folder, name)),
    ...placesIn(store.folder).flatMap(inPlace),
  ]);
  const folders = [
    dataFolder(host),
    storesFolder(host),
    runtimeFolder(host),
    ...own,
    ...listFolder(objects).map((name) => join(objects, name)),
  ];
  return folders.flatMap((folder) =>
    listFolder(folder).flatMap((name) => (isAbandoned(join(folder, name), name, Date.now()) ? join(folder, name) : [])),
  );
}

/** Hold the lock before deleting any of these. Without it, the backup of a rewind that is under way looks unused. */
function unusedBackups(store: Store): string[] {
  const folder = join(store.place.folder, 'backups');
  const named = new Set(store.summary().backups.map(({ file }) => file));
  return listFolder(folder).flatMap((name) => (named.has(name) ? [] : join(folder, name)));
}

export const findLeftovers = (host: Host, store: Store): string[] => [
  ...abandonedFiles(host, store),
  ...unusedBackups(store),
];

/** Returns how many there were. */
export async function sweepLeftovers(host: Host, store: Store): Promise<number> {
  // Reading the journal now leaves only its newest lines to be read while the lock is held.
  store.summary();
  const found = [...(await store.withLock(() => unusedBackups(store))), ...abandonedFiles(host, store)];
  for (const path of found) fs.rmSync(path, { recursive: true, force: true });
  return found.length;
}
