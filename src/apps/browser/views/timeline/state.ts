import type { Followed, Look, Row, Unreviewed } from '../../../../operations/index.ts';
import { layoutOf, scrolledTo } from '../../layout.ts';
import type { Stats } from '../../queries/changes.ts';
import { type Reading, UNREAD } from '../../reader/reading.ts';
import type { State } from '../../state.ts';
import type { Bisection } from './bisecting.ts';
import type { Filter, PathsOf } from './filter.ts';
import { dayOf } from './labels.ts';
import { buildList, type Fold, type List, type ListEntry, turnOf } from './list.ts';
import type { TurnDetails } from './steps.ts';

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
  /** The selection stays on the newest work until the user moves it. */
  readonly following: boolean;
  readonly listTop: number;
  readonly focus: 'list' | 'preview';
  readonly preview: Reading;
  /** By the key of each row's source. Those of rows that are far off the screen are dropped. */
  readonly stats: ReadonlyMap<string, Stats>;
  /** By the key of each turn. */
  readonly details: ReadonlyMap<string, TurnDetails>;
  readonly search: string;
  /** For the rows whose code and transcript have been searched so far: whether they have that text. */
  readonly mentions: ReadonlyMap<string, boolean>;
  /** The preview fills the body. */
  readonly isEnlarged: boolean;
  readonly unreviewed: { readonly stamp: string; readonly found: Unreviewed | null };
  readonly bisection: Bisection | null;
  /** The id that has been copied since the selection last moved. */
  readonly copiedId?: string;
  /** The row that is marked for a comparison. */
  readonly mark: Row | null;
  /** What came after this is marked as new. */
  readonly look: Look | null;
}

/** An enlarged preview hides the list, so the list must never be given the focus without this. */
export const LIST_IN_FOCUS = { focus: 'list', isEnlarged: false } as const;

export function initialTimelineSlice(
  timeline: Followed,
  now: number,
  pathsOf: PathsOf,
  look: Look | null,
): TimelineSlice {
  const sources = { look, filter: null, folds: new Map(), details: new Map() };
  const list = buildList({ ...sources, timeline, now }, pathsOf);
  return {
    ...sources,
    list,
    selected: list.newest,
    following: true,
    listTop: 0,
    focus: 'list',
    preview: UNREAD,
    stats: new Map(),
    search: '',
    mentions: new Map(),
    isEnlarged: false,
    unreviewed: { stamp: '', found: null },
    bisection: null,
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
  return entry && 'row' in entry ? turnOf(entry) : undefined;
}

/** An operation can replace the selected row. Its neighbour then keeps the user's place. */
function nearestStaying(before: State, { indexOf }: List): string | undefined {
  if (indexOf.has(before.selected)) return undefined;
  return before.list.entries.slice(selectedIndex(before)).find((entry) => 'row' in entry && indexOf.has(entry.key))
    ?.key;
}

function withNewList(before: State, next: State, pathsOf: PathsOf): State {
  const list = buildList(next, pathsOf);
  // A step that is no longer listed passes the selection to its turn.
  const candidates = [next.selected, selectedTurn(before)?.key, nearestStaying(before, list)];
  const selected = candidates.find((key) => key !== undefined && list.indexOf.has(key)) ?? list.newest;
  if (selected !== before.selected || next.following) return { ...next, list, selected };
  // Rows may have come or gone above the selection. Scrolling by as many keeps it where it is on the screen.
  const shift = (list.indexOf.get(selected) ?? 0) - selectedIndex(before);
  return { ...next, list, selected, listTop: next.listTop + shift };
}

/** Every change of state passes through here, so the list, the selection and the scrolling always agree. */
export function reconcileTimeline(before: State, next: State, pathsOf: PathsOf): State {
  const isListStale =
    (['timeline', 'filter', 'folds', 'details', 'look'] as const).some((part) => next[part] !== before[part]) ||
    (next.now !== before.now && dayOf(next.now) !== dayOf(before.now));
  let state = isListStale ? withNewList(before, next, pathsOf) : next;
  if (state.following) state = { ...state, selected: state.list.newest, listTop: 0 };
  // The old page stays until the new row's has come, so that the preview does not flicker.
  if (state.selected !== before.selected)
    state = { ...state, copiedId: undefined, preview: { ...UNREAD, page: state.preview.page } };
  if (state.search !== before.search) state = { ...state, mentions: new Map() };
  const isMentioned = ({ mentions, selected }: State) => mentions.get(selected) === true;
  if (isMentioned(state) && (state.selected !== before.selected || !isMentioned(before)))
    state = { ...state, preview: { ...state.preview, jump: { to: 'text', query: state.search, steps: 0 } } };
  const height = layoutOf(state).list?.height;
  if (!height) return state;
  return { ...state, listTop: scrolledTo(state.listTop, selectedIndex(state), height, state.list.entries.length) };
}

/**
 * The row that an operation is for. While the selection follows an agent it moves by itself, so that a key could hit
 * any step. It then means the turn.
 */
export const rowToActOn = (state: State): Row | undefined =>
  state.following ? selectedTurn(state) : selectedRow(state);
