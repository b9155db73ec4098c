// How far a scan has got with reading, and how long the rest will take. One that cannot meet its deadline gives up early,
// so that the agent does not wait for nothing.

export interface Progress {
  readonly done: number;
  readonly total: number;
}

/** The speed at best, when nothing has to be compressed. */
const FILES_PER_MILLISECOND = 100;
const BYTES_PER_MILLISECOND = 1_500_000;
/** After this many milliseconds, the scan's own speed says more. It varies from folder to folder, so it is flattered. */
const MEASURED_AFTER = 1000;
const FLATTERY = 0.7;

const timeAtBest = (size: number): number => 1 / FILES_PER_MILLISECOND + size / BYTES_PER_MILLISECOND;

export class ReadingPace {
  readonly #files: readonly { readonly size: number }[];
  readonly #started = performance.now();
  readonly #allAtBest: number;
  #doneAtBest = 0;
  #done = 0;

  /** The files are in the order in which they will be read. */
  constructor(files: readonly { readonly size: number }[]) {
    this.#files = files;
    this.#allAtBest = files.reduce((sum, { size }) => sum + timeAtBest(size), 0);
  }

  get progress(): Progress {
    return { done: this.#done, total: this.#files.length };
  }

  beginNext(): void {
    this.#doneAtBest += timeAtBest(this.#files[this.#done++]?.size ?? 0);
  }

  /** In milliseconds, and rather too few than too many. */
  timeLeft(): number {
    const leftAtBest = this.#allAtBest - this.#doneAtBest;
    const spent = performance.now() - this.#started;
    if (spent < MEASURED_AFTER || this.#done === 0) return leftAtBest;
    return leftAtBest * Math.max(1, (FLATTERY * spent) / this.#doneAtBest);
  }
}
