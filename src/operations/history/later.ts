import { launchJob } from '../../store/jobs.ts';
import type { Context } from '../core/context.ts';

/** Has the readable history brought up to date by another process, so that nobody waits for it. */
export function updateHistoryLater({ host, store, config }: Context): void {
  if (config['history.enabled']) launchJob(host, store.project, 'history');
}
