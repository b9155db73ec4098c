// The timeline's rows as the flat list that is shown, after filtering and folding.

import {
  type CheckpointId,
  type ConversationId,
  isReversal,
  type Look,
  originOf,
  type Row,
} from '../../../../operations/index.ts';
import { type Filter, type PathsOf, passesFilter } from './filter.ts';
import { dayOf, pinsOn } from './labels.ts';
import { isInProgress, mustShow, type StepFacts, smallerSteps } from './steps.ts';

/** `major` shows a turn's larger steps and sums up the rest. `all` also shows the commands that changed nothing. */
export type Fold = 'closed' | 'major' | 'all';

/**
 * `now` stands for the present files, `day` heads an earlier day, `seen` heads what is not new, `join` closes a side line of rewound work, and
 * `smaller` sums up hidden steps. `day` is that of the heading under which an entry stands.
 */
export type ListEntry = { readonly key: string; readonly day: number } & (
  | { readonly type: 'now' | 'join' | 'day' | 'seen' }
  | {
      readonly type: 'row';
      readonly row: Row;
      readonly turn?: Row;
      readonly fold?: Fold;
      readonly isInChapter?: boolean;
      readonly isUndone?: boolean;
      readonly isUndoneLater?: boolean;
    }
  | { readonly type: 'smaller'; readonly row: Row; readonly turn: Row; readonly count: number }
);

export type RowEntry = Extract<ListEntry, { readonly row: Row }>;

export interface List {
  readonly pathsOf: PathsOf;
  readonly entries: readonly ListEntry[];
  readonly indexOf: ReadonlyMap<string, number>;
  /** The rows that are no steps, newest first. */
  readonly rows: readonly Row[];
  readonly newestTurn: string;
  /** The key to select while following: that turn's, or while it runs its newest step's. */
  readonly newest: string;
  /** It is empty unless there are several. The latest comes first. */
  readonly sessions: ReadonlySet<ConversationId>;
  /** How many of the entries have come since the user last looked. */
  readonly newEntries: number;
}

export interface ListSources extends StepFacts {
  readonly filter: Filter | null;
  readonly folds: ReadonlyMap<string, Fold>;
  readonly now: number;
  readonly look: Look | null;
}

/** For a step it is the turn that the step belongs to, and for any other entry its own row. */
export const turnOf = (entry: RowEntry): Row => entry.turn ?? entry.row;

export const isSelectable = (entry: ListEntry | undefined): boolean =>
  !!entry && !['join', 'day', 'seen'].includes(entry.type);

function stepEntries(known: StepFacts, turn: Row, steps: readonly Row[], fold: Fold, day: number): ListEntry[] {
  const smaller = fold === 'major' ? smallerSteps(known, turn, steps) : new Set<Row>();
  const isShown = (step: Row) =>
    step.spans.length > 0 ? !smaller.has(step) : (fold === 'all' && step.run) || mustShow(known, turn, step);
  const entries = steps.filter(isShown).map((row): ListEntry => ({ type: 'row', key: row.key, day, row, turn }));
  const hidden = steps.filter((step) => smaller.has(step));
  const [first] = hidden;
  if (!first) return entries;
  const spans = hidden.flatMap((step) => step.spans);
  const row = { ...first, key: `smaller:${turn.key}`, spans, end: hidden.at(-1)?.end ?? null, run: undefined };
  return [{ type: 'smaller', key: row.key, day, row, turn, count: hidden.length }, ...entries];
}

/** Each commit stands for the steps that led to it. Those are listed under it with `all`, or if they must be seen. */
function turnEntries(sources: ListSources, turn: Row, steps: readonly Row[], fold: Fold, day: number): ListEntry[] {
  if (fold === 'closed') return [];
  const chapters = sources.filter ? [] : (turn.chapters ?? []);
  const inChapters = new Set(chapters.flatMap((chapter) => chapter.steps));
  const isShown = (step: Row) => fold === 'all' || mustShow(sources, turn, step);
  const entryOf = (row: Row, isInChapter: boolean): ListEntry => ({
    type: 'row',
    key: row.key,
    day,
    row,
    turn,
    isInChapter,
  });
  return [
    ...chapters.flatMap((chapter) => [
      entryOf(chapter, false),
      ...chapter.steps.filter(isShown).map((step) => entryOf(step, true)),
    ]),
    ...stepEntries(
      sources,
      turn,
      steps.filter((step) => !inChapters.has(step)),
      fold,
      day,
    ),
  ];
}

/** An operation and the undo just after it cancel out, so they are shown as one row. */
function undonePair(undo: Row, operation: Row | undefined, pins: StepFacts['timeline']['pins']): Row | undefined {
  const isPair = undo.completion?.kind === 'undo' && undo.completion.target === operation?.completion?.safety;
  if (!isPair || pinsOn(undo, pins).length + pinsOn(operation, pins).length > 0) return undefined;
  return { ...operation, kind: 'rewind', key: `undone:${operation.key}`, spans: [], end: undo.end, rewound: false };
}

