import type { Browser } from '../../browser.ts';
import { UNREAD } from '../../reader/reading.ts';
import { turnSource } from '../../reader/sources.ts';
import { findView } from '../../state.ts';
import { selectedRow, selectedTurn } from '../timeline/state.ts';

export function whyNoConversation({ state }: Browser): string | undefined {
  const row = selectedTurn(state);
  return row && turnSource(row) ? undefined : 'This row is not part of a conversation.';
}

/** Opens the conversation of the turn that the timeline's selection is in, and for a command opens that call. */
export function openConversation(browser: Browser): void {
  const [row, run] = [selectedTurn(browser.state), selectedRow(browser.state)?.run];
  const turn = row && turnSource(row);
  if (!turn) return;
  // The agent may have added to its transcript since this turn was last read.
  browser.invalidateFiles();
  browser.open({ kind: 'conversation', row, turn, showsResults: false, toggled: [], reading: UNREAD });
  if (!run) return;
  const openCall = (call: number | undefined): void => {
    const view = findView(browser.state, 'conversation');
    if (call !== undefined && view?.turn === turn)
      browser.updateView('conversation', { toggled: [call], reading: { ...view.reading, jump: { to: 'call', call } } });
  };
  browser.ask('callNumber', turn, run).then(openCall, (error) => browser.fail(error));
}
