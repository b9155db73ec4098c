import type { Row } from '../../../../operations/index.ts';
import type { Browser } from '../../browser.ts';
import type { StateUpdate } from '../../fetcher.ts';
import { nothingMatches } from '../../keys/search-bindings.ts';
import { rowSource, turnSource } from '../../reader/sources.ts';
import type { State } from '../../state.ts';
import { matchesOf } from './matches.ts';
import { select } from './selecting.ts';
import { LIST_IN_FOCUS, selectedIndex } from './state.ts';

const ROWS_AT_A_TIME = 20;
/** A shorter query would match nearly every row, so code and transcripts are not searched for it. */
const SHORTEST_QUERY = 3;

function unsearchedRows({ list, search, mentions }: State): Row[] {
  if (search.trim().length < SHORTEST_QUERY) return [];
  return list.rows.filter(({ key, kind, spans }) => !mentions.has(key) && (kind === 'turn' || spans.length > 0));
}

/**
 * The slow half of the timeline's search: changed code, whole commands and whole replies. It reads a few rows at a
 * time, newest first, so that the preview never waits long and a changed query is taken up at once.
 */
export function askForMentions({ state, ask }: Browser): Promise<StateUpdate> | undefined {
  const { search, filter } = state;
  const rows = unsearchedRows(state).slice(0, ROWS_AT_A_TIME);
  if (rows.length === 0) return undefined;
  const sources = rows.map((row) => ({ source: rowSource(row, filter), turn: turnSource(row) }));
  return ask('mentions', search, sources).then((found) => (current) => {
    if (current.search !== search) return {};
    const mentions = new Map([
      ...current.mentions,
      ...rows.map(({ key }, index) => [key, found[index] === true] as const),
    ]);
    const first = matchesOf(current).length === 0 ? rows.find(({ key }) => mentions.get(key)) : undefined;
    return first ? { mentions, selected: first.key, following: false } : { mentions };
  });
}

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
