import { headline } from '../../../base/text.ts';
import { copyWithProgram, EARLIER, originOf, paneOf, type Row, Tmux } from '../../../operations/index.ts';
import type { Browser } from '../browser.ts';
import { openPicker } from '../views/prompt/open.ts';
import { turnSource } from './sources.ts';

/** Something to copy: its text, or the way to read that. */
export interface Offer {
  readonly noun: string;
  readonly text?: string;
  read?(): Promise<string | undefined>;
}

export function copy({ outside: { host, terminal } }: Browser, content: string): void {
  terminal.copy(content);
  copyWithProgram(host, content);
  // By default tmux ignores a program's request to set the clipboard, so it is told directly.
  const pane = paneOf(host.env);
  if (pane) new Tmux(host, pane.socket).tryRun(['load-buffer', '-w', '-'], content);
}

export function offerToCopy(browser: Browser, offers: readonly Offer[]): void {
  if (offers.length === 0) return browser.say('muted', 'There is nothing to copy here.');
  const take = async ({ noun, text, read }: Offer): Promise<void> => {
    const content = text ?? (await read?.());
    if (!content) return browser.say('muted', `There is no ${noun} to copy.`);
    copy(browser, content);
    browser.say('success', `Copied the ${noun}.`);
  };
  const items = offers.map((offer) => ({
    label: `The ${offer.noun}`,
    note: offer.text && headline(offer.text, browser.state.size.columns >> 1),
    pick: () => void take(offer).catch((error) => browser.fail(error)),
  }));
  openPicker(browser, 'Copy: ', items);
}

/** A step offers the words of its turn. */
export function rowOffers(browser: Browser, row: Row): Offer[] {
  const { checkpoint, run, commit } = row;
  const turnRow =
    row.kind === 'step'
      ? browser.state.timeline.rows.find((other) => other.kind === 'turn' && other.checkpoint?.id === checkpoint?.turn)
      : row;
  const turn = turnRow && turnSource(turnRow);
  return [
    ...(checkpoint && originOf(checkpoint) !== EARLIER ? [{ noun: 'id', text: checkpoint.id }] : []),
    ...(commit ? [{ noun: 'commit', text: commit }] : []),
    ...(run ? [{ noun: 'command', text: run.command }] : []),
    ...(turn?.prompt ? [{ noun: 'prompt', text: turn.prompt }] : []),
    ...(turn ? [{ noun: 'reply', read: () => browser.ask('reply', turn) }] : []),
  ];
}
