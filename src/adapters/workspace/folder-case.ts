// On a file system that ignores case, as a Mac's does, `Src` and `src` are one folder. Going back from one to the other
// empties it and fills it again. But an ignored file such as `.DS_Store` keeps it from being removed in between, and so
// it would keep its spelling.

import fs from 'node:fs';
import { errorCode } from '../../base/errors.ts';
import { ancestors, childPath, lastName, parentPath } from '../../base/project-paths.ts';
import type { Change } from '../../store/changes.ts';
import { brokenAncestor, nameOf, pathIn, readFolder } from './read-file.ts';

const fold = (path: string): string => path.normalize().toLowerCase();

/** The folder can be reached by this name, but is listed under the other. */
function isListedAs(project: string, folder: string, other: string): boolean {
  if (brokenAncestor(project, `${folder}/`) !== undefined) return false;
  const entries = readFolder(pathIn(project, parentPath(folder)));
  const names = Array.isArray(entries) ? entries.map(nameOf) : [];
  return names.includes(other) && !names.includes(lastName(folder));
}

/** Call it between the deletions and the writes. Returns the folders that had to keep their spelling. */
export function respellFolders(project: string, files: readonly Change[]): string[] {
  const emptied = new Map(
    files.flatMap(({ path, after }) => (after ? [] : ancestors(path))).map((path) => [fold(path), lastName(path)]),
  );
  const filled = new Set(files.flatMap(({ path, after }) => (after ? ancestors(path) : [])));
  const failed: string[] = [];
  for (const folder of filled) {
    const old = emptied.get(fold(folder));
    if (old === undefined || old === lastName(folder) || !isListedAs(project, folder, old)) continue;
    try {
      fs.renameSync(pathIn(project, childPath(parentPath(folder), old)), pathIn(project, folder));
    } catch (error) {
      if (!errorCode(error)) throw error;
    }
    if (isListedAs(project, folder, old)) failed.push(folder);
  }
  return failed;
}
