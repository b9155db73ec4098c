// Saving, pinning and copying.
import { shortId } from '../../../../operations/index.ts';
import type { Browser } from '../../browser.ts';
import { copy, offerToCopy, rowOffers } from '../../reader/copying.ts';
import { nearestPlace } from '../../reader/reading.ts';
import type { State } from '../../state.ts';
import { askThenReport, confirmThenReport } from '../prompt/open.ts';
import { ownPins } from './labels.ts';
import { selectedRow } from './state.ts';

const NO_CHECKPOINT = 'This row has no checkpoint.';

export function askToSave(browser: Browser): void {
  askThenReport(browser, 'Describe it: ', async (message) => {
    browser.say('muted', 'Saving…');
    return `Saved ${shortId(await browser.ask('save', message))}.`;
  });
}

function selectedPin(state: State): string | undefined {
  const row = selectedRow(state);
  return row && ownPins(row, state.timeline.pins)[0];
}

export function whyNoPin({ state }: Browser): string | undefined {
  const row = selectedRow(state);
  return row && !row.end && selectedPin(state) === undefined ? NO_CHECKPOINT : undefined;
}

function askToUnpin(browser: Browser, name: string): void {
  confirmThenReport(browser, `Unpin "${name}"?`, async () => {
    return `Unpinned "${name}" from ${shortId(await browser.ask('unpin', name))}.`;
  });
}

export function togglePin(browser: Browser): void {
  const pinned = selectedPin(browser.state);
  if (pinned !== undefined) return askToUnpin(browser, pinned);
  const row = selectedRow(browser.state);
  askThenReport(browser, 'Name the pin: ', async (name) => {
    // The entry "now" has no checkpoint yet, so one is saved for the pin.
    const id = row?.end?.id ?? (await browser.ask('save', name));
    await browser.ask('pin', name || shortId(id).toLowerCase(), id);
    return `Pinned ${shortId(id)}, the state ${row ? 'after this row' : 'now'}.`;
  });
}

function selectedId(state: State): string | undefined {
  const row = selectedRow(state);
  return row ? row.checkpoint?.id : state.timeline.head?.id;
}

export const whyNoCopy = ({ state }: Browser): string | undefined => (selectedId(state) ? undefined : NO_CHECKPOINT);

/** The first press copies the id, and a second offers the rest. */
export function copyFromRow(browser: Browser): void {
  const { state, outside } = browser;
  const [id, row] = [selectedId(state), selectedRow(state)];
  if (!id) return;
  if (row && state.copiedId === id) {
    const previewed = nearestPlace(state.preview).file?.path;
    const paths = previewed === undefined ? [...new Set(row.spans.flatMap(browser.pathsOf))] : [previewed];
    const pathOffers = paths.length > 0 ? [{ noun: paths.length > 1 ? 'paths' : 'path', text: paths.join('\n') }] : [];
    return offerToCopy(browser, [...rowOffers(browser, row), ...pathOffers]);
  }
  copy(browser, id);
  browser.set({ copiedId: id });
  const more = row ? ` ${outside.keymap.label('copy', 'timeline')} again offers its prompt, reply or path.` : '';
  browser.say('success', `Copied ${id}.${more}`);
}
