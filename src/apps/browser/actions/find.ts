// Searching and filtering the timeline.

import { ancestors } from '../../../base/project-paths.ts';
import type { Browser } from '../browser.ts';
import type { Filter } from '../list.ts';
import { matchesIn } from '../matches.ts';
import { type PickerItem, selectedIndex, selectedRow } from '../state.ts';
import { select } from './list.ts';

/** Selects the best match, or with a step the next best or the one before. False when there is none. */
function selectMatch(browser: Browser, step: 1 | 0 | -1): boolean {
  const { list, search, timeline } = browser.state;
  const matches = matchesIn(list, search, timeline.pins);
  const at = step === 0 ? 0 : (matches.indexOf(selectedIndex(browser.state)) + step) % matches.length;
  const entry = list.entries[matches.at(at) ?? -1];
  if (entry) select(browser, entry.key);
  return entry !== undefined;
}

function startSearch(browser: Browser): void {
  const { selected, following } = browser.state;
  const onChange = (search: string): void => {
    browser.set({ search });
    if (!selectMatch(browser, 0)) browser.set({ selected, following });
  };
  browser.set({ search: '', focus: 'list', prompt: { label: '/', text: '', onChange, onCancel: () => onChange('') } });
  if (!browser.state.timeline.isWhole)
    void browser.readAll().then(() => browser.state.search && onChange(browser.state.search));
}

const nextMatch = (step: 1 | -1) => (browser: Browser) => {
  const { state, outside } = browser;
  if (state.search === '') browser.say('muted', `Press ${outside.keymap.label('search', 'timeline')} to search.`);
  else if (!selectMatch(browser, step)) browser.say('muted', `Nothing matches "${state.search}".`);
};

export function narrowed(items: readonly PickerItem[], typed: string): PickerItem[] {
  const words = typed.toLowerCase().split(/\s+/);
  return items.filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)));
}

function filterItems(browser: Browser): PickerItem[] {
  const { timeline, list, filter } = browser.state;
  const item = (label: string, note: string, chosen: Filter | null): PickerItem => ({
    label,
    note,
    pick: () => browser.set({ filter: chosen, following: true, focus: 'list' }),
  });
  const firstTurns = new Map(
    timeline.rows.filter(({ kind }) => kind === 'turn').map((row) => [row.checkpoint?.conversation, row]),
  );
  const sessions = [...list.sessions].reverse().map(([conversation, number]) => {
    const first = firstTurns.get(conversation);
    const label = `${first?.checkpoint?.anchor?.agent} ${number}`;
    return item(`${label}: ${first?.title}`, 'session', { by: 'session', conversation, label });
  });
  // The selected row's files come first, then the others by how lately they changed.
  const own = selectedRow(browser.state)?.spans.flatMap(browser.pathsOf) ?? [];
  const files = [
    ...new Set([...own, ...timeline.rows.flatMap(({ spans }) => spans.flatMap(({ author }) => author.paths))]),
  ];
  const folders = [...new Set(files.flatMap((path) => ancestors(path).slice(1)))];
  return [
    ...(filter ? [item('Everything', 'no filter', null)] : []),
    ...(timeline.pins.length > 0 ? [item('Pinned', 'pins', { by: 'pin' })] : []),
    ...sessions,
    ...files.map((path) => item(path, 'file', { by: 'file', path })),
    ...folders.map((path) => item(`${path}/`, 'folder', { by: 'file', path })),
  ];
}

function startFilter(browser: Browser): void {
  let items = filterItems(browser);
  browser.set({ prompt: { label: 'Filter by: ', text: '', picked: 0, items: (typed) => narrowed(items, typed) } });
  void browser.readAll().then(() => {
    items = filterItems(browser);
    browser.set({});
  });
}

function clearOne(browser: Browser): void {
  const { focus, mark, search, filter } = browser.state;
  if (focus === 'preview') browser.set({ focus: 'list' });
  else if (mark) browser.set({ mark: null });
  else if (search) browser.set({ search: '' });
  else if (filter) browser.set({ filter: null });
}

export const FIND_ACTIONS = {
  search: startSearch,
  next: nextMatch(1),
  previous: nextMatch(-1),
  filter: startFilter,
  back: clearOne,
};
