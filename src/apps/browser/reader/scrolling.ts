// Moving about in the open document.
import type { Browser } from '../browser.ts';
import type { Landmark } from '../documents/document.ts';
import type { Jump } from '../documents/page.ts';
import { movementBindings } from '../keys/common-bindings.ts';
import { clamp, scrolledTo } from '../layout.ts';
import { openDocument, withReading } from './open-document.ts';
import type { OpenDocument } from './reading.ts';

/** If a key is pressed again before its first jump has been answered, the steps of the two are added up. */
function combineJumps(pending: Jump | undefined, jump: Jump): Jump {
  if (!pending || !('steps' in pending && 'steps' in jump) || jump.steps === 0) return jump;
  const isAlike = JSON.stringify({ ...pending, steps: 0 }) === JSON.stringify({ ...jump, steps: 0 });
  return isAlike && pending.steps !== 0 ? { ...jump, steps: pending.steps + jump.steps } : jump;
}

/** Jumps are told apart by identity, so each press must make a new one. */
export function jumpTo(browser: Browser, jump: Jump): void {
  const open = openDocument(browser.state);
  if (open) browser.set(withReading(browser.state, { ...open.reading, jump: combineJumps(open.reading.jump, jump) }));
}

export const toLandmark = (kind: Landmark, steps: 1 | -1) => (browser: Browser) =>
  jumpTo(browser, { to: 'landmark', kind, steps });

export const toHunk = (browser: Browser, step: 1 | -1): void => toLandmark('hunk', step)(browser);

export function findInDocument(browser: Browser, steps: number): void {
  jumpTo(browser, { to: 'text', query: browser.state.query, steps });
}

function lengthOf({ spec, reading: { page } }: OpenDocument): number {
  return (page?.key === spec.key ? page.total : null) ?? Infinity;
}

/** A jump may have put the last file at the top, which is further than scrolling goes. */
const scrolled = (open: OpenDocument, lines: number): number =>
  clamp(open.reading.top + lines, 0, Math.max(open.reading.top, lengthOf(open) - open.height));

/** The cursor stays on its line for as long as that is in view. */
export function scrollDocument(browser: Browser, lines: number): void {
  if (lines === Infinity) return jumpTo(browser, { to: 'end' });
  const open = openDocument(browser.state);
  if (!open) return;
  const top = scrolled(open, lines);
  const cursor = open.spec.kind === 'preview' ? top : clamp(open.reading.cursor, top, top + open.height - 1);
  browser.set(withReading(browser.state, { page: open.reading.page, top, cursor }));
}

export function moveCursor(browser: Browser, lines: number): void {
  if (lines === Infinity) return jumpTo(browser, { to: 'end' });
  const open = openDocument(browser.state);
  if (!open) return;
  const { page, top: oldTop } = open.reading;
  const cursor = clamp(open.reading.cursor + lines, 0, lengthOf(open) - 1);
  // A move by pages takes the view along.
  const from = Math.abs(lines) > 1 ? scrolled(open, lines) : oldTop;
  const top = scrolledTo(from, cursor, open.height, Math.max(lengthOf(open), from + open.height));
  browser.set(withReading(browser.state, { page, top, cursor }));
}

export const SCROLLING_BINDINGS = movementBindings(moveCursor, (state) => openDocument(state)?.height ?? 1);
