import type { Config } from '../../base/config/settings.ts';
import type { Host } from '../../base/host.ts';
import { openOrCreateStore } from '../../store/open-store.ts';
import { type Context, contextOf } from '../context.ts';
import { type Transaction, transact } from '../transaction.ts';
import { settle } from './checkpoint.ts';
import { killPausedJobs } from './recorder-control.ts';
import type { SnapshotOptions } from './take-snapshot.ts';

export type Recording = (transaction: Transaction, options: SnapshotOptions) => void;

/** How a hook reaches a project's store: afresh in a short process, or through the recorder's open one. */
export interface Engine {
  serves(root: string): boolean;
  open(root: string, config: Config): Context;
  /** Sets aside the store of a project that is no longer there. An engine that keeps the store open cannot. */
  startAfresh?(root: string): Promise<void>;
  /** Runs `work` in a transaction. */
  record(project: Context, work: Recording, patience: number): Promise<void>;
}

export function directEngine(host: Host): Engine {
  return {
    serves: () => true,
    startAfresh: async (root) => (await import('../upkeep/projects.ts')).startAfreshIfReused(host, root),
    open: (root, config) => contextOf(host, openOrCreateStore(host, root), config),
    async record(project, work, patience) {
      await killPausedJobs(host, project.store.project);
      const recordAndSettle = (transaction: Transaction): void => {
        work(transaction, {});
        settle(project);
      };
      return transact(project, recordAndSettle, patience);
    },
  };
}
