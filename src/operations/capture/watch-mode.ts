// `start --watch`: a checkpoint of every change that has settled, with no hooks.

import { listingAt, splitNames } from '../../adapters/workspace/listing.ts';
import { isTemporaryName } from '../../base/files.ts';
import { ancestors, isGitFolderName, lastName, parentPath } from '../../base/project-paths.ts';
import type { ResidentEngine } from './resident-engine.ts';

/** Something that never stops writing delays a checkpoint by this many debounce times at most. */
const LONGEST_DELAY = 20;
/** How often to scan while some folder has no watch, since changes there bring no event. */
const POLL = 3000;

export class WatchMode {
  readonly #engine: ResidentEngine;
  readonly #capture: () => Promise<void>;
  #quiet: NodeJS.Timeout | undefined;
  #overdue: NodeJS.Timeout | undefined;
  #rescan: NodeJS.Timeout | undefined;
  #isStopped = false;

  /** `capture` takes a checkpoint if anything has changed, and never rejects. */
  constructor(engine: ResidentEngine, capture: () => Promise<void>) {
    this.#engine = engine;
    this.#capture = capture;
    engine.watcher.onEvent = (path) => this.#onEvent(path);
  }

  get isPending(): boolean {
    return this.#quiet !== undefined;
  }

  /** Looks at every file now, and again at each interval. */
  async reconcile(): Promise<void> {
    this.#engine.watcher.distrust();
    await this.#capture();
    this.#schedule();
  }

  /**
   * Schedules the next full scan. It comes soon if the project's folder is gone, since no event tells of its return.
   */
  #schedule(): void {
    const { watcher, project } = this.#engine;
    const interval = project.config['recorder.rescanSeconds'] * 1000;
    const isWatched = watcher.isComplete && watcher.hasRoot;
    clearTimeout(this.#rescan);
    if (!this.#isStopped)
      this.#rescan = setTimeout(() => this.reconcile(), isWatched ? interval : Math.min(POLL, interval));
  }

  stop(): void {
    this.#isStopped = true;
    this.#engine.watcher.onEvent = undefined;
    this.#clear();
    clearTimeout(this.#rescan);
  }

  #onEvent(path: string): void {
    if (!this.#matters(path)) return;
    const debounce = this.#engine.project.config['recorder.debounceMilliseconds'];
    const fire = (): void => {
      this.#clear();
      void this.#capture().then(() => this.#engine.watcher.hasRoot || this.#schedule());
    };
    this.#quiet = this.#quiet?.refresh() ?? setTimeout(fire, debounce);
    this.#overdue ??= setTimeout(fire, debounce * LONGEST_DELAY);
  }

  #clear(): void {
    clearTimeout(this.#quiet);
    clearTimeout(this.#overdue);
    this.#quiet = undefined;
    this.#overdue = undefined;
  }

  /** A log that is ignored and written all the time must not keep changes from settling. */
  #matters(path: string): boolean {
    const { scanner, store } = this.#engine.project;
    const name = lastName(path);
    if (path.split('/').some(isGitFolderName) || isTemporaryName(name)) return false;
    const ignoredBeside = (part: string) => splitNames(listingAt(scanner.root, parentPath(part))?.ignored ?? '');
    // One watch on the whole tree also tells of what happens inside ignored folders.
    const isInIgnored = ancestors(path).some((folder) => ignoredBeside(folder).includes(`${lastName(folder)}\0`));
    const isIgnored = isInIgnored || (ignoredBeside(path).includes(name) && !name.endsWith('ignore'));
    return !isIgnored || store.summary().edited.some((edited) => edited.path === path);
  }
}
