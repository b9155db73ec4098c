// Rewrites the journal without some checkpoints. Each that stays takes over the changes of those just before it.

import { type Span, spansByPath, spansOf } from '../../model/spans.ts';
import { changesBetween } from '../../store/changes.ts';
import type { Archive, Authorship, Checkpoint, CheckpointId } from '../../store/entries.ts';
import { isLocal } from '../../store/entries.ts';
import { decodeEntry, encodeEntry } from '../../store/journal.ts';
import { DamagedObject } from '../../store/objects.ts';
import type { Store } from '../../store/store.ts';
import { type Author, groupByAuthor } from '../capture/authorship.ts';
import { survivingArchives } from './retention.ts';

/** A file that several parties changed can no longer be taken back for just one of them. */
function jointAuthor(spans: readonly Span[] = []): Author {
  const authors = spans.map(({ author }) => author);
  const shared = <Key extends keyof Author>(key: Key) =>
    authors.every((author) => author[key] === authors[0]?.[key]) ? authors[0]?.[key] : undefined;
  const among = [...new Set(authors.flatMap((author) => author.among ?? author.conversation ?? []))];
  if (among.length === 0) return { by: shared('by') ?? 'user' };
  const conversation = shared('conversation');
  return conversation
    ? { by: shared('by') ?? 'agent', conversation, turn: shared('turn'), step: shared('step') }
    : { by: 'uncertain', among };
}

function mergedAuthors(store: Store, run: readonly Checkpoint[]): Authorship[] | undefined {
  const [first, last] = [run[0], run.at(-1)];
  if (!first || !last) return undefined;
  try {
    const byPath = spansByPath(store, spansOf(run));
    const paths = changesBetween(store, first, last).map(({ path }) => path);
    return paths.length > 0 ? groupByAuthor(paths, (path) => jointAuthor(byPath.get(path))) : undefined;
  } catch (error) {
    if (error instanceof DamagedObject) return undefined;
    throw error;
  }
}

const archiveKey = ({ checkpoint, tree }: Archive): string => checkpoint + tree;

/** The journal's lines without the given checkpoints, its damaged lines, and the pins that no longer hold. */
export function* thinnedLines(store: Store, dropped: ReadonlySet<CheckpointId>): Generator<string | Buffer> {
  const { pins } = store.summary();
  /** From the last checkpoint that stays. */
  let run: Checkpoint[] = [];
  let hasGap = false;
  const all = Array.from(store.journal.oldestFirst(), ({ entry }) => entry);
  const archives = new Set(
    survivingArchives(
      [...store.journal.ofType('archive')],
      all.filter(({ id }) => !dropped.has(id)),
    ).map(archiveKey),
  );
  const parents = new Map(all.map(({ id, parent }) => [id, parent]));
  const nearest = (id: CheckpointId | null): CheckpointId | null => {
    let found = id;
    while (found && dropped.has(found)) found = parents.get(found) ?? null;
    return found;
  };
  for (const { bytes } of store.journal.lines()) {
    const entry = decodeEntry(bytes);
    const asItIs = () => Buffer.concat([bytes, Buffer.from('\n')]);
    if (entry === 'unknown') yield asItIs();
    else if (entry === null) hasGap = true;
    else if (entry.type === 'pin') {
      if (pins.some(({ name, checkpoint }) => name === entry.name && checkpoint === entry.checkpoint)) yield asItIs();
    } else if (entry.type !== 'checkpoint') {
      if (entry.type !== 'archive' || archives.has(archiveKey(entry))) yield asItIs();
    } else if (!isLocal(entry)) {
      if (!dropped.has(entry.id)) yield encodeEntry({ ...entry, parent: nearest(entry.parent) });
    } else if (dropped.has(entry.id)) {
      if (run.length > 0) run.push(entry);
      hasGap = true;
    } else {
      const authors = hasGap && run.length > 0 ? mergedAuthors(store, [...run, entry]) : undefined;
      yield hasGap ? encodeEntry({ ...entry, parent: run[0]?.id ?? null, authors }) : asItIs();
      [run, hasGap] = [[entry], false];
    }
  }
}
