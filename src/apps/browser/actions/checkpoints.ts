// Saving, pinning and copying.
import { paneOf, Tmux } from '../../../adapters/terminals/tmux.ts';
import { shortId } from '../../../store/entries.ts';
import type { Browser } from '../browser.ts';
import { ownPins } from '../list.ts';
import { selectedRow } from '../state.ts';

/** Asks for a line of text, then does something that ends in a message. */
export function promptFor(browser: Browser, label: string, work: (text: string) => Promise<string>): void {
  const onSubmit = (text: string): void => {
    work(text.trim()).then(
      (done) => {
        browser.refresh();
        browser.say('success', done);
      },
      (error) => browser.fail(error),
    );
  };
  browser.set({ prompt: { label, text: '', onSubmit } });
}

function save(browser: Browser): void {
  promptFor(browser, 'Describe it: ', async (message) => {
    browser.say('muted', 'Saving…');
    return `Saved ${shortId(await browser.ask('save', message))}.`;
  });
}

function pin(browser: Browser): void {
  const { timeline } = browser.state;
  const row = selectedRow(browser.state);
  const [name] = row ? ownPins(row, timeline.pins) : [];
  if (name !== undefined) {
    return promptFor(
      browser,
      `Unpin "${name}"? Enter for yes `,
      async () => `Unpinned "${name}" from ${shortId(await browser.ask('unpin', name))}.`,
    );
  }
  if (row && !row.end) return browser.say('muted', 'This row has no checkpoint.');
  promptFor(browser, 'Name the pin: ', async (typed) => {
    const id = row?.end?.id ?? (await browser.ask('save', typed));
    await browser.ask('pin', typed || shortId(id).toLowerCase(), id);
    return `Pinned ${shortId(id)}, the state ${row ? 'after this row' : 'now'}.`;
  });
}

function copy(browser: Browser): void {
  const { host, terminal } = browser.outside;
  const row = selectedRow(browser.state);
  const id = (row ? row.checkpoint : browser.state.timeline.head)?.id;
  if (!id) return browser.say('muted', 'This row has no checkpoint.');
  terminal.copy(id);
  const pane = paneOf(host.env);
  if (pane) new Tmux(host, pane.socket).tryRun(['set-buffer', '-w', id]);
  browser.say('success', `Copied ${id}.`);
}

export const CHECKPOINT_ACTIONS = { save, pin, copy };
