// Looks on disk for what is in the way of a planned change. Snapshots cannot tell, because they lack most ignored
// files.

import fs from 'node:fs';
import { brokenAncestor, nameOf, pathIn, readFolder, statPath } from '../../../adapters/workspace/read-file.ts';
import { isTemporaryName } from '../../../base/files.ts';
import { childPath } from '../../../base/project-paths.ts';
import type { Blockage } from '../codes.ts';

/** Whether any file is left in a folder once the planned deletions are done. */
export function keepsFiles(root: string, folder: string, deleted: ReadonlySet<string>): boolean {
  const entries = readFolder(pathIn(root, folder));
  if (!Array.isArray(entries)) return entries !== null;
  return entries.some((entry) => {
    const path = childPath(folder, nameOf(entry));
    return entry.isDirectory()
      ? keepsFiles(root, path, deleted)
      : !deleted.has(path) && !isTemporaryName(nameOf(entry));
  });
}

export function isFolderOnDisk(root: string, path: string): boolean {
  const stats = statPath(pathIn(root, path));
  return stats instanceof fs.Stats && stats.isDirectory();
}

/** What would stand in the way of creating a file, once the planned deletions are done. */
export function blockageOf(root: string, path: string, deleted: ReadonlySet<string>): Blockage | null {
  const blocker = brokenAncestor(root, path);
  if (blocker !== undefined)
    return deleted.has(blocker) || !statPath(pathIn(root, blocker)) ? null : { kind: 'not-a-folder', path: blocker };
  return isFolderOnDisk(root, path) && keepsFiles(root, path, deleted) ? { kind: 'folder-in-place' } : null;
}
