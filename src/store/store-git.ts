import type { Host } from '../system/host.ts';
import { runOrRefuse } from '../system/programs.ts';
import type { Store } from './store.ts';

/** Git on the store, with none of the user's settings, attributes or `GIT_*` variables. */
export function storeGit(host: Host, store: Store, args: readonly string[], input?: string | Buffer): Buffer {
  const env = {
    PATH: host.env.PATH,
    LC_ALL: 'C',
    GIT_DIR: store.folder,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_ATTR_NOSYSTEM: '1',
  };
  return runOrRefuse('git', args, { env, input, cwd: store.folder });
}
