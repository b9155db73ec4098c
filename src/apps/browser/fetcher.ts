// Fetches whatever the screen lacks: the page of the open document, the rows' line counts, and older rows. One question
// of each kind is out at a time, and the next is about the state as it is by then, so a held key builds up no queue.
import type { Browser } from './browser.ts';
import { layoutOf } from './layout.ts';
import { openDocument } from './reader/open-document.ts';
import { hasEnoughLines, receivePage } from './reader/pages.ts';
import type { State } from './state.ts';
import { nearbySources, receiveStats, sourcesToCount } from './views/timeline/stats.ts';

type Question = 'page' | 'stats';
/** An answer is applied to the state as it is when the answer comes. */
type Answer = (state: State) => Partial<State>;

export class Fetcher {
  readonly #browser: Browser;
  readonly #pending = new Set<Question | 'check' | 'older rows'>();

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
      if (!this.#pending.has('page')) this.#await('page', this.#askForPage());
      if (!this.#pending.has('stats')) this.#await('stats', this.#askForStats());
      if (!this.#pending.has('older rows')) this.#readOlderRows();
    });
  }

  #await(question: Question, asking: Promise<Answer> | undefined): void {
    if (!asking) return;
    this.#pending.add(question);
    asking.then(
      (answer) => {
        this.#pending.delete(question);
        this.#browser.set(answer(this.#browser.state));
      },
      (error) => {
        this.#browser.fail(error);
        // Showing the failure is itself a change. The question stays pending through it, or it would be asked for ever.
        setImmediate(() => this.#pending.delete(question));
      },
    );
  }

  #askForPage(): Promise<Answer> | undefined {
    const open = openDocument(this.#browser.state);
    if (!open || hasEnoughLines(open)) return undefined;
    const { spec, height, reading } = open;
    const asking = this.#browser.ask('page', { spec, height, top: reading.top, jump: reading.jump });
    return asking.then((page) => (state) => receivePage(state, open, page));
  }

  #askForStats(): Promise<Answer> | undefined {
    const { state } = this.#browser;
    const height = layoutOf(state).list?.height;
    if (state.views.length > 0 || !height) return undefined;
    const nearby = nearbySources(state, height);
    const wanted = sourcesToCount(state, height, nearby);
    if (wanted.length === 0) return undefined;
    return this.#browser
      .ask('stats', wanted)
      .then((found) => (current) => receiveStats(current, nearby, wanted, found));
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
    });
  }
}
