import { join } from 'node:path';
import type { Host } from '../base/host.ts';
import { encodePath } from '../base/path-bytes.ts';
import type { RunOptions } from '../base/programs.ts';
import { runOrRefuse } from '../base/programs.ts';
import { isObjectId, type ObjectId } from './object-id.ts';
import { DamagedObject } from './objects.ts';
import type { Store } from './store.ts';

/** Git on the store, with none of the user's settings, attributes or `GIT_*` variables. */
export function storeGitOptions(host: Host, store: Store): RunOptions {
  const env = {
    PATH: host.env.PATH,
    LC_ALL: 'C',
    GIT_DIR: store.place.folder,
    GIT_OBJECT_DIRECTORY: join(store.folder, 'objects'),
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_ATTR_NOSYSTEM: '1',
  };
  return { env, cwd: store.folder };
}

export function storeGit(host: Host, store: Store, args: readonly string[], input?: string | Buffer): Buffer {
  return runOrRefuse('git', args, { ...storeGitOptions(host, store), input });
}

/** From this many trees on, git's speed at looking into them makes up for starting it. */
export const MANY_TREES = 24;

function tryFileAt(store: Store, tree: ObjectId, path: string): ObjectId | undefined {
  try {
    return store.trees.fileAt(tree, path)?.id;
  } catch (error) {
    if (error instanceof DamagedObject) return undefined;
    throw error;
  }
}

/** The blob at one path in each of some trees, for those that have one. */
export function filesAtPath(
  host: Host,
  store: Store,
  trees: readonly ObjectId[],
  path: string,
): Map<ObjectId, ObjectId> {
  if (trees.length < MANY_TREES || /[\r\n]/.test(path)) {
    const found = trees.map((tree) => [tree, tryFileAt(store, tree, path)] as const);
    return new Map(found.flatMap(([tree, id]) => (id ? [[tree, id] as const] : [])));
  }
  const questions = encodePath(trees.map((tree) => `${tree}:${path}\n`).join(''));
  const answers = storeGit(host, store, ['cat-file', '--buffer', '--batch-check'], questions)
    .toString('latin1')
    .split('\n');
  return new Map(
    trees.flatMap((tree, index) => {
      const [id = '', type] = answers[index]?.split(' ') ?? [];
      return type === 'blob' && isObjectId(id) ? [[tree, id] as const] : [];
    }),
  );
}
