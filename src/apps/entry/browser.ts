import type { Host } from '../../base/host.ts';
import { runBrowser } from '../browser/run.tsx';
import { reportFailure } from '../cli/failure.ts';

export const main = (host: Host, view?: string): Promise<void> =>
  runBrowser(host, view === 'review').catch(reportFailure);
