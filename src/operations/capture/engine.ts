import type { Config } from '../../base/config/settings.ts';
import type { Host } from '../../base/host.ts';
import { openOrCreateStore } from '../../store/open-store.ts';
import { type Context, contextOf } from '../core/context.ts';
import type { SnapshotOptions } from '../core/take-snapshot.ts';
import { type Transaction, transact } from '../core/transaction.ts';
import { killPausedJobs } from '../recorder/control.ts';
import { settle } from './checkpoint.ts';
import type { Glimpses } from './glimpses.ts';
import { startAfreshIfReused } from './reused-path.ts';

export interface RecordingOptions extends SnapshotOptions {
  /** Only the recorder has any. */
  readonly glimpses?: Glimpses;
}

export type Recording = (transaction: Transaction, options: RecordingOptions) => void;

/** How a hook reaches a project's store: afresh in a short process, or through the recorder's open one. */
export interface Engine {
  /** Whether it can record in that project. The recorder serves only its own. */
  serves(root: string): boolean;
  open(root: string, config: Config): Context;
  /**
   * Archives the store of an earlier project that had the same path. The recorder has that store open, so its engine
   * lacks this.
   */
  startAfresh?(root: string): Promise<void>;
  /** Runs `work` in a transaction. */
  record(project: Context, work: Recording, lockTimeout: number): Promise<void>;
}

export function directEngine(host: Host): Engine {
  return {
    serves: () => true,
    startAfresh: (root) => startAfreshIfReused(host, root),
    open: (root, config) => contextOf(host, openOrCreateStore(host, root), config),
    async record(project, work, lockTimeout) {
      await killPausedJobs(host, project.store.project);
      const recordAndSettle = (transaction: Transaction): void => {
        work(transaction, {});
        settle(project);
      };
      return transact(project, recordAndSettle, lockTimeout);
    },
  };
}
