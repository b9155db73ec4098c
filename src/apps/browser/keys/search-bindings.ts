// `/`, `n` and `N`, for the views that open over the timeline.
import type { Browser } from '../browser.ts';
import type { View } from '../state.ts';
import { type Binding, type BindingTable, hint } from './binding.ts';

/** Goes to a match of the state's query: the next, the one before, or with 0 the nearest from here on. */
export type Find<OwnView> = (browser: Browser, steps: -1 | 0 | 1, view: OwnView) => void;

/** What `n` and `N` go to while nothing is being searched for. */
interface Otherwise<OwnView> {
  readonly noun: string;
  readonly footerPlace?: number;
  go(browser: Browser, step: 1 | -1, view: OwnView): void;
}

export function searchBindings<OwnView extends View>(find: Find<OwnView>, otherwise?: Otherwise<OwnView>) {
  const start = (browser: Browser): void => {
    const onChange = (query: string): void => {
      browser.set({ query, message: null });
      if (query) find(browser, 0, browser.state.views.at(-1) as OwnView);
    };
    browser.set({ query: '', prompt: { kind: 'text', label: '/', text: '', onChange, onCancel: () => onChange('') } });
  };
  const stepping = (key: string, word: string, step: 1 | -1): Binding<OwnView> => ({
    keys: [key],
    description: otherwise ? `${word} ${otherwise.noun}, or ${word} match of a search` : `${word} match`,
    // In a plan, `n` may well mean no, so it has to cancel it as any other letter does.
    isBound: ({ query }) => query !== '' || otherwise !== undefined,
    run: (browser, view) => (browser.state.query ? find(browser, step, view) : otherwise?.go(browser, step, view)),
    footer(state, view) {
      if (state.query) return { place: 1.2, label: 'match' };
      return otherwise?.footerPlace ? hint<OwnView>(otherwise.footerPlace, otherwise.noun)(state, view) : undefined;
    },
  });
  return {
    search: { keys: ['/'], description: 'search', run: start },
    next: stepping('n', 'next', 1),
    previous: stepping('N', 'previous', -1),
  } satisfies BindingTable<OwnView>;
}

/** For a view that is a list. Returns the index to go to, or says that there is none. */
export function findInList(
  browser: Browser,
  texts: readonly string[],
  at: number,
  steps: -1 | 0 | 1,
): number | undefined {
  const query = browser.state.query.toLowerCase();
  const matches = texts.flatMap((text, index) => (text.toLowerCase().includes(query) ? [index] : []));
  if (matches.length === 0) browser.say('muted', nothingMatches(browser.state.query));
  if (steps < 0) return matches.findLast((index) => index < at) ?? matches.at(-1);
  return matches.find((index) => index >= at + steps) ?? matches[0];
}

export const nothingMatches = (query: string): string => `Nothing matches "${query}".`;
