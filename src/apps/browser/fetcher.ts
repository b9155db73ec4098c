// Fetches whatever the screen lacks. One question of each kind is out at a time, and the next is about the state as it is
// by then, so a held key builds up no queue.

import type { Browser } from './browser.ts';
import { askForPage } from './reader/pages.ts';
import type { State } from './state.ts';
import { askForReports } from './views/overview/reports.ts';
import { askForUnreviewed } from './views/review/counting.ts';
import { askForDetails } from './views/timeline/details.ts';
import { askForMentions } from './views/timeline/searching.ts';
import { askForStats } from './views/timeline/stats.ts';

/** An answer is applied to the state as it is when the answer comes. */
export type StateUpdate = (state: State) => Partial<State>;
/** Asks the query thread for one kind of data. It returns undefined when the screen lacks none of that kind. */
type Fetch = (browser: Browser) => Promise<StateUpdate> | undefined;

const URGENT: readonly Fetch[] = [askForPage, askForStats, askForDetails, askForReports];
/** These can take long, so one is asked only while no other question is out. */
const BACKGROUND: readonly Fetch[] = [askForMentions, askForUnreviewed];

export class Fetcher {
  readonly #browser: Browser;
  readonly #pending = new Set<Fetch | 'check' | 'older rows'>();

  constructor(browser: Browser) {
    this.#browser = browser;
  }

  get isIdle(): boolean {
    return this.#pending.size === 0;
  }

  /** Checks what is lacking, once the present burst of changes is over. */
  schedule(): void {
    if (this.#pending.has('check')) return;
    this.#pending.add('check');
    queueMicrotask(() => {
      this.#pending.delete('check');
      for (const question of URGENT) if (!this.#pending.has(question)) this.#ask(question);
      for (const question of BACKGROUND) if (this.#pending.size === 0) this.#ask(question);
      if (!this.#pending.has('older rows')) this.#readOlderRows();
    });
  }

  #ask(question: Fetch): void {
    const asking = question(this.#browser);
    if (!asking) return;
    this.#pending.add(question);
    asking.then(
      (answer) => {
        this.#pending.delete(question);
        this.#browser.set(answer(this.#browser.state));
      },
      (error) => {
        this.#browser.fail(error);
        // Showing the failure changes the state, which schedules another check. The fetch stays pending until that
        // check is over, or it would fail in an endless loop.
        setImmediate(() => this.#pending.delete(question));
      },
    );
  }

  /** Reading blocks this thread, so it waits until the frame has been drawn. */
  #readOlderRows(): void {
    const { timeline, list, listTop, size } = this.#browser.state;
    if (timeline.isWhole || listTop + size.rows * 2 < list.entries.length) return;
    this.#pending.add('older rows');
    setImmediate(() => {
      this.#pending.delete('older rows');
      this.#browser.follower.readOlder();
      this.#browser.refresh();
      this.schedule();
    });
  }
}
