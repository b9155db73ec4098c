// The capture engine as the recorder runs it: the store stays open, the last scan stays in memory, and where file
// events can be trusted, they say what to look at.

import type { Config } from '../../base/config/settings.ts';
import { platform } from '../../base/platform/index.ts';
import { settle } from '../../operations/capture/checkpoint.ts';
import type { Engine, Recording } from '../../operations/capture/hook.ts';
import { takeSnapshot } from '../../operations/capture/take-snapshot.ts';
import type { Context } from '../../operations/context.ts';
import type { Transaction } from '../../operations/transaction.ts';
import { transact } from '../../operations/transaction.ts';
import { FolderWatcher } from './folder-watcher.ts';
import type { ProjectWatcher } from './project-watcher.ts';
import { TreeWatcher } from './tree-watcher.ts';

function watcherFor(root: string, scratch: string): ProjectWatcher {
  const events = platform.fileEvents;
  return events.kind === 'ordered' ? new FolderWatcher(root, scratch, events.queueLength()) : new TreeWatcher(root);
}

export class ResidentEngine implements Engine {
  readonly watcher: ProjectWatcher;
  /** With the configuration of the latest event. */
  project: Context;
  readonly #onWork: () => void;

  constructor(project: Context, scratch: string, onWork: () => void = () => {}) {
    this.project = project;
    this.watcher = watcherFor(project.store.project, scratch);
    this.#onWork = onWork;
  }

  serves(root: string): boolean {
    return root === this.project.store.project;
  }

  open(_root: string, config: Config): Context {
    if (config['limits.fileMegabytes'] !== this.project.config['limits.fileMegabytes']) this.watcher.distrust();
    this.project = { ...this.project, config };
    return this.project;
  }

  /** It catches up with the lock held, so that it also sees all that the last holder wrote. */
  record(project: Context, work: Recording, patience?: number): Promise<void> {
    const scan = async (transaction: Transaction): Promise<void> => {
      await this.watcher.catchUp();
      this.watcher.during((hints) => work(transaction, { hints, onWork: this.#onWork }));
    };
    return transact(project, scan, patience);
  }

  /** Looks at every file. This sets up the watches, and finds what no event tells of, such as writes through `mmap`. */
  rescan(deadline: number): void {
    this.watcher.distrust();
    this.watcher.during((hints) => takeSnapshot(this.project, { hints, deadline, onWork: this.#onWork }));
  }

  /** Leaves the last scan on disk for other processes. */
  settle(patience: number): Promise<void> {
    return transact(this.project, settle, patience);
  }
}
