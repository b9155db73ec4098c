// For macOS, whose events can be late or lost without notice. They only say when to look, and every scan is a full one.
// So hooks need no watch at all. Watch mode gets a single recursive one: FSEvents takes at most 4,096 paths, and libuv
// rebuilds its stream for each that is added.

import fs from 'node:fs';
import { errorCode } from '../../../base/errors.ts';
import { folderIdentity, type ProjectWatcher } from './project-watcher.ts';

export class TreeWatcher implements ProjectWatcher {
  onEvent: ((path: string) => void) | undefined;
  readonly isReliable = false;
  readonly #project: string;
  #watch: { readonly watcher: fs.FSWatcher; readonly identity: string } | undefined;

  constructor(project: string) {
    this.#project = project;
  }

  get hasRoot(): boolean {
    return this.#watch !== undefined;
  }

  get isComplete(): boolean {
    return this.hasRoot;
  }

  async catchUp(): Promise<void> {}

  distrust(): void {}

  during<T>(scan: (hints: undefined) => T): T {
    if (this.onEvent) this.#renew();
    return scan(undefined);
  }

  close(): void {
    this.#watch?.watcher.close();
    this.#watch = undefined;
  }

  #renew(): void {
    try {
      const identity = folderIdentity(fs.statSync(this.#project));
      if (identity === this.#watch?.identity) return;
      this.close();
      const watcher = fs.watch(this.#project, { recursive: true }, (_, path) => this.onEvent?.(path ?? ''));
      this.#watch = { identity, watcher: watcher.on('error', () => this.#onLost()) };
    } catch (error) {
      if (!errorCode(error)) throw error;
      // Without a watch, watch mode looks every few seconds, and each look tries again.
      this.close();
    }
  }

  /** Anything may have changed, so this counts as an event. */
  #onLost(): void {
    this.close();
    this.onEvent?.('');
  }
}
