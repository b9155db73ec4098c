import type { Host } from '../system/host.ts';
import { startInBackground } from '../system/programs.ts';

/** Has the readable history brought up to date by another process, so that nobody waits for it. */
export const updateHistoryLater = (host: Host, project: string): void => startInBackground(host, ['history', project]);
