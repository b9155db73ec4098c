// The capture engine as the recorder runs it: the store stays open, the last scan stays in memory, and where file
// events can be trusted, they say what to look at.

import { FolderWatcher } from '../../adapters/workspace/watchers/folder-watcher.ts';
import type { ProjectWatcher } from '../../adapters/workspace/watchers/project-watcher.ts';
import { TreeWatcher } from '../../adapters/workspace/watchers/tree-watcher.ts';
import type { Config } from '../../base/config/settings.ts';
import { largestInTree } from '../../base/config/settings.ts';
import { platform } from '../../base/platform/index.ts';
import { Timeline } from '../../model/timeline.ts';
import { toolOf } from '../../store/checkpoint-facts.ts';
import { findPlace } from '../../store/find-place.ts';
import type { CheckpointId } from '../../store/ids.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Context } from '../core/context.ts';
import { takeSnapshot } from '../core/take-snapshot.ts';
import type { Transaction } from '../core/transaction.ts';
import { transact } from '../core/transaction.ts';
import type { Rigour } from '../recorder/ask.ts';
import { settle } from './checkpoint.ts';
import type { Engine, Recording } from './engine.ts';
import { Glimpses } from './glimpses.ts';

function watcherFor(root: string, scratch: string): ProjectWatcher {
  const events = platform.fileEvents;
  return events.kind === 'ordered' ? new FolderWatcher(root, scratch, events) : new TreeWatcher(root);
}

export class ResidentEngine implements Engine {
  readonly watcher: ProjectWatcher;
  /** With the configuration of the latest event. */
  project: Context;
  readonly #onWork: () => void;
  readonly #glimpses = new Glimpses();
  /** The newest checkpoint at the time of the last look at every file. */
  #scannedAt: CheckpointId | undefined;

  constructor(project: Context, scratch: string, onWork: () => void = () => {}) {
    this.project = project;
    this.watcher = watcherFor(project.store.project, scratch);
    this.#onWork = onWork;
  }

  serves(root: string): boolean {
    const { host, store } = this.project;
    return root === store.project && findPlace(host, root)?.folder === store.place.folder;
  }

  open(_root: string, config: Config): Context {
    if (largestInTree(config) !== largestInTree(this.project.config)) this.watcher.distrust();
    this.project = { ...this.project, config };
    return this.project;
  }

  /**
   * Records an event. It waits for file events only once it has the lock, so that it sees all that the last holder
   * wrote.
   */
  record(project: Context, work: Recording, patience?: number): Promise<void> {
    const scan = async (transaction: Transaction): Promise<void> => {
      await this.watcher.catchUp();
      work(transaction, { watcher: this.watcher, glimpses: this.#glimpses, onWork: this.#onWork });
    };
    return transact(project, scan, patience);
  }

  /** Looks at every file. This sets up the watches, and finds what no event tells of, such as writes through `mmap`. */
  rescan(deadline: number, edited: readonly string[] = []): Snapshot {
    const head = this.project.store.summary().head?.id;
    this.watcher.distrust();
    const snapshot = this.#scan(deadline, edited);
    this.#scannedAt = head;
    return snapshot;
  }

  /** Whether the agent may have done something since the last look at every file that no event has told of. */
  isScanDue(rigour: Rigour): boolean {
    if (rigour === 'scan') return true;
    for (const checkpoint of Timeline.of(this.project.store).newestFirst()) {
      const { id, trigger } = checkpoint;
      const tool = toolOf(checkpoint);
      if (id === this.#scannedAt) return false;
      if (trigger === 'stop' || trigger === 'session-end') return true;
      if (rigour === 'operation' && tool?.kind === 'shell') return true;
    }
    return true;
  }

  /** The files as they are now, for a command. */
  async look(rigour: Rigour, edited: readonly string[], deadline: number): Promise<Snapshot> {
    await this.watcher.catchUp();
    return this.isScanDue(rigour) ? this.rescan(deadline, edited) : this.#scan(deadline, edited);
  }

  /** Notes how the files are now, if a step is waiting for the user's permission. */
  async glimpse(deadline: number): Promise<void> {
    if (!this.watcher.isReliable || !this.#glimpses.isWanted(this.project)) return;
    await this.#glimpses.take(this.project, () => this.look('reading', [], deadline));
  }

  #scan(deadline: number, edited: readonly string[]): Snapshot {
    return takeSnapshot(this.project, { watcher: this.watcher, deadline, edited, onWork: this.#onWork });
  }

  /** Leaves the last scan on disk for other processes. */
  settle(patience: number): Promise<void> {
    return transact(this.project, settle, patience);
  }
}
