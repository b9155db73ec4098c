import type { Browser } from '../../browser.ts';
import { nothingMatches } from '../../keys/search-bindings.ts';
import type { State } from '../../state.ts';
import { matchesOf } from './matches.ts';
import { unsearchedRows } from './mentions.ts';
import { select } from './selecting.ts';
import { LIST_IN_FOCUS, selectedIndex } from './state.ts';

export function describeMatches(state: State): string {
  const matches = matchesOf(state);
  const isSearching = unsearchedRows(state).length > 0;
  if (matches.length === 0) return isSearching ? 'searching…' : 'no match';
  const total = `${matches.length}${isSearching ? '+' : ''}`;
  const at = matches.indexOf(selectedIndex(state));
  return at === -1 ? `${total} found` : `${at + 1} of ${total} found`;
}

export function startSearch(browser: Browser): void {
  const { selected, following } = browser.state;
  const onChange = (search: string): void => {
    browser.set({ search });
    const best = browser.state.list.entries[matchesOf(browser.state)[0] ?? -1];
    if (best) select(browser, best.key);
    else browser.set({ selected, following });
  };
  const onCancel = () => onChange('');
  browser.set({
    search: '',
    ...LIST_IN_FOCUS,
    prompt: { kind: 'text', label: '/', text: '', status: describeMatches, onChange, onCancel },
  });
  if (browser.state.timeline.isWhole) return;
  // An older row may match better, so the search is run again when all of them have been read.
  browser.readAll().then(
    () => browser.state.search && onChange(browser.state.search),
    (error) => browser.fail(error),
  );
}

export function whyNoMatch({ state, outside }: Browser): string | undefined {
  if (state.search === '') return `Press ${outside.keymap.label('search', 'timeline')} to search.`;
  return matchesOf(state).length === 0 ? nothingMatches(state.search) : undefined;
}

/** Selects the next best match, or the one before. */
export const toMatch = (step: 1 | -1) => (browser: Browser) => {
  const { state } = browser;
  const matches = matchesOf(state);
  const at = matches.indexOf(selectedIndex(state));
  // From a row that is no match, the way back begins with the last.
  const next = at === -1 && step < 0 ? -1 : (at + step) % matches.length;
  const entry = state.list.entries[matches.at(next) ?? -1];
  if (entry) select(browser, entry.key);
};
