// The resident recorder of one project. It does one job at a time, and between jobs it sleeps.

import fs from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { loadConfig } from '../../base/config/load.ts';
import { MEGABYTE } from '../../base/config/settings.ts';
import { MINUTE, SECOND } from '../../base/durations.ts';
import { describeError, OutOfTime } from '../../base/errors.ts';
import { fileStamp, replaceFile } from '../../base/files.ts';
import { programPath } from '../../base/host.ts';
import { thisProcess } from '../../base/processes.ts';
import { runOrRefuse, startInBackground } from '../../base/programs.ts';
import { writeState } from '../../base/saved-state.ts';
import { sleep } from '../../base/waiting.ts';
import { HOOK_LIMIT, handleHook, payloadTooLarge, replyOf } from '../../operations/capture/hook.ts';
import { Call, type RecorderState } from '../../operations/capture/recorder-endpoint.ts';
import { recordChanges } from '../../operations/capture/save.ts';
import type { Context } from '../../operations/context.ts';
import { recordProblem } from '../../store/problems.ts';
import { followUp } from './fallback.ts';
import { ResidentEngine } from './resident-engine.ts';
import { WatchMode } from './watch-mode.ts';

const PULSE_EVERY = 250;
const CLOCK_TICK = 20;
/** A scan that nobody waits for gives up after this long, so that it does not hold up a hook. */
const RESCAN_LIMIT = 3 * SECOND;
/** How long the recorder must have had no call before it does each of these. */
const AFTER = { flush: 10, rescan: SECOND, settle: 5 * SECOND, cleanUp: 2 * MINUTE };

type Timer = keyof typeof AFTER | 'exit';

export class Recorder {
  readonly #engine: ResidentEngine;
  readonly #endpoint: string;
  readonly #build: string;
  readonly #storeInode: number;
  readonly #watchMode: WatchMode | null;
  readonly #timers = new Map<Timer, NodeJS.Timeout>();
  readonly #onExit: () => void;
  #jobs: Promise<unknown> = Promise.resolve();
  #flushing: Promise<unknown> = Promise.resolve();
  #lastPulse = 0;
  #isLeaving = false;

  constructor(project: Context, endpoint: string, watching: boolean, onExit: () => void) {
    this.#endpoint = endpoint;
    this.#engine = new ResidentEngine(project, endpoint, () => this.#pulse());
    this.#build = fileStamp(programPath(project.host, 'worker.js'));
    this.#storeInode = fs.statSync(project.store.folder).ino;
    this.#watchMode = watching ? new WatchMode(this.#engine, () => this.#run(() => this.#captureChanges())) : null;
    this.#onExit = onExit;
  }

