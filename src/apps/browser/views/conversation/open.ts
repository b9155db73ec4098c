import type { Browser } from '../../browser.ts';
import { UNREAD } from '../../reader/reading.ts';
import { turnSource } from '../../reader/sources.ts';
import { selectedTurn } from '../timeline/state.ts';

export function whyNoConversation({ state }: Browser): string | undefined {
  const row = selectedTurn(state);
  return row && turnSource(row) ? undefined : 'This row is not part of a conversation.';
}

/** Opens the conversation of the turn that the timeline's selection is in. */
export function openConversation(browser: Browser): void {
  const row = selectedTurn(browser.state);
  const turn = row && turnSource(row);
  if (!turn) return;
  // The agent may have added to its transcript since this turn was last read.
  browser.invalidateFiles();
  browser.open({ kind: 'conversation', row, turn, showsResults: false, reading: UNREAD });
}
