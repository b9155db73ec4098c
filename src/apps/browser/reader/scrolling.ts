// Moving about in the open document.
import type { Browser } from '../browser.ts';
import type { Jump, Landmark } from '../documents/document.ts';
import { movementBindings } from '../keys/common-bindings.ts';
import { clamp } from '../layout.ts';
import { openDocument, withReading } from './open-document.ts';

export function jumpTo(browser: Browser, jump: Jump): void {
  const open = openDocument(browser.state);
  if (open) browser.set(withReading(browser.state, { ...open.reading, jump }));
}

/** Jumps are told apart by identity, so each press makes a new one. */
export const toLandmark = (to: Landmark, step: 1 | -1) => (browser: Browser) => jumpTo(browser, { to, step });

export function scrollDocument(browser: Browser, lines: number): void {
  if (lines === Infinity) return jumpTo(browser, 'end');
  const open = openDocument(browser.state);
  if (!open) return;
  const { top, page } = open.reading;
  const total = page?.key === open.spec.key ? page.total : null;
  // A jump may have put the last file at the top, which is further than scrolling goes.
  const last = total === null ? Infinity : Math.max(top, total - open.height);
  browser.set(withReading(browser.state, { page, top: clamp(top + lines, 0, last) }));
}

export const SCROLLING_BINDINGS = movementBindings(scrollDocument, (state) => openDocument(state)?.height ?? 1);
