// Moving in the list, and folding its turns.
import type { Browser } from '../../browser.ts';
import { clamp } from '../../layout.ts';
import { scrollDocument } from '../../reader/scrolling.ts';
import type { Fold } from './list.ts';
import { selectedEntry, selectedIndex } from './state.ts';

export function select(browser: Browser, key: string): void {
  const { following, folds, list } = browser.state;
  if (following && !folds.has(list.newest)) {
    // The newest turn is unfolded only because it is the newest. A newer one must not fold it under the user's cursor.
    browser.set({ selected: key, following: false, folds: new Map(folds).set(list.newest, 'major') });
  } else {
    browser.set({ selected: key, following: false });
  }
  if (key === 'now') browser.invalidateFiles();
}

/** Moves the selection, or scrolls the preview if that has the focus. */
export function moveInTimeline(browser: Browser, lines: number): void {
  const { state } = browser;
  if (state.focus === 'preview') return scrollDocument(browser, lines);
  const { entries } = state.list;
  const index = clamp(selectedIndex(state) + lines, 0, entries.length - 1);
  // The corner where a side line joins the main one cannot be selected, so its neighbour is.
  const entry = [index, index + Math.sign(lines), index - Math.sign(lines)]
    .map((at) => entries[at])
    .find((found) => found && found.type !== 'join');
  if (entry) select(browser, entry.key);
}

export function goToNewest(browser: Browser): void {
  if (browser.state.focus === 'preview') scrollDocument(browser, -Infinity);
  else browser.set({ following: true });
}

export async function goToOldest(browser: Browser): Promise<void> {
  if (browser.state.focus === 'list') await browser.readAll();
  moveInTimeline(browser, Infinity);
}

export function switchPane(browser: Browser): void {
  browser.set({ focus: browser.state.focus === 'list' ? 'preview' : 'list' });
}

/** Changes the fold of the turn that the selection is in. */
function changeFold(browser: Browser, change: (fold: Fold) => Fold): void {
  const { list, folds } = browser.state;
  const entry = selectedEntry(browser.state);
  if (!entry || !('row' in entry)) return;
  const turn = entry.turn ?? entry.row;
  const turnEntry = list.entries[list.indexOf.get(turn.key) ?? -1];
  if (turnEntry?.type !== 'row' || !turnEntry.fold) return;
  const fold = change(turnEntry.fold);
  // The selected entry may vanish: a step into its turn, or the summary of the smaller steps into the first of them.
  let selected = entry.key;
  if (fold === 'closed') selected = turn.key;
  else if (entry.type === 'smaller') selected = `step:${entry.row.checkpoint?.id}`;
  browser.set({ folds: new Map(folds).set(turn.key, fold), selected });
}

export function foldTurn(browser: Browser): void {
  changeFold(browser, () => 'closed');
}

export function unfoldTurn(browser: Browser): void {
  changeFold(browser, (fold) => (fold === 'closed' ? 'major' : 'all'));
}

export function toggleFold(browser: Browser): void {
  if (selectedEntry(browser.state)?.type === 'smaller') return unfoldTurn(browser);
  changeFold(browser, (fold) => (fold === 'closed' ? 'major' : 'closed'));
}
