// The capture engine as the recorder runs it: the store stays open, the last scan stays in memory, and file events say
// what to look at.

import type { Config } from '../../base/config/settings.ts';
import { type SnapshotOptions, settle, takeSnapshot } from '../../operations/capture/checkpoint.ts';
import type { Engine } from '../../operations/capture/hook.ts';
import { asWriter } from '../../operations/capture/repair.ts';
import type { Project } from '../../operations/context.ts';
import { FolderWatcher } from './folder-watcher.ts';

export class ResidentEngine implements Engine {
  readonly watcher: FolderWatcher;
  /** With the configuration of the latest event. */
  project: Project;
  readonly #onWork: () => void;

  constructor(project: Project, scratch: string, onWork: () => void = () => {}) {
    this.project = project;
    this.watcher = new FolderWatcher(project.store.project, scratch);
    this.#onWork = onWork;
  }

  open(root: string, config: Config): Project | null {
    if (root !== this.project.store.project) return null;
    if (config['limits.fileMegabytes'] !== this.project.config['limits.fileMegabytes']) this.watcher.distrust();
    this.project = { ...this.project, config };
    return this.project;
  }

  /** It catches up with the lock held, so that it also sees all that the last holder wrote. */
  record(project: Project, work: (options: SnapshotOptions) => void, patience?: number): Promise<void> {
    const scan = async (): Promise<void> => {
      await this.watcher.catchUp();
      this.watcher.during((hints) => work({ hints, onWork: this.#onWork }));
    };
    return asWriter(project, scan, patience);
  }

  /** Looks at every file. This sets up the watches, and finds what no event tells of, such as writes through `mmap`. */
  rescan(deadline: number): void {
    this.watcher.distrust();
    this.watcher.during((hints) => takeSnapshot(this.project, { hints, deadline, onWork: this.#onWork }));
  }

  /** Leaves the last scan on disk for other processes. */
  settle(patience: number): Promise<void> {
    return this.project.store.withLock(() => settle(this.project), patience);
  }
}
