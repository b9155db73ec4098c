// Ranked search. It reads everything once and keeps no index, which would cost more to build than the reading does.

import { opensStep, opensTurn } from '../../model/boundaries.ts';
import type { Placed } from '../../model/lineage.ts';
import type { LogEntry } from '../../model/log.ts';
import { pathsOf } from '../../model/spans.ts';
import { Timeline } from '../../model/timeline.ts';
import { JournalWindow } from '../../model/window.ts';
import type { Work, WorkAuthor } from '../../model/work.ts';
import { authorOf } from '../../model/work.ts';
import { isLocal, paragraphAt, promptOf, replyAt, summaryAt, tagsOf, toolOf } from '../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import type { Store } from '../../store/store.ts';
import { pinsOf } from '../../store/summary.ts';
import { Transcripts } from '../core/transcripts.ts';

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

const wordsOf = (query: string): string[] => query.toLowerCase().split(/\s+/).filter(Boolean);

/** The items that have every word, the best first. Whole words and whole phrases count more, and equals keep their order. */
export function ranked<T>(items: readonly T[], query: string, textsOf: (item: T) => Searchable): T[] {
  const words = wordsOf(query);
  const whole = words.map((word) => new RegExp(`\\b${word.replace(/\W/g, '\\$&')}\\b`));
  return items
    .map((item) => ({ item, score: scoreOf(textsOf(item), words, whole) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
}

interface Candidate extends Placed {
  readonly texts: Searchable & { readonly rest: string[] };
  /** Whose paths those are. */
  readonly by: WorkAuthor;
}

const NO_WORDS = { names: [], prompt: '', rest: [] };

const pathsIn = (store: Store, work: Work | undefined): string[] =>
  work?.spans.flatMap((span) => pathsOf(store, span)) ?? [];

/** Each turn, each other change, and each other checkpoint that `log` gives a line. Oldest first. */
function candidatesIn(store: Store): Candidate[] {
  const window = new JournalWindow(store).readAll();
  const reading = window.read();
  const summary = store.summary();
  const wholeTurns = new Map(
    Timeline.of(store)
      .archives()
      .map(({ checkpoint, turn }) => [checkpoint, turn]),
  );
  const otherChanges = new Map<Checkpoint, Work[]>();
  for (const work of reading.work) {
    if (work.kind !== 'turn' && work.spans.length > 0 && isLocal(work.end))
      otherChanges.set(work.end, [...(otherChanges.get(work.end) ?? []), work]);
  }

  const candidates: Candidate[] = [];
  const byId = new Map<CheckpointId | undefined, Candidate>();
  const withWholeReply = new Set<CheckpointId | undefined>();
  for (const checkpoint of window.checkpoints) {
    const { id, description } = checkpoint;
    const prompt = promptOf(checkpoint);
    const tags = tagsOf(checkpoint) ?? [];
    const reply = replyAt(checkpoint) ?? '';
    const context = paragraphAt(checkpoint) ?? '';
    const placed = { checkpoint, rewound: reading.isRewound(id) };
    const pins = pinsOf(summary, id);
    const isPartOfTurn = opensStep(checkpoint) || checkpoint.trigger === 'stop';
    const standsAlone = opensTurn(checkpoint) || pins.length > 0 || (checkpoint.major && !isPartOfTurn);
    const words = { names: [...pins, ...tags], prompt: prompt ?? description, rest: [] as string[] };
    // The edits that a prompt's checkpoint recorded came before that prompt, so they are not found by its words.
    const sharesWords = standsAlone && !opensTurn(checkpoint);
    for (const work of otherChanges.get(checkpoint) ?? [])
      candidates.push({
        ...placed,
        by: authorOf(work),
        texts: { ...(sharesWords ? words : NO_WORDS), paths: pathsIn(store, work) },
      });
    if (standsAlone) {
      const own = { ...placed, by: 'agent', texts: { ...words, paths: pathsIn(store, reading.turn(id)) } } as const;
      candidates.push(own);
      byId.set(id, own);
    }
    const archived = wholeTurns.get(id);
    const whole = archived && store.objects.tryRead(archived)?.toString();
    const said = [
      whole ?? reply,
      summaryAt(checkpoint) ?? '',
      context,
      opensStep(checkpoint) ? description : '',
      toolOf(checkpoint)?.command ?? '',
    ];
    (byId.get(id) ?? byId.get(checkpoint.turn))?.texts.rest.push(...said.filter(Boolean));
    if (whole || (reply !== '' && !reply.endsWith('…'))) withWholeReply.add(checkpoint.turn);
  }
  // The journal has only the start of a long reply, and with the readable history turned off no turn is archived.
  const transcripts = new Transcripts(store);
  for (const { checkpoint, texts } of byId.values()) {
    const { id, anchor } = checkpoint;
    const said = opensTurn(checkpoint) && !withWholeReply.has(id) && anchor ? transcripts.turnAt(anchor) : null;
    for (const one of said ?? []) if (one.type === 'reply') texts.rest.push(one.text);
  }
  return candidates;
}

/** A turn is found as its prompt's checkpoint, by all that was said and changed in it. */
export function searchCheckpoints(store: Store, query: string): LogEntry[] {
  const words = wordsOf(query);
  const found = new Map<Checkpoint, LogEntry>();
  for (const { checkpoint, rewound, by, texts } of ranked(candidatesIn(store).reverse(), query, ({ texts }) => texts)) {
    const isByPath = texts.paths.some((path) => words.some((word) => path.toLowerCase().includes(word)));
    const earlier = found.get(checkpoint)?.changedBy ?? [];
    found.set(checkpoint, { checkpoint, rewound, changedBy: isByPath ? [...earlier, by] : earlier });
  }
  return [...found.values()];
}
