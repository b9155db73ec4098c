// The runs of one bisection. Each distinct state is run once, but for the check at the end.

import type { Host } from '../../base/host.ts';
import type { State } from '../../model/states.ts';
import type { Checkpoint } from '../../store/entries.ts';
import { type Run, runCommand } from './run-command.ts';
import type { ScratchCopy } from './scratch-copy.ts';
import type { Trials, Verdict } from './search.ts';

export type BisectProgress =
  | { readonly kind: 'copying'; readonly dependencies: readonly string[]; readonly missing: readonly string[] }
  | {
      readonly kind: 'running';
      readonly checkpoint: Checkpoint;
      readonly turn: Checkpoint | undefined;
      readonly number: number;
      readonly isRepeat: boolean;
    }
  | { readonly kind: 'ran'; readonly checkpoint: Checkpoint; readonly run: Run };

export interface Command {
  readonly command: readonly string[];
  /** For each run, in milliseconds. A run that outlasts it has failed. */
  readonly timeout: number;
  readonly signal: AbortSignal;
  readonly onProgress: (progress: BisectProgress) => void;
}

/** Times, ports and line numbers differ between two runs that fail for the same cause. */
const withoutNumbers = (output: string | undefined): string | undefined => output?.replace(/[\d.]+/g, '0');

export class CommandTrials implements Trials {
  runs = 0;
  /** The state that was run last. */
  latest = -1;
  readonly #host: Host;
  readonly #copy: ScratchCopy;
  readonly #states: readonly State[];
  readonly #command: Command;
  readonly #results = new Map<string | undefined, Run>();

  constructor(host: Host, copy: ScratchCopy, states: readonly State[], command: Command) {
    this.#host = host;
    this.#copy = copy;
    this.#states = states;
    this.#command = command;
  }

  checkpoint(state: number): Checkpoint {
    const found = this.#states[state];
    if (!found) throw new Error(`There is no state ${state}.`);
    return found.checkpoint;
  }

  result(state: number): Run | undefined {
    return this.#results.get(this.#states[state]?.key);
  }

  known(state: number): Verdict | undefined {
    return this.result(state)?.verdict;
  }

  async verdict(state: number): Promise<Verdict> {
    const run = this.result(state) ?? (await this.#run(state, false));
    this.#results.set(this.#states[state]?.key, run);
    return run.verdict;
  }

  failAlike(a: number, b: number): boolean {
    const [first, second] = [this.result(a), this.result(b)];
    return first?.status === second?.status && withoutNumbers(first?.output) === withoutNumbers(second?.output);
  }

  /** Runs a state a second time. */
  async repeatsItself(state: number): Promise<boolean> {
    return (await this.#run(state, true)).verdict === this.known(state);
  }

  async #run(state: number, isRepeat: boolean): Promise<Run> {
    const checkpoint = this.checkpoint(state);
    this.#command.onProgress({
      kind: 'running',
      checkpoint,
      turn: this.#states[state]?.turn,
      number: ++this.runs,
      isRepeat,
    });
    this.latest = state;
    this.#copy.goTo(checkpoint);
    const run = await runCommand(this.#host, this.#copy, this.#command);
    this.#command.onProgress({ kind: 'ran', checkpoint, run });
    return run;
  }
}
