import { join } from 'node:path';
import type { Host } from '../base/host.ts';
import { encodePath } from '../base/path-bytes.ts';
import type { RunOptions } from '../base/programs.ts';
import { runOrRefuse } from '../base/programs.ts';
import { isObjectId, type ObjectId } from './object-id.ts';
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

/**
 * The blob at one path in each of many trees, for those that have one. Git is asked because, for many trees, it is
 * about ten times as fast as reading them here.
 */
export function filesAtPath(
  host: Host,
  store: Store,
  trees: readonly ObjectId[],
  path: string,
): Map<ObjectId, ObjectId> {
  if (/[\r\n]/.test(path)) return new Map();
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
