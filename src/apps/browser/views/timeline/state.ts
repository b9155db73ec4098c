import type { Timeline } from '../../../../operations/inspect/follower.ts';
import type { Row } from '../../../../operations/inspect/rows.ts';
import { layoutOf, scrolledTo } from '../../layout.ts';
import type { Stats } from '../../queries/queries.ts';
import { type Reading, UNREAD } from '../../reader/reading.ts';
import type { State } from '../../state.ts';
import { buildList, type Filter, type Fold, type List, type ListEntry, type PathsOf } from './list.ts';

/** The timeline is never closed, and other views read its selection, so its state is a slice of the store. */
export interface TimelineView {
  readonly kind: 'timeline';
}

export interface TimelineSlice {
  /** It is derived from the timeline, the filter and the folds, by `reconcileTimeline`. */
  readonly list: List;
  readonly filter: Filter | null;
  readonly folds: ReadonlyMap<string, Fold>;
  /** The key of an entry of the list. */
  readonly selected: string;
  /** The selection stays on the newest turn until the user moves it. */
  readonly following: boolean;
  readonly listTop: number;
  readonly focus: 'list' | 'preview';
  readonly preview: Reading;
  /** By the key of each row's source. Those of rows that are far off the screen are dropped. */
  readonly stats: ReadonlyMap<string, Stats>;
  readonly search: string;
  /** The row that is marked for a comparison. */
  readonly mark: Row | null;
}

export function initialTimelineSlice(timeline: Timeline, pathsOf: PathsOf): TimelineSlice {
  const list = buildList(timeline, null, new Map(), pathsOf);
  return {
    list,
    filter: null,
    folds: new Map(),
    selected: list.newest,
    following: true,
    listTop: 0,
    focus: 'list',
    preview: UNREAD,
    stats: new Map(),
    search: '',
    mark: null,
  };
}

export const selectedIndex = (state: State): number => state.list.indexOf.get(state.selected) ?? 0;
export const selectedEntry = (state: State): ListEntry | undefined => state.list.entries[selectedIndex(state)];

export function selectedRow(state: State): Row | undefined {
  const entry = selectedEntry(state);
  return entry && 'row' in entry ? entry.row : undefined;
}

/** The selected row, or for a step the turn that it belongs to. */
export function selectedTurn(state: State): Row | undefined {
  const entry = selectedEntry(state);
  return entry && 'row' in entry ? (entry.turn ?? entry.row) : undefined;
}

function withNewList(before: State, next: State, pathsOf: PathsOf): State {
  const list = buildList(next.timeline, next.filter, next.folds, pathsOf);
  // A step that is no longer listed passes the selection to its turn.
  const candidates = [next.selected, selectedTurn(before)?.key];
  const selected = candidates.find((key) => key !== undefined && list.indexOf.has(key)) ?? list.newest;
  if (selected !== before.selected || next.following) return { ...next, list, selected };
  // Rows may have come or gone above the selection. Scrolling by as many keeps it where it is on the screen.
  const shift = (list.indexOf.get(selected) ?? 0) - selectedIndex(before);
  return { ...next, list, selected, listTop: next.listTop + shift };
}

/** Every change of state passes through here, so the list, the selection and the scrolling always agree. */
export function reconcileTimeline(before: State, next: State, pathsOf: PathsOf): State {
  const isListStale = next.timeline !== before.timeline || next.filter !== before.filter || next.folds !== before.folds;
  let state = isListStale ? withNewList(before, next, pathsOf) : next;
  if (state.following) state = { ...state, selected: state.list.newest, listTop: 0 };
  // The old page stays until the new row's has come, so that the preview does not flicker.
  if (state.selected !== before.selected) state = { ...state, preview: { top: 0, page: state.preview.page } };
  const height = layoutOf(state).list?.height;
  if (!height) return state;
  return { ...state, listTop: scrolledTo(state.listTop, selectedIndex(state), height, state.list.entries.length) };
}