/** The rows of the operations that an undo or a redo has taken back. `rows` are newest first. */
function reversedRows(rows: readonly Row[]): Set<Row> {
  const safeties = new Set<CheckpointId>();
  const reversed = new Set<Row>();
  for (const row of rows) {
    if (!row.completion) continue;
    if (safeties.has(row.completion.safety)) reversed.add(row);
    else if (isReversal(row.completion.kind)) safeties.add(row.completion.target);
  }
  return reversed;
}

function listedRows(
  { timeline, filter }: ListSources,
  conversations: readonly ConversationId[],
  pathsOf: PathsOf,
): Row[] {
  // The start of a session is listed only if it is pinned, or if it sets a later conversation apart from the first.
  const isPlainStart = (row: Row) =>
    row.kind === 'session' &&
    pinsOn(row, timeline.pins).length === 0 &&
    !conversations.slice(0, -1).some((conversation) => conversation === row.checkpoint?.conversation);
  return timeline.rows.filter((row) => !isPlainStart(row) && passesFilter(row, filter, timeline, pathsOf));
}

/** How many rows have come, or gone on, since a look. They are newest first. */
function countNew(rows: readonly Row[], { head }: Look, isWhole: boolean): number {
  const at = rows.findIndex(
    ({ holds, checkpoint, end }) => holds.includes(head) || [checkpoint?.id, end?.id].includes(head),
  );
  // Clean-up may have taken it, or else it is further back than has been read.
  if (at === -1) return isWhole ? 0 : rows.length;
  const { kind, holds, end } = rows[at] as Row;
  const hasGoneOn =
    kind === 'turn'
      ? holds.indexOf(head) < holds.lastIndexOf(end?.id ?? head)
      : !holds.includes(head) && end?.id !== head;
  return hasGoneOn ? at + 1 : at;
}

export function buildList(sources: ListSources, pathsOf: PathsOf): List {
  const { timeline, filter, folds, now } = sources;
  const oldestFirst = new Set(
    timeline.rows.flatMap((row) => (row.kind === 'turn' && row.checkpoint?.conversation) || []).reverse(),
  );
  const conversations = [...oldestFirst].reverse();
  const all = listedRows(sources, conversations, pathsOf);
  const newest =
    all.find(({ kind, rewound, checkpoint }) => kind === 'turn' && !rewound && !originOf(checkpoint)) ?? all[0];
  const entries: ListEntry[] = timeline.head && !filter ? [{ type: 'now', key: 'now', day: dayOf(now) }] : [];
  const reversed = reversedRows(timeline.rows);
  const rows: Row[] = [];
  let newestStep: string | undefined;
  const fresh = new Set(
    sources.look ? timeline.rows.slice(0, countNew(timeline.rows, sources.look, timeline.isWhole)) : [],
  );
  let newEntries = 0;
  for (let index = 0, own = all[0]; own; own = all[++index]) {
    const day = dayOf(own.time);
    const isFirstSeen = newEntries > 0 && !fresh.has(own) && entries.length === newEntries;
    if (isFirstSeen) entries.push({ type: 'seen', key: 'seen', day });
    else if (entries.length > 0 && entries.at(-1)?.day !== day)
      entries.push({ type: 'day', key: `day:${own.key}`, day });
    const pair = undonePair(own, all[index + 1], timeline.pins);
    const isUndone = pair !== undefined && (folds.get(pair.key) ?? 'closed') === 'closed';
    const row = isUndone ? pair : own;
    if (isUndone) index++;
    rows.push(row);

    const steps = filter ? row.steps.filter((step) => passesFilter(step, filter, timeline, pathsOf)) : row.steps;
    const canUnfold =
      isUndone || steps.some((step) => step.spans.length > 0 || step.run || mustShow(sources, row, step));
    const fold = canUnfold ? (folds.get(row.key) ?? (row === newest ? 'major' : 'closed')) : undefined;
    const listed = fold ? turnEntries(sources, row, steps, fold, day) : [];
    const isUndoneLater = row.kind === 'rewind' && reversed.has(row);
    entries.push({ type: 'row', key: row.key, day, row, fold, isUndone, isUndoneLater }, ...listed);
    if (row === newest && isInProgress(sources, row)) newestStep = listed.at(-1)?.key;
    if (row.rewound && !all[index + 1]?.rewound) entries.push({ type: 'join', key: `join:${row.key}`, day });
    if (fresh.has(own)) newEntries = entries.length;
  }
  const newestTurn = (newest && rows.includes(newest) ? newest : rows[0])?.key ?? 'now';
  return {
    pathsOf,
    entries,
    indexOf: new Map(entries.map(({ key }, index) => [key, index])),
    rows,
    newestTurn,
    newEntries,
    newest: newestStep ?? newestTurn,
    sessions: new Set(conversations.length > 1 ? conversations : []),
  };
}
