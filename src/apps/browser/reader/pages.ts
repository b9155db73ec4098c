// When a reader needs another page, and what becomes of one that arrives.
import type { Browser } from '../browser.ts';
import type { Jump, Page } from '../documents/page.ts';
import type { StateUpdate } from '../fetcher.ts';
import { nothingMatches } from '../keys/search-bindings.ts';
import type { Message, State } from '../state.ts';
import { plainText } from '../text/line.ts';
import { openDocument, withReading } from './open-document.ts';
import type { OpenDocument } from './reading.ts';

/** The page holds the lines shown, and half a screen more on each side. */
function hasEnoughLines({ spec, reading: { page, top, jump }, height }: OpenDocument): boolean {
  if (page?.key !== spec.key || jump) return false;
  const spare = height >> 1;
  if (page.from > Math.max(0, top - spare)) return false;
  return page.total !== null || page.from + page.lines.length >= top + height + spare;
}

/** Until a document's length is known, scrolling can run past its end. The page that tells the length corrects that. */
function topWithin(page: Page, { reading, height }: OpenDocument): number {
  if (page.total === null || page.total === reading.page?.total) return reading.top;
  return Math.min(reading.top, Math.max(0, page.total - height));
}

function messageOfJump(jump: Jump, { hasMissed, lines, places, cursor, from }: Page): Message | null {
  const say = (text: string): Message => ({ tone: 'muted', text });
  if (jump.to === 'landmark') return hasMissed && jump.kind === 'failure' ? say('Nothing failed in this turn.') : null;
  if (jump.to !== 'text') return null;
  if (hasMissed) return say(nothingMatches(jump.query));
  const isShown = plainText(lines[cursor - from] ?? [])
    .toLowerCase()
    .includes(jump.query.toLowerCase());
  return isShown || places[cursor - from]?.line === undefined
    ? null
    : say('The match is further along this line. Wrap long lines to see it.');
}

/** The user may have scrolled, jumped or opened another document since `asked` was sent. */
function receivePage(state: State, asked: OpenDocument, page: Page): Partial<State> {
  const open = openDocument(state);
  if (!open || open.spec.kind !== asked.spec.kind) return {};
  const { reading, spec } = open;
  if (spec.key !== page.key) {
    // While the selection moves on, the preview of a row just passed is better than none.
    return spec.kind === 'preview' ? withReading(state, { ...reading, page }) : {};
  }
  if (reading.jump !== asked.reading.jump) return withReading(state, { ...reading, page });
  if (!reading.jump) {
    const cursor = Math.max(0, Math.min(reading.cursor, (page.total ?? Infinity) - 1));
    return withReading(state, { page, top: topWithin(page, open), cursor });
  }
  const message = spec.kind === 'preview' ? null : messageOfJump(reading.jump, page);
  return { ...withReading(state, { page, top: page.top, cursor: page.cursor }), message: message ?? state.message };
}

export function askForPage({ state, ask }: Browser): Promise<StateUpdate> | undefined {
  const open = openDocument(state);
  if (!open || hasEnoughLines(open)) return undefined;
  const { spec, height, reading } = open;
  const asking = ask('page', { spec, height, top: reading.top, cursor: reading.cursor, jump: reading.jump });
  return asking.then((page) => (current) => receivePage(current, open, page));
}
