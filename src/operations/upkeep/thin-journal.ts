// Rewrites the journal without some checkpoints. Each that stays takes over the changes of those just before it.

import type { Author } from '../../model/attribution.ts';
import { groupByAuthor } from '../../model/attribution.ts';
import { spansBetween, spansByPath } from '../../model/spans.ts';
import type { Survivors } from '../../model/survivors.ts';
import { asDivider, lastingAuthor } from '../../model/survivors.ts';
import { Timeline } from '../../model/timeline.ts';
import { changesBetween } from '../../store/changes.ts';
import { authorsOf, isLocal } from '../../store/checkpoint-facts.ts';
import type { Archive, Authorship, Checkpoint, Entry, TipEntry } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import { decodeEntry, isSealed, isTipLine, withNewline } from '../../store/journal-line.ts';
import { DamagedObject } from '../../store/objects.ts';
import type { Store } from '../../store/store.ts';
import { survivingArchives } from './retention.ts';

/** A file that several parties changed can no longer be taken back for just one of them. */
function jointAuthor(authors: readonly Author[]): Author {
  const [first = { by: 'user' }] = authors;
  const shared = <Key extends keyof Author>(key: Key) =>
    authors.every((author) => author[key] === first[key]) ? first[key] : undefined;
  const among = [...new Set(authors.flatMap((author) => author.among ?? author.conversation ?? []))];
  if (among.length === 0) return { by: shared('by') ?? 'user' };
  const conversation = shared('conversation');
  if (!conversation) return { by: 'uncertain', among };
  return { by: shared('by') ?? 'agent', conversation, turn: shared('turn'), step: shared('step') };
}

/** Who changed what from the first of some consecutive checkpoints to the last. */
function mergedAuthors(
  store: Store,
  run: readonly Checkpoint[],
  named: ReadonlySet<CheckpointId>,
): Authorship[] | undefined {
  const first = run[0];
  const last = run.at(-1);
  if (!first || !last || first === last) return undefined;
  // After a damaged line, the recorded authors are those of another interval than the one that is left.
  if (run.length === 2 && last.parent === first.id)
    return authorsOf(last)?.map((author) => ({ ...author, ...lastingAuthor(author, named) }));
  const spans = run
    .slice(1)
    .flatMap((checkpoint, index) => spansBetween(run[index] ?? first, checkpoint, authorsOf(checkpoint)));
  const byPath = spansByPath(store, spans);
  const authorFor = (path: string) =>
    jointAuthor(byPath.get(path)?.map(({ author }) => lastingAuthor(author, named)) ?? []);
  try {
    const paths = changesBetween(store, first, last).map(({ path }) => path);
    return paths.length > 0 ? groupByAuthor(paths, authorFor) : undefined;
  } catch (error) {
    if (error instanceof DamagedObject) return undefined;
    throw error;
  }
}

const archiveKey = ({ checkpoint, tree }: Archive): string => checkpoint + tree;

/** The checkpoints that stay, each as it is to be written. */
function rewritten(
  store: Store,
  all: readonly Checkpoint[],
  { staying, dividers }: Survivors,
): Map<CheckpointId, Checkpoint> {
  const stays = new Set(staying.map(({ id }) => id));
  const named = new Set([...stays].filter((id) => !dividers.has(id)));
  const parents = new Map(all.map(({ id, parent }) => [id, parent]));
  const nearest = (id: CheckpointId | null): CheckpointId | null => {
    let found = id;
    while (found && parents.has(found) && !stays.has(found)) found = parents.get(found) ?? null;
    return found;
  };
  const result = new Map<CheckpointId, Checkpoint>();
  /** From the last local checkpoint that stays. */
  let run: Checkpoint[] = [];
  for (const checkpoint of all) {
    if (!isLocal(checkpoint)) {
      if (stays.has(checkpoint.id)) result.set(checkpoint.id, { ...checkpoint, parent: nearest(checkpoint.parent) });
    } else if (stays.has(checkpoint.id)) {
      const authors = mergedAuthors(store, [...run, checkpoint], named);
      const joined = { ...checkpoint, parent: run[0]?.id ?? null, authors };
      result.set(checkpoint.id, dividers.has(checkpoint.id) ? asDivider(joined) : joined);
      run = [checkpoint];
    } else if (run.length > 0) run.push(checkpoint);
  }
  return result;
}

/** A conversation's tips all stay for as long as any of its checkpoints does, so that its turns stay linked. */
function tipTest(store: Store, staying: readonly Checkpoint[]): (tip: TipEntry) => boolean {
  const elsewhere = store
    .everyPlace()
    .slice(1)
    .flatMap((place) => [...Timeline.of(place).oldestFirst()]);
  const conversations = new Set([...staying, ...elsewhere].map(({ conversation }) => conversation));
  return ({ conversation }) => conversations.has(conversation);
}

/** The journal's lines with only the survivors, and without its damaged lines and the pins that no longer hold. */
export function* thinnedLines(store: Store, survivors?: Survivors): Generator<string | Buffer> {
  const { pins } = store.summary();
  const all = [...Timeline.of(store).oldestFirst()];
  const checkpoints = rewritten(store, all, survivors ?? { staying: all, dividers: new Set() });
  const archives = new Set(survivingArchives(Timeline.of(store).archives(), [...checkpoints.values()]).map(archiveKey));
  const isStale = (entry: Entry): boolean => {
    if (entry.type === 'waiting') return !checkpoints.has(entry.step);
    if (entry.type === 'archive') return !archives.has(archiveKey(entry));
    return (
      entry.type === 'pin' &&
      !pins.some(({ name, checkpoint }) => name === entry.name && checkpoint === entry.checkpoint)
    );
  };
  const isNeededTip = tipTest(store, [...checkpoints.values()]);
  for (const { bytes } of store.journal.lines()) {
    if (!store.journal.isOwn(bytes) && !isTipLine(bytes)) {
      if (isSealed(bytes)) yield withNewline(bytes);
      continue;
    }
    const entry = decodeEntry(bytes);
    if (entry !== 'unknown' && entry?.type === 'tip' && !isNeededTip(entry)) continue;
    if (entry === null || (entry !== 'unknown' && isStale(entry))) continue;
    if (entry === 'unknown' || entry.type !== 'checkpoint') yield withNewline(bytes);
    else {
      const checkpoint = checkpoints.get(entry.id);
      if (checkpoint) yield store.journal.encode(checkpoint);
    }
  }
}
