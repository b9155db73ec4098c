// Ranked search. It reads everything once and keeps no index, which would cost more to build than the reading does.

import type { Placed } from '../../model/lineage.ts';
import { listCheckpoints } from '../../model/log.ts';
import type { CheckpointId } from '../../store/entries.ts';
import { opensTurn } from '../../store/entries.ts';
import type { Store } from '../../store/store.ts';
import { pinsOf } from '../../store/summary.ts';

export interface Searchable {
  /** Pins and tags. */
  readonly names: readonly string[];
  /** The prompt, or else the description. */
  readonly prompt: string;
  readonly paths: readonly string[];
  /** Replies and commands. */
  readonly rest: readonly string[];
}

function scoreOf(
  { names, prompt, paths, rest }: Searchable,
  words: readonly string[],
  whole: readonly RegExp[],
): number {
  const weighted = [
    [names.join('\n'), 8],
    [prompt, 5],
    [paths.join('\n'), 3],
    [rest.join('\n'), 1],
  ] as const;
  const fields = weighted.map(([content, weight]) => ({ content: content.toLowerCase(), weight }));
  const scores = words.map((word, index) =>
    fields.reduce(
      (total, { content, weight }) =>
        total + (content.includes(word) ? weight * (whole[index]?.test(content) ? 2 : 1) : 0),
      0,
    ),
  );
  if (scores.includes(0)) return 0;
  const phrase = words.length > 1 ? (fields.find(({ content }) => content.includes(words.join(' ')))?.weight ?? 0) : 0;
  return scores.reduce((total, score) => total + score, 2 * phrase);
}

/** The items that have every word, the best first. Whole words and whole phrases count more, and equals keep their order. */
export function ranked<T>(items: readonly T[], query: string, textsOf: (item: T) => Searchable): T[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const whole = words.map((word) => new RegExp(`\\b${word.replace(/\W/g, '\\$&')}\\b`));
  return items
    .map((item) => ({ item, score: scoreOf(textsOf(item), words, whole) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
}

/** A turn is found as its prompt's checkpoint, by all that was said and changed in it. */
export function searchCheckpoints(store: Store, query: string): Placed[] {
  const summary = store.summary();
  const wholeTurns = new Map([...store.journal.ofType('archive')].map(({ checkpoint, turn }) => [checkpoint, turn]));
  const found = new Map<CheckpointId, { placed?: Placed; paths: string[]; rest: string[] }>();
  const textsAt = (id: CheckpointId) => found.get(id) ?? found.set(id, { paths: [], rest: [] }).get(id);
  for (const placed of listCheckpoints(store, { all: true })) {
    const {
      id,
      trigger,
      turn,
      major,
      reply = '',
      authors = [],
      description,
      summary: line = '',
      context = '',
    } = placed.checkpoint;
    const standsAlone =
      opensTurn(placed.checkpoint) ||
      pinsOf(summary, id).length > 0 ||
      (major && trigger !== 'pre-tool' && trigger !== 'stop');
    const own = textsAt(standsAlone ? id : (turn ?? id));
    const whole = store.objects.tryRead(wholeTurns.get(id) ?? '')?.toString();
    if (own && standsAlone) own.placed = placed;
    own?.rest.push(whole ?? reply, line, context, trigger === 'pre-tool' ? description : '');
    for (const author of authors) textsAt(author.turn ?? id)?.paths.push(...author.paths);
  }
  const candidates = [...found.values()].flatMap(({ placed, ...texts }) => (placed ? [{ placed, ...texts }] : []));
  return ranked(candidates, query, ({ placed: { checkpoint }, ...texts }) => ({
    ...texts,
    names: [...pinsOf(summary, checkpoint.id), ...(checkpoint.tags ?? [])],
    prompt: checkpoint.prompt ?? checkpoint.description,
  })).map(({ placed }) => placed);
}
