// The rows that a search finds, ranked as `rewind-tui search` ranks checkpoints.

import {
  type Followed,
  paragraphAt,
  promptOf,
  type Row,
  ranked,
  type Searchable,
  shortId,
  summaryAt,
  tagsOf,
} from '../../../../operations/index.ts';
import type { State } from '../../state.ts';
import { type Line, markRanges } from '../../text/line.ts';
import { pinsOn } from './labels.ts';
import type { List } from './list.ts';

/** A step that is folded into its turn is found there. */
function textsOf(row: Row, steps: readonly Row[], pins: Followed['pins'], { pathsOf }: List): Searchable {
  const own = row.kind === 'turn' || row.kind === 'step' || row.kind === 'saved' ? row.checkpoint : null;
  return {
    names: [...pinsOn(row, pins), ...(tagsOf(own) ?? []), ...(row.checkpoint ? [shortId(row.checkpoint.id)] : [])],
    prompt: promptOf(own) ?? (row.kind === 'step' && !row.commit ? '' : row.title),
    paths: row.edited ?? row.spans.flatMap(pathsOf),
    rest: [
      row.reply,
      summaryAt(own),
      paragraphAt(own),
      ...[row, ...steps].map((step) => step.kind === 'step' && step.checkpoint?.description),
    ].filter((part) => typeof part === 'string'),
  };
}

const lastSearch = new WeakMap<List, { query: string; matches: number[] }>();

/** Indexes into the list, the best match first. */
function rankedIn(list: List, query: string, pins: Followed['pins']): number[] {
  const last = lastSearch.get(list);
  if (last?.query === query) return last.matches;
  const rows = list.entries.flatMap((entry, index) => (entry.type === 'row' ? [{ entry, index }] : []));
  const found = ranked(rows, query, ({ entry }) =>
    textsOf(entry.row, entry.fold === 'all' ? [] : entry.row.steps, pins, list),
  );
  const matches = found.map(({ index }) => index);
  lastSearch.set(list, { query, matches });
  return matches;
}

/** After those come the rows that have the text only in their code or their transcript, newest first. */
export function matchesOf({ list, search, timeline, mentions }: State): number[] {
  const mentioning = [...mentions].flatMap(([key, isFound]) => (isFound ? (list.indexOf.get(key) ?? []) : []));
  return [...new Set([...rankedIn(list, search, timeline.pins), ...mentioning.sort((a, b) => a - b)])];
}

/** Marks the first place where each word of the query appears in a line. */
export function highlightMatches(line: Line, query: string): Line {
  if (query === '') return line;
  const content = line.map(([part]) => part.toLowerCase()).join('');
  const words = query.toLowerCase().split(/\s+/);
  const ranges = words
    .filter((word) => word !== '' && content.includes(word))
    .map((word) => [content.indexOf(word), content.indexOf(word) + word.length] as const)
    .sort(([a], [b]) => a - b);
  const apart = ranges.filter(([start], index) => start >= (ranges[index - 1]?.[1] ?? 0));
  return markRanges(line, apart, 'match');
}
