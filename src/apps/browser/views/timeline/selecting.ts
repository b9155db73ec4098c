// Moving in the list, and folding its turns.

import type { Row } from '../../../../operations/index.ts';
import type { Browser } from '../../browser.ts';
import { clamp, layoutOf } from '../../layout.ts';
import { WHEEL_STEP } from '../../reader/pointing.ts';
import { scrollDocument } from '../../reader/scrolling.ts';
import type { Point } from '../../terminal/keys.ts';
import { type Fold, isSelectable, turnOf } from './list.ts';
import { selectedEntry, selectedIndex, selectedTurn } from './state.ts';
import { mustShow } from './steps.ts';

export function select(browser: Browser, key: string): void {
  const { following, folds, list } = browser.state;
  if (following && !folds.has(list.newestTurn)) {
    // The newest turn is unfolded only because it is the newest. A newer one must not fold it under the user's cursor.
    browser.set({ selected: key, following: false, folds: new Map(folds).set(list.newestTurn, 'major') });
  } else {
    browser.set({ selected: key, following: false });
  }
  if (key === 'now') browser.invalidateFiles();
}

/** Moves the selection, or scrolls the preview if that has the focus. */
export function moveInTimeline(browser: Browser, lines: number): void {
  if (browser.state.focus === 'preview') scrollDocument(browser, lines);
  else moveSelection(browser, lines);
}

function moveSelection(browser: Browser, lines: number): void {
  const { state } = browser;
  const { entries } = state.list;
  const index = clamp(selectedIndex(state) + lines, 0, entries.length - 1);
  // A day's heading and the corner where a side line joins the main one cannot be selected, so a neighbour is.
  const entry = [0, 1, 2, -1, -2].map((offset) => entries[index + offset * Math.sign(lines)]).find(isSelectable);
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

/** Selects the nearest turn down or up the list, of those that pass a test. False if there is none. */
export function selectTurn(browser: Browser, step: 1 | -1, test: (row: Row) => boolean = () => true): boolean {
  const { rows } = browser.state.list;
  const at = rows.findIndex(({ key }) => key === selectedTurn(browser.state)?.key);
  const beyond = step > 0 ? rows.slice(at + 1) : rows.slice(0, Math.max(0, at)).reverse();
  const turn = beyond.find((row) => row.kind === 'turn' && test(row));
  if (turn) select(browser, turn.key);
  return turn !== undefined;
}

/** The point is in the body, whose first row is a heading. With no turn of the wheel, it is a click. */
export function pointAtTimeline(browser: Browser, { x, y }: Point, wheel: number): void {
  const { list } = layoutOf(browser.state);
  if (!list || x >= list.width || y > list.height) {
    if (wheel !== 0) scrollDocument(browser, wheel * WHEEL_STEP);
    else browser.set({ focus: 'preview' });
    return;
  }
  if (wheel !== 0) return moveSelection(browser, wheel);
  const entry = y > 0 ? browser.state.list.entries[browser.state.listTop + y - 1] : undefined;
  browser.set({ focus: 'list' });
  if (entry && isSelectable(entry)) select(browser, entry.key);
}

export function switchPane(browser: Browser): void {
  browser.set({ focus: browser.state.focus === 'list' ? 'preview' : 'list', isEnlarged: false });
}

export function toggleEnlarged(browser: Browser): void {
  const isEnlarged = !browser.state.isEnlarged;
  browser.set({ isEnlarged, focus: isEnlarged ? 'preview' : 'list' });
}

/** Changes the fold of the turn that the selection is in. */
function changeFold(browser: Browser, change: (fold: Fold) => Fold): void {
  const { list, folds } = browser.state;
  const entry = selectedEntry(browser.state);
  if (!entry || !('row' in entry)) return;
  const turn = turnOf(entry);
  const turnEntry = list.entries[list.indexOf.get(turn.key) ?? -1];
  if (turnEntry?.type !== 'row' || !turnEntry.fold) return;
  // A turn whose commands all passed and changed nothing has no larger steps to show.
  const isQuiet =
    !turn.chapters?.length && !turn.steps.some((step) => step.spans.length > 0 || mustShow(browser.state, turn, step));
  const wanted = change(turnEntry.fold);
  const fold = wanted === 'major' && isQuiet ? 'all' : wanted;
  // The selected entry may vanish: a step into its turn, or the summary of the smaller steps into the first of them.
  let selected = entry.key;
  if (fold === 'closed') selected = turn.key;
  else if (entry.type === 'smaller') selected = `step:${entry.row.checkpoint?.id}`;
  else if (turnEntry.isUndone) selected = turn.key.replace('undone:', '');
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
