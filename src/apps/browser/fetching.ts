// Asks the query thread for whatever the screen lacks. One question of each kind is out at a time, and the next is about
// the state as it is then, so a held key never builds up a queue.
import type { Browser } from './browser.ts';
import type { Page } from './documents/document.ts';
import { layoutOf } from './layout.ts';
import { type OpenDocument, openDocument, rowSource, withReading } from './sources.ts';
import type { State } from './state.ts';

function isCovered({ spec, reading: { page, top, jump }, height }: OpenDocument): boolean {
  if (page?.key !== spec.key || jump) return false;
  const spare = height >> 1;
  return (
    page.from <= Math.max(0, top - spare) &&
    (page.total !== null || page.from + page.lines.length >= top + height + spare)
  );
}

function receivePage(state: State, asked: OpenDocument, page: Page): Partial<State> {
  const open = openDocument(state);
  if (!open || open.spec.kind !== asked.spec.kind) return {};
  // While the selection moves on, the preview of a row just passed is better than none.
  if (open.spec.key !== page.key)
    return open.spec.kind === 'preview' ? withReading(state, { ...open.reading, page }) : {};
  const { top, jump } = open.reading;
  if (jump !== asked.reading.jump) return withReading(state, { ...open.reading, page });
  const isPastEnd =
    page.total !== null && top > page.total - open.height && (open.reading.page?.total ?? null) !== page.total;
  return withReading(state, {
    page,
    top: jump ? page.top : isPastEnd ? Math.max(0, (page.total ?? 0) - open.height) : top,
  });
}

export class Fetcher {
  readonly #browser: Browser;
  readonly #busy = { page: false, stats: false };

  constructor(browser: Browser) {
    this.#browser = browser;
  }

  get isIdle(): boolean {
    return !this.#busy.page && !this.#busy.stats;
  }

  update(): void {
    this.#run('page', () => this.#fetchPage());
    this.#run('stats', () => this.#fetchStats());
  }

  #run(kind: 'page' | 'stats', start: () => Promise<(state: State) => Partial<State>> | undefined): void {
    const pending = this.#busy[kind] ? undefined : start();
    if (!pending) return;
    this.#busy[kind] = true;
    pending.then(
      (change) => {
        this.#busy[kind] = false;
        this.#browser.set(change(this.#browser.state));
      },
      (error) => {
        this.#browser.fail(error);
        this.#busy[kind] = false;
      },
    );
  }

  #fetchPage() {
    const open = openDocument(this.#browser.state);
    if (!open || isCovered(open)) return undefined;
    const { spec, height, reading } = open;
    const asking = this.#browser.ask('page', { spec, height, top: reading.top, jump: reading.jump });
    return asking.then((page) => (state: State) => receivePage(state, open, page));
  }

  #fetchStats() {
    const { state } = this.#browser;
    const height = state.views.length > 0 ? 0 : (layoutOf(state).list?.height ?? 0);
    const sourcesIn = (from: number, to: number) =>
      state.list.entries
        .slice(Math.max(0, from), to)
        .flatMap((entry) => ('row' in entry && entry.row.spans.length > 0 ? [rowSource(state, entry.row)] : []));
    const isMissing = ({ key }: { key: string }) => !state.stats.has(key);
    const near = sourcesIn(state.listTop - height, state.listTop + height * 2);
    const visible = sourcesIn(state.listTop, state.listTop + height).filter(isMissing);
    const wanted = visible.length > 0 ? visible : near.filter(isMissing).slice(0, 4);
    if (height === 0 || wanted.length === 0) return undefined;
    return this.#browser.ask('stats', wanted).then((found) => () => {
      const fresh = new Map(wanted.map(({ key }, index) => [key, found[index]]));
      const pairs = near.flatMap(({ key }) => {
        const stats = fresh.get(key) ?? state.stats.get(key);
        return stats ? [[key, stats] as const] : [];
      });
      return { stats: new Map(pairs) };
    });
  }
}
