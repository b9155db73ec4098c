import fs from 'node:fs';
import { pathIn, statPath } from '../../adapters/workspace/read-file.ts';
import { ancestors } from '../../base/project-paths.ts';

/** In milliseconds. A file's time comes from a coarse clock, which may be this far behind. */
export const CLOCK_TICK = 10;

/** When a file last changed. For one that is gone, it is when the nearest folder that held it did. */
export function changeTime(root: string, path: string): number {
  for (const candidate of [path, ...ancestors(path).reverse()]) {
    const stats = statPath(pathIn(root, candidate));
    if (stats instanceof fs.Stats) return stats.ctimeMs;
  }
  return 0;
}
