import type { Host } from '../../base/host.ts';
import { runBrowser } from '../browser/run.tsx';
import { reportFailure } from '../cli/failure.ts';

/** `base` is given for a review, and is empty for the default one. */
export const main = (host: Host, base?: string): Promise<void> =>
  runBrowser(host, base === undefined ? undefined : { base: base || undefined }).catch(reportFailure);
