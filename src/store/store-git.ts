import type { Host } from '../base/host.ts';
import type { RunOptions } from '../base/programs.ts';
import { runOrRefuse } from '../base/programs.ts';
import type { Store } from './store.ts';

/** Git on the store, with none of the user's settings, attributes or `GIT_*` variables. */
export function storeGitOptions(host: Host, store: Store): RunOptions {
  const env = {
    PATH: host.env.PATH,
    LC_ALL: 'C',
    GIT_DIR: store.folder,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_ATTR_NOSYSTEM: '1',
  };
  return { env, cwd: store.folder };
}

export function storeGit(host: Host, store: Store, args: readonly string[], input?: string | Buffer): Buffer {
  return runOrRefuse('git', args, { ...storeGitOptions(host, store), input });
}