  get #project(): Context {
    return this.#engine.project;
  }

  async start(): Promise<void> {
    const { host } = this.#project;
    const calls = join(this.#endpoint, 'calls');
    if (!fs.statSync(calls, { throwIfNoEntry: false })?.isFIFO()) {
      fs.rmSync(calls, { force: true });
      runOrRefuse('mkfifo', ['-m', '600', calls], { env: host.env });
    }
    fs.rmSync(join(this.#endpoint, 'ready'), { force: true });
    fs.writeFileSync(join(this.#endpoint, 'pulse'), '');
    const state: RecorderState = {
      ...thisProcess(),
      watching: this.#watchMode !== null,
      packageRoot: host.packageRoot,
    };
    writeState(join(this.#endpoint, 'state.json'), state);
    await (this.#watchMode?.reconcile() ?? this.#run(() => this.#rescan()));
    if (this.#isLeaving) return;

    const input = new Socket({
      fd: fs.openSync(calls, fs.constants.O_RDWR | fs.constants.O_NONBLOCK),
      writable: false,
    });
    const opened = host.now();
    createInterface({ input }).on('line', (line) =>
      this.#run(() => (/^\d+$/.test(line) ? this.#serve(new Call(join(this.#endpoint, line)), opened) : this.#pulse())),
    );
    const most = loadConfig(host, null, () => {}).config['limits.payloadMegabytes'] * MEGABYTE;
    replaceFile(join(this.#endpoint, 'ready'), `${process.pid} ${Math.floor(most) + 1}\n`);
    this.#rest();
  }

  /** Finishes the calls that it has, and goes. With `isReplaced` its state stays, for its successor to follow. */
  async leave(isReplaced = false): Promise<void> {
    if (this.#isLeaving) return;
    this.#isLeaving = true;
    fs.rmSync(join(this.#endpoint, 'ready'), { force: true });
    for (const timer of this.#timers.values()) clearTimeout(timer);
    const isPending = this.#watchMode?.isPending;
    this.#watchMode?.stop();
    if (isPending) void this.#run(() => this.#captureChanges());
    // A launcher may have just read `ready`.
    await sleep(30);
    await this.#run(() => (this.#isObsolete() ? undefined : this.#engine.settle(SECOND)));
    await this.#jobs;
    if (!isReplaced) fs.rmSync(join(this.#endpoint, 'state.json'), { force: true });
    this.#engine.watcher.close();
    this.#onExit();
  }

  #run(job: () => unknown): Promise<void> {
    const done = this.#jobs.then(async () => {
      const pulse = setInterval(() => this.#pulse(), PULSE_EVERY);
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
    if (!(error instanceof OutOfTime) && fs.existsSync(store.folder))
      recordProblem(host, { folder: store.project, message: describeError(error) });
  }

  #pulse(): void {
    const now = Date.now();
    if (now - this.#lastPulse < PULSE_EVERY) return;
    this.#lastPulse = now;
    try {
      fs.utimesSync(join(this.#endpoint, 'pulse'), now / 1000, now / 1000);
    } catch {
      // With its folder gone, no hook can be waiting.
    }
  }

  /** The package has been upgraded, the store has been moved or forgotten, or a logout has cleared our own folder. */
  #isObsolete(): boolean {
    const { host, store } = this.#project;
    const isSameStore = fs.statSync(store.folder, { throwIfNoEntry: false })?.ino === this.#storeInode;
    return !isSameStore || !fs.existsSync(this.#endpoint) || fileStamp(programPath(host, 'worker.js')) !== this.#build;
  }

  async #serve(call: Call, opened: number): Promise<void> {
    const request = call.awaitsAnswer() && call.request();
    const identity = request && call.identify();
    if (!request || !identity) return;
    // It was meant for a recorder that has gone, and that one may have recorded it.
    if (identity.started < opened - CLOCK_TICK) return call.answer('direct');
    const own = this.#project.host;
    if (request.packageRoot !== own.packageRoot || this.#isObsolete()) {
      void this.leave(true);
      return call.answer('direct');
    }
    const host = { ...own, cwd: request.cwd, home: request.env.HOME ?? own.home, env: { ...own.env, ...request.env } };
    const readPayload = (most: number): Buffer => {
      const payload = call.payload();
      if (payload.length > most) throw payloadTooLarge(most);
      return payload;
    };
    const hook = { ...request, deadline: identity.started + HOOK_LIMIT, delivery: identity.delivery, readPayload };
    // A hook that had this pid before may have been killed before it took its reply.
    if (request.mayPrint) call.takeReply();
    const result = await handleHook(host, hook, this.#engine);
    const reply = replyOf(result);
    if (reply) call.answerWith(reply);
    else call.answer(result.outcome === 'elsewhere' ? 'direct' : 'done');
    followUp(result);
    if (!this.#watchMode && !this.#project.config['recorder.enabled']) return void this.leave();
    this.#rest();
    if (result.outcome === 'handled' && result.event.trigger === 'stop')
      this.#later('rescan', () => this.#run(() => this.#rescan()));
  }

  #rescan(): void {
    if (this.#project.store.summary().head) this.#engine.rescan(this.#project.host.now() + RESCAN_LIMIT);
  }

  async #captureChanges(): Promise<void> {
    if (this.#isObsolete()) return this.#handOverWatching();
    const { host, store } = this.#project;
    const project = this.#engine.open(store.project, loadConfig(host, store.project, () => {}).config);
    if (!project.config.enabled) return;
    await this.#engine.record(project, recordChanges);
    this.#rest();
  }

  #handOverWatching(): void {
    const { host, store } = this.#project;
    void this.leave(true);
    if (fs.existsSync(store.folder)) startInBackground(host, ['watch', store.project]);
  }

  /** Sets the timers that run from the last piece of work. */
  #rest(): void {
    const { host, store, config } = this.#project;
    const unlessObsolete = (job: () => unknown) => () => (this.#isObsolete() ? undefined : job());
    const flush = unlessObsolete(() => store.flushInBackground());
    this.#later('flush', () => {
      this.#flushing = this.#flushing.then(flush).catch((error) => this.#report(error));
    });
    this.#timers.get('rescan')?.refresh();
    this.#later('settle', () => this.#run(unlessObsolete(() => this.#engine.settle(SECOND))));
    this.#later(
      'cleanUp',
      unlessObsolete(() => startInBackground(host, ['gc', store.project])),
      Math.min(AFTER.cleanUp, (config['recorder.idleSeconds'] * SECOND) / 2),
    );
    if (!this.#watchMode) this.#later('exit', () => this.leave(), config['recorder.idleSeconds'] * SECOND);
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
