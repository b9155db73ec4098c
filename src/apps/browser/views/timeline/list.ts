// The timeline's rows as the flat list that is shown, after filtering and folding.

import { isWithin } from '../../../../base/project-paths.ts';
import type { Span } from '../../../../model/spans.ts';
import type { Timeline } from '../../../../operations/inspect/follower.ts';
import type { Row } from '../../../../operations/inspect/rows.ts';
import type { ConversationId } from '../../../../store/ids.ts';

export type Filter =
  | { readonly by: 'pin' }
  | { readonly by: 'session'; readonly conversation: ConversationId; readonly label: string }
  | { readonly by: 'file'; readonly path: string };

export function filterLabel(filter: Filter): string {
  if (filter.by === 'pin') return 'pinned';
  return filter.by === 'file' ? filter.path : filter.label;
}

/** `major` shows a turn's notable steps and sums up the rest. */
export type Fold = 'closed' | 'major' | 'all';

/** `now` stands for the present files, `join` closes a side line of rewound work, and `smaller` sums up hidden steps. */
export type ListEntry = { readonly key: string } & (
  | { readonly type: 'now' | 'join' }
  | { readonly type: 'row'; readonly row: Row; readonly turn?: Row; readonly fold?: Fold }
  | { readonly type: 'smaller'; readonly row: Row; readonly turn: Row; readonly count: number }
);

export type RowEntry = Extract<ListEntry, { readonly row: Row }>;

export interface List {
  readonly pathsOf: PathsOf;
  readonly entries: readonly ListEntry[];
  readonly indexOf: ReadonlyMap<string, number>;
  /** The key to select while following. */
  readonly newest: string;
  /** Where there are several conversations: the number of each, from the oldest. */
  readonly sessions: ReadonlyMap<ConversationId, number>;
}

export type PathsOf = (span: Span) => readonly string[];

export function pinsOn(row: Row, pins: Timeline['pins']): string[] {
  return pins.filter(({ checkpoint }) => row.holds.includes(checkpoint)).map(({ name }) => name);
}

/** The pins on a row itself, without those that are on one of its steps. */
export function ownPins(row: Row, pins: Timeline['pins']): string[] {
  const onSteps = row.steps.flatMap((step) => (step.end?.id === row.end?.id ? [] : pinsOn(step, pins)));
  return pinsOn(row, pins).filter((name) => !onSteps.includes(name));
}

export const isAgentsRow = ({ kind }: Row): boolean => ['turn', 'step', 'tip', 'compaction', 'session'].includes(kind);

const isNotable = ({ checkpoint }: Row): boolean => !!checkpoint?.major || checkpoint?.tool?.kind === 'shell';

/** A turn with no more steps than this shows them all. */
const FEW_STEPS = 4;

function stepEntries(turn: Row, steps: readonly Row[], fold: Fold, pins: Timeline['pins']): ListEntry[] {
  if (fold === 'closed') return [];
  const smaller = steps.filter(
    (step) => !isNotable(step) && step.rewound === turn.rewound && pinsOn(step, pins).length === 0,
  );
  const hides = fold === 'major' && smaller.length > 1 && steps.length > FEW_STEPS;
  const shown = hides ? steps.filter((step) => !smaller.includes(step)) : steps;
  const entries = shown.map((row): ListEntry => ({ type: 'row', key: row.key, row, turn }));
  const [first] = smaller;
  if (!hides || !first) return entries;
  const row = {
    ...first,
    key: `smaller:${turn.key}`,
    spans: smaller.flatMap(({ spans }) => spans),
    end: smaller.at(-1)?.end ?? null,
  };
  return [...entries, { type: 'smaller', key: row.key, row, turn, count: smaller.length }];
}

function passesFilter(row: Row, filter: Filter | null, timeline: Timeline, pathsOf: PathsOf): boolean {
  if (!filter) return true;
  if (filter.by === 'pin') return row.kind === 'step' || pinsOn(row, timeline.pins).length > 0;
  if (filter.by === 'session') return isAgentsRow(row) && row.checkpoint?.conversation === filter.conversation;
  return row.spans.some((span) => pathsOf(span).some((path) => isWithin(path, filter.path)));
}

export function buildList(
  timeline: Timeline,
  filter: Filter | null,
  folds: ReadonlyMap<string, Fold>,
  pathsOf: PathsOf,
): List {
  const conversations = [
    ...new Set(timeline.rows.flatMap((row) => (row.kind === 'turn' && row.checkpoint?.conversation) || []).reverse()),
  ];
  const isWanted = (row: Row) => passesFilter(row, filter, timeline, pathsOf);
  // The start of a session is listed only if it is pinned, or if it sets a later conversation apart from the first.
  const isPlainStart = (row: Row) =>
    row.kind === 'session' &&
    pinsOn(row, timeline.pins).length === 0 &&
    !conversations.slice(1).some((conversation) => conversation === row.checkpoint?.conversation);
  const rows = timeline.rows.filter((row) => !isPlainStart(row) && isWanted(row));
  const newest =
    rows.find(({ kind, rewound, checkpoint }) => kind === 'turn' && !rewound && !checkpoint?.origin) ?? rows[0];
  const entries: ListEntry[] = timeline.head && !filter ? [{ type: 'now', key: 'now' }] : [];
  for (const [index, row] of rows.entries()) {
    const steps = row.steps.length > 0 && filter ? row.steps.filter(isWanted) : row.steps;
    const usualFold = row === newest ? 'major' : 'closed';
    const fold = steps.length === 0 ? undefined : (folds.get(row.key) ?? usualFold);
    entries.push({ type: 'row', key: row.key, row, fold });
    if (fold) for (const entry of stepEntries(row, steps, fold, timeline.pins)) entries.push(entry);
    if (row.rewound && !rows[index + 1]?.rewound) entries.push({ type: 'join', key: `join:${row.key}` });
  }
  return {
    pathsOf,
    entries,
    indexOf: new Map(entries.map(({ key }, index) => [key, index])),
    newest: newest?.key ?? 'now',
    sessions: new Map(
      conversations.length > 1 ? conversations.map((conversation, index) => [conversation, index + 1]) : [],
    ),
  };
}
