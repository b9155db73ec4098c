// Saving, pinning and copying.
import { paneOf, Tmux } from '../../../../adapters/terminals/tmux.ts';
import { shortId } from '../../../../store/ids.ts';
import type { Browser } from '../../browser.ts';
import type { State } from '../../state.ts';
import { askThenReport, confirmThenReport } from '../prompt/open.ts';
import { ownPins } from './list.ts';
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

export function copyId(browser: Browser): void {
  const { host, terminal } = browser.outside;
  const id = selectedId(browser.state);
  if (!id) return;
  terminal.copy(id);
  // By default tmux ignores a program's request to set the clipboard, so it is told directly.
  const pane = paneOf(host.env);
  if (pane) new Tmux(host, pane.socket).tryRun(['set-buffer', '-w', id]);
  browser.say('success', `Copied ${id}.`);
}
