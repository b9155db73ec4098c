// Making many new files safe from a power cut.
//
// On macOS each of Node's flushes empties the whole drive's cache, and hundreds of them take seconds. So there a file is
// opened with O_SYNC, which only hands its bytes to the drive, and a single flush at the end covers all that the drive
// has been handed. Git's `core.fsyncMethod=batch` works in the same way.

import fs from 'node:fs';
import { flushPathInBackground } from './files.ts';
import { platform } from './platform/index.ts';

const { O_CREAT, O_EXCL, O_SYNC, O_WRONLY } = fs.constants;
const oneFlushCoversAll = platform.flushCovers === 'drive';

/** The flags for creating a file that will be flushed through `neededFlushes`, which on macOS relies on O_SYNC. */
export const NEW_FILE = O_WRONLY | O_CREAT | O_EXCL | (oneFlushCoversAll ? O_SYNC : 0);

/**
 * Flushes a file that was opened with `NEW_FILE`, for a caller that will later flush only its folder. On macOS the
 * folder's flush covers the file too, so this does nothing there.
 */
export function finishNewFile(fd: number): Promise<void> {
  if (oneFlushCoversAll) return Promise.resolve();
  return new Promise((resolve, reject) => fs.fsync(fd, (error) => (error ? reject(error) : resolve())));
}

/** Given new files and their folders, returns those that need a flush: all on Linux, and one a device on macOS. */
export function neededFlushes<Path extends fs.PathLike>(paths: readonly Path[]): readonly Path[] {
  if (!oneFlushCoversAll) return paths;
  const byDevice = new Map<number, Path>();
  for (const path of paths) {
    const stats = fs.statSync(path, { throwIfNoEntry: false });
    // A folder is the better choice, since clean-up may take a file away before it is flushed.
    if (stats && (stats.isDirectory() || !byDevice.has(stats.dev))) byDevice.set(stats.dev, path);
  }
  return [...byDevice.values()];
}

/** No more descriptors than this are open at a time. */
const AT_ONCE = 64;

/** Flushes those that `neededFlushes` picks, side by side. */
export async function flushTogether(paths: readonly fs.PathLike[]): Promise<void> {
  const needed = neededFlushes(paths);
  for (let done = 0; done < needed.length; done += AT_ONCE)
    await Promise.all(needed.slice(done, done + AT_ONCE).map(flushPathInBackground));
}
