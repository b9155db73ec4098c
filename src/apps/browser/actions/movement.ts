import type { Browser } from '../browser.ts';
import type { Jump } from '../documents/document.ts';
import { openDocument, withReading } from '../sources.ts';

/** The six keys that move by lines and pages, for anything that can move by a number of lines. */
export function movesBy(move: (browser: Browser, lines: number) => void, height: (browser: Browser) => number) {
  const by = (lines: number, pages: number) => (browser: Browser) =>
    move(browser, lines + Math.trunc(pages * Math.max(2, height(browser) - 1)));
  return {
    down: by(1, 0),
    up: by(-1, 0),
    halfDown: by(0, 0.5),
    halfUp: by(0, -0.5),
    pageDown: by(0, 1),
    pageUp: by(0, -1),
  };
}

const documentHeight = ({ state }: Browser): number => openDocument(state)?.height ?? 1;

export function scrollDocument(browser: Browser, lines: number): void {
  const open = openDocument(browser.state);
  if (!open) return;
  const { top, page } = open.reading;
  const total = page?.key === open.spec.key ? page.total : null;
  // A jump may have put the last file at the top, which is further than scrolling goes.
  const last = total === null ? Infinity : Math.max(top, total - open.height);
  browser.set(withReading(browser.state, { page, top: Math.max(0, Math.min(last, top + lines)) }));
}

export const jumpTo = (jump: Jump) => (browser: Browser) => {
  const open = openDocument(browser.state);
  if (open)
    browser.set(withReading(browser.state, { ...open.reading, jump: typeof jump === 'string' ? jump : { ...jump } }));
};

export const DOCUMENT_MOVES = {
  ...movesBy(scrollDocument, documentHeight),
  top: (browser: Browser) => scrollDocument(browser, -Infinity),
  bottom: jumpTo('end'),
};
