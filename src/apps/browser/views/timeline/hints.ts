// The timeline's footer has three modes. With no rows it offers saving, and with a marked row comparing. Otherwise the
// user is browsing, and it offers the usual keys.
import { type FooterHint, hint } from '../../keys/binding.ts';
import { ROWS_FOR_BOTH_PANES } from '../../layout.ts';
import type { State } from '../../state.ts';
import { describeMatches } from './searching.ts';
import { rowToActOn, selectedRow } from './state.ts';

type HintOf = (state: State) => FooterHint | undefined;

export const isEmpty = (state: State): boolean => state.timeline.rows.length === 0;
export const isMarking = (state: State): boolean => state.mark !== null;
const isBrowsing = (state: State): boolean => !isEmpty(state) && !isMarking(state);

export function browsingHint(place: number, label: string, isShown: (state: State) => boolean = () => true) {
  return hint(place, label, (state) => isBrowsing(state) && isShown(state));
}

export function rewindHint(place: number): HintOf {
  return (state) => {
    if (!isBrowsing(state)) return undefined;
    return { place, label: rowToActOn(state) === selectedRow(state) ? 'rewind' : 'rewind the turn' };
  };
}

export function matchHint(place: number): HintOf {
  return (state) => (isBrowsing(state) && state.search ? { place, label: describeMatches(state) } : undefined);
}

/** It names the hidden pane, when there is room for only one. */
export function paneHint(place: number): HintOf {
  return (state) => {
    if (!isBrowsing(state) || state.size.rows >= ROWS_FOR_BOTH_PANES) return undefined;
    return { place, label: state.focus === 'list' ? 'preview' : 'list' };
  };
}
