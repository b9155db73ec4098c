// The resident recorder of one project. It does one job at a time, and between jobs it sleeps.

import fs from 'node:fs';
import { join } from 'node:path';
import { loadConfig } from '../../base/config/load.ts';
import { MEGABYTE } from '../../base/config/settings.ts';
import { MINUTE, SECOND } from '../../base/durations.ts';
import { describeError, isMissing, OutOfTime } from '../../base/errors.ts';
import { sleep } from '../../base/waiting.ts';
import {
  buildOf,
  type Context,
  cleanUpLater,
  findPlace,
  growthAllowed,
  isAnyStepWaiting,
  launchRecorder,
  linkedPlace,
  newPathOf,
  ResidentEngine,
  recordChanges,
  recordProblem,
  WatchMode,
} from '../../operations/index.ts';
import { followUp } from './fallback.ts';
import { Presence, PULSE_EVERY } from './presence.ts';
import { answerQuestion, serveCall } from './serve.ts';

/** A scan that nobody waits for gives up after this long, so that it does not hold up a hook. */
const RESCAN_LIMIT = 3 * SECOND;
/** How long the recorder must have had no call, or for a glimpse no file event, before it does each of these. */
const AFTER = { flush: 10, glimpse: 100, rescan: SECOND, settle: 5 * SECOND, cleanUp: 2 * MINUTE };

type Timer = keyof typeof AFTER | 'exit';

export class Recorder {
  readonly #engine: ResidentEngine;
  readonly #endpoint: string;
  readonly #presence: Presence;
  readonly #build: string;
  readonly #storeInode: number;
  readonly #watchMode: WatchMode | null;
  readonly #timers = new Map<Timer, NodeJS.Timeout>();
  readonly #onExit: () => void;
  #jobs: Promise<unknown> = Promise.resolve();
  #flushing: Promise<unknown> = Promise.resolve();
  #bytesAtCleanUp = 0;
  #isLeaving = false;
  /** After the last hook, some step was waiting for the user's permission. */
  #isAsking = false;

  constructor(project: Context, endpoint: string, watching: boolean, onExit: () => void) {
    this.#endpoint = endpoint;
    this.#presence = new Presence(project.host, endpoint, watching);
    this.#engine = new ResidentEngine(project, endpoint, () => this.#presence.pulse());
    this.#build = buildOf(project.host);
    this.#storeInode = fs.statSync(project.store.folder).ino;
    this.#watchMode = watching ? new WatchMode(this.#engine, () => this.#enqueue(() => this.#captureChanges())) : null;
    this.#onExit = onExit;
  }

