// Moving in the timeline, and folding it.
import type { Browser } from '../browser.ts';
import { layoutOf } from '../layout.ts';
import type { Fold } from '../list.ts';
import { selectedEntry, selectedIndex } from '../state.ts';
import { DOCUMENT_MOVES, movesBy, scrollDocument } from './movement.ts';

export function select(browser: Browser, key: string): void {
  const { following, folds, list, epoch } = browser.state;
  // The newest turn is open because it is the newest. Once the user is here, a newer one must not close it.
  const held = following && !folds.has(list.newest) ? new Map([...folds, [list.newest, 'major' as const]]) : folds;
  browser.set({ selected: key, following: false, folds: held, epoch: key === 'now' ? epoch + 1 : epoch });
}

function moveSelection(browser: Browser, lines: number): void {
  const { state } = browser;
  if (state.focus === 'preview') return scrollDocument(browser, lines);
  const { entries } = state.list;
  const index = Math.max(0, Math.min(entries.length - 1, selectedIndex(state) + lines));
  const entry = [index, index + Math.sign(lines), index - Math.sign(lines)]
    .map((at) => entries[at])
    .find((found) => found && found.type !== 'join');
  if (entry) select(browser, entry.key);
}

function setFold(browser: Browser, choose: (fold: Fold, isInside: boolean) => Fold): void {
  const entry = selectedEntry(browser.state);
  if (!entry || !('row' in entry)) return;
  const { list, folds } = browser.state;
  const turn = entry.turn ?? entry.row;
  const own = list.entries[list.indexOf.get(turn.key) ?? -1];
  if (own?.type !== 'row' || !own.fold) return;
  const fold = choose(own.fold, entry.type === 'smaller');
  const selected =
    fold === 'closed' ? turn.key : entry.type === 'smaller' ? `step:${entry.row.checkpoint?.id}` : entry.key;
  browser.set({ folds: new Map([...folds, [turn.key, fold]]), selected });
}

const listHeight = ({ state }: Browser): number => layoutOf(state)[state.focus]?.height ?? 1;

export const LIST_ACTIONS = {
  ...movesBy(moveSelection, listHeight),
  top(browser: Browser): void {
    if (browser.state.focus === 'preview') DOCUMENT_MOVES.top(browser);
    else browser.set({ following: true });
  },
  async bottom(browser: Browser): Promise<void> {
    if (browser.state.focus === 'preview') return DOCUMENT_MOVES.bottom(browser);
    await browser.readAll();
    moveSelection(browser, Infinity);
  },
  toggle: (browser: Browser) =>
    setFold(browser, (fold, onSmaller) => (onSmaller ? 'all' : fold === 'closed' ? 'major' : 'closed')),
  left: (browser: Browser) => setFold(browser, () => 'closed'),
  right: (browser: Browser) => setFold(browser, (fold) => (fold === 'closed' ? 'major' : 'all')),
  focus: (browser: Browser) => browser.set({ focus: browser.state.focus === 'list' ? 'preview' : 'list' }),
  previewDown: (browser: Browser) => scrollDocument(browser, 3),
  previewUp: (browser: Browser) => scrollDocument(browser, -3),
};
