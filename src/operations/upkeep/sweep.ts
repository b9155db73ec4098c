// Leftovers of processes that were killed.
import fs from 'node:fs';
import { join } from 'node:path';
import { HOUR } from '../../base/durations.ts';
import { isTemporaryName, listFolder } from '../../base/files.ts';
import { type Host, runtimeFolder } from '../../base/host.ts';
import { processInfo } from '../../base/processes.ts';
import { storesFolder } from '../../store/locations.ts';
import type { Store } from '../../store/store.ts';

function isAbandoned(path: string, name: string, now: number): boolean {
  const age = now - (fs.lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? now);
  // A writer in another container cannot be seen, but it does not leave a file untouched for a second.
  if (isTemporaryName(name)) return processInfo(Number(name.split('-')[2])) === null ? age > 1000 : age > 24 * HOUR;
  return name.startsWith('tmp_') && age > HOUR;
}

/** Call it with the lock held, or the backup of a rewind that is under way would look unused. */
export function findLeftovers(host: Host, store: Store): string[] {
  const objects = join(store.folder, 'objects');
  const own = ['', 'cache', 'local', 'local/agents', 'backups', 'refs/rewind'].map((name) => join(store.folder, name));
  const folders = [
    storesFolder(host),
    runtimeFolder(host),
    ...own,
    ...listFolder(objects).map((name) => join(objects, name)),
  ];
  const named = new Set(store.summary().backups.map(({ file }) => join(store.folder, 'backups', file)));
  const isUnusedBackup = (path: string) => path.startsWith(join(store.folder, 'backups/')) && !named.has(path);
  return folders.flatMap((folder) =>
    listFolder(folder).flatMap((name) => {
      const path = join(folder, name);
      return isUnusedBackup(path) || isAbandoned(path, name, Date.now()) ? [path] : [];
    }),
  );
}

export function sweep(paths: readonly string[]): void {
  for (const path of paths) fs.rmSync(path, { recursive: true, force: true });
}
