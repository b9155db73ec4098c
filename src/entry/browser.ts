import { reportFailure } from '../cli/failure.ts';
import type { Host } from '../system/host.ts';
import { runBrowser } from '../tui/run.tsx';

export const main = (host: Host): Promise<void> => runBrowser(host).catch(reportFailure);
