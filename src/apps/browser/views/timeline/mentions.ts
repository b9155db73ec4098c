// The slow half of the timeline's search: changed code, whole commands and whole replies. It reads a few rows at a
// time, newest first, so that the preview never waits long and a changed query is taken up at once.
import type { Row } from '../../../../operations/index.ts';
import type { Browser } from '../../browser.ts';
import type { StateUpdate } from '../../fetcher.ts';
import { rowSource, turnSource } from '../../reader/sources.ts';
import type { State } from '../../state.ts';
import { matchesOf } from './matches.ts';

const ROWS_AT_A_TIME = 20;
/** A shorter query would match nearly every row, so code and transcripts are not searched for it. */
const SHORTEST_QUERY = 3;

export function unsearchedRows({ list, search, mentions }: State): Row[] {
  if (search.trim().length < SHORTEST_QUERY) return [];
  return list.rows.filter(({ key, kind, spans }) => !mentions.has(key) && (kind === 'turn' || spans.length > 0));
}

export function askForMentions({ state, ask }: Browser): Promise<StateUpdate> | undefined {
  const { search, filter } = state;
  const rows = unsearchedRows(state).slice(0, ROWS_AT_A_TIME);
  if (rows.length === 0) return undefined;
  const sources = rows.map((row) => ({ source: rowSource(row, filter), turn: turnSource(row) }));
  return ask('mentions', search, sources).then((found) => (current) => {
    if (current.search !== search) return {};
    const mentions = new Map([
      ...current.mentions,
      ...rows.map(({ key }, index) => [key, found[index] === true] as const),
    ]);
    const first = matchesOf(current).length === 0 ? rows.find(({ key }) => mentions.get(key)) : undefined;
    return first ? { mentions, selected: first.key, following: false } : { mentions };
  });
}