  get #project(): Context {
    return this.#engine.project;
  }

  async start(): Promise<void> {
    await (this.#watchMode?.reconcile() ?? this.#enqueue(() => this.#rescan()));
    if (this.#isLeaving) return;
    if (!this.#presence.isOwn) return this.#handOver();
    const most = loadConfig(this.#project.host, null, () => {}).config['limits.payloadMegabytes'] * MEGABYTE;
    this.#presence.open(
      most,
      (line) => this.#take(line),
      () => this.#handOver(),
    );
    if (!this.#watchMode) this.#engine.watcher.onEvent = (path) => this.#onFileEvent(path);
    this.#restartTimers();
  }

  #onFileEvent(path: string): void {
    // Worktrees are short-lived, and nobody runs `stop` before removing one.
    if (!path.includes('/') && !fs.existsSync(this.#project.store.project)) void this.leave();
    else if (this.#isAsking) this.#glimpseLater();
  }

  #glimpseLater(): void {
    const glimpse = () => this.#isObsolete() || this.#engine.glimpse(this.#project.host.now() + RESCAN_LIMIT);
    if (!this.#timers.get('glimpse')?.refresh()) this.#later('glimpse', () => this.#enqueue(glimpse));
  }

  /** Finishes the calls that it has, and goes. With `isReplaced` its state stays, for its successor to follow. */
  async leave(isReplaced = false): Promise<void> {
    if (this.#isLeaving) return;
    this.#isLeaving = true;
    this.#presence.close();
    for (const timer of this.#timers.values()) clearTimeout(timer);
    const isPending = this.#watchMode?.isPending;
    this.#watchMode?.stop();
    if (isPending) void this.#enqueue(() => this.#captureChanges());
    // A launcher may have just read `ready`.
    await sleep(30);
    await this.#enqueue(() => (this.#isObsolete() ? undefined : this.#engine.settle(SECOND)));
    await this.#jobs;
    if (!isReplaced) this.#presence.forget();
    this.#engine.watcher.close();
    this.#onExit();
  }

  /** Leaves, for a successor. The next hook starts that, but watch mode may have no hooks, so it starts its own. */
  #handOver(): void {
    if (this.#isLeaving) return;
    const { host, store } = this.#project;
    void this.leave(true);
    if (this.#watchMode && linkedPlace(host, store.project)?.project === store.project)
      launchRecorder(host, store.project, true);
  }

  /** Handles a line from the FIFO: a hook's process id, or `?` and the id of a command's question. */
  #take(line: string): void {
    if (/^\d+$/.test(line)) void this.#enqueue(() => this.#serve(line));
    // A question goes ahead of the jobs, which may be waiting for the lock that its command holds.
    else if (/^\?\d+\.\w+$/.test(line)) void this.#answer(line.slice(1));
    else void this.#enqueue(() => this.#presence.pulse());
  }

  /** Runs a job after all earlier ones. The pulse tells waiting hooks that the recorder is busy, and not stuck. */
  #enqueue(job: () => unknown): Promise<void> {
    const done = this.#jobs.then(async () => {
      const pulse = setInterval(() => this.#presence.pulse(), PULSE_EVERY);
      try {
        await job();
      } catch (error) {
        this.#report(error);
      } finally {
        clearInterval(pulse);
      }
    });
    this.#jobs = done;
    return done;
  }

  #report(error: unknown): void {
    const { host, store } = this.#project;
    // Running out of time is no failure in a job that nobody waits for. Nor is there a place to report to without a store.
    if (error instanceof OutOfTime || !store.isCurrent()) return;
    // A call that was cut off by a wipe is finished by its hook.
    if (isMissing(error) && !this.#presence.isOwn) return;
    recordProblem(host, { folder: store.project, message: describeError(error) });
  }

  /** The package has been upgraded, or the place has been renamed, migrated or forgotten. */
  #isObsolete(): boolean {
    const { host, store } = this.#project;
    const isSameStore = fs.statSync(store.folder, { throwIfNoEntry: false })?.ino === this.#storeInode;
    return !isSameStore || !store.isCurrent() || buildOf(host) !== this.#build;
  }

  async #serve(name: string): Promise<void> {
    const result = await serveCall(this.#engine, join(this.#endpoint, name), () => this.#isObsolete());
    if (result === 'outdated') return void this.leave(true);
    if (!result) return;
    followUp(result);
    this.#isAsking = isAnyStepWaiting(this.#project.store);
    if (!this.#watchMode && !this.#project.config['recorder.enabled']) return void this.leave();
    this.#restartTimers();
    if (result.outcome === 'handled' && result.event.trigger === 'stop')
      this.#later('rescan', () => this.#enqueue(() => this.#engine.isScanDue('reading') && this.#rescan()));
  }

  async #answer(id: string): Promise<void> {
    try {
      await answerQuestion(this.#engine, join(this.#endpoint, id), this.#isObsolete());
      this.#restartTimers();
    } catch (error) {
      this.#report(error);
    }
  }

  #rescan(): void {
    if (this.#project.store.summary().head) this.#engine.rescan(this.#project.host.now() + RESCAN_LIMIT);
  }

  async #captureChanges(): Promise<void> {
    const { host, store } = this.#project;
    // None of the files of a folder that has been renamed has been deleted.
    if (!fs.existsSync(store.project) && newPathOf(findPlace(host, store.project) ?? store.place)) return this.leave();
    if (!this.#engine.serves(store.project) || this.#isObsolete()) return this.#handOver();
    const project = this.#engine.open(store.project, loadConfig(host, store.project, () => {}).config);
    if (!project.config.enabled) return;
    await this.#engine.record(project, recordChanges);
    this.#restartTimers();
  }

  #cleanUp(): void {
    if (cleanUpLater(this.#project)) this.#bytesAtCleanUp = this.#project.store.objects.bytesWritten;
  }

  /** Sets the timers that run from the last piece of work. */
  #restartTimers(): void {
    const { store, config } = this.#project;
    const idle = config['recorder.idleSeconds'] * SECOND;
    const unlessObsolete = (job: () => unknown) => () => (this.#isObsolete() ? undefined : job());
    const flush = unlessObsolete(() => store.flushInBackground());
    this.#later('flush', () => {
      this.#flushing = this.#flushing.then(flush).catch((error) => this.#report(error));
    });
    this.#timers.get('rescan')?.refresh();
    this.#later('settle', () => this.#enqueue(unlessObsolete(() => this.#engine.settle(SECOND))));
    // A store that grows fast cannot wait for the agent to be idle.
    const hasGrown = store.objects.bytesWritten - this.#bytesAtCleanUp > growthAllowed(config);
    const cleanUp = unlessObsolete(() => this.#cleanUp());
    this.#later('cleanUp', cleanUp, hasGrown ? 0 : Math.min(AFTER.cleanUp, idle / 2));
    if (!this.#watchMode) this.#later('exit', () => this.leave(), idle);
  }

  #later(name: Timer, work: () => unknown, delay: number = AFTER[name as keyof typeof AFTER]): void {
    clearTimeout(this.#timers.get(name));
    const run = (): void => {
      this.#timers.delete(name);
      work();
    };
    if (!this.#isLeaving) this.#timers.set(name, setTimeout(run, delay));
  }
}
