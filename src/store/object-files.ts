import { join } from 'node:path';
import { listFolder } from '../base/files.ts';
import type { ObjectId } from './object-id.ts';

export interface ObjectFiles {
  /** Each loose object's file. */
  readonly loose: ReadonlyMap<ObjectId, string>;
  /** Each whole pack's path, without its ending. */
  readonly packs: readonly string[];
}

/** The whole packs of a git `objects` folder, each as its path without an ending. */
export function packsAt(objects: string): string[] {
  const indexes = listFolder(join(objects, 'pack')).filter((name) => /^pack-\w+\.idx$/.test(name));
  return indexes.map((name) => join(objects, 'pack', name.replace(/\.idx$/, '')));
}

export function objectFiles(storeFolder: string): ObjectFiles {
  const folder = join(storeFolder, 'objects');
  const namesIn = (name: string, pattern: RegExp) =>
    listFolder(join(folder, name)).filter((file) => pattern.test(file));
  const loose = new Map<ObjectId, string>();
  for (const prefix of namesIn('', /^[0-9a-f]{2}$/)) {
    for (const rest of namesIn(prefix, /^[0-9a-f]{38}$/))
      loose.set((prefix + rest) as ObjectId, join(folder, prefix, rest));
  }
  return { loose, packs: packsAt(folder) };
}
