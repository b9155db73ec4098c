import type { Change } from '../store/changes.ts';
import { changesBetween } from '../store/changes.ts';
import type { Checkpoint } from '../store/entries.ts';
import { isLocal, opensTurn } from '../store/entries.ts';
import type { Snapshot } from '../store/snapshot.ts';
import type { Store } from '../store/store.ts';
import { checkpointsNewestFirst } from './lineage.ts';
import type { Span } from './spans.ts';
import { changesOf, spansOf } from './spans.ts';

/** What one checkpoint stands for. */
export interface Story {
  /** The checkpoint that opened its turn. */
  readonly turn: Checkpoint | undefined;
  readonly reply: string | undefined;
  /** For a turn or a step, what it went on to change. For any other checkpoint, what changed since its parent. */
  readonly changes: Change[];
  readonly spans: readonly Span[];
  /** The files after the last of those changes. */
  readonly end: Snapshot;
}

/** A checkpoint's parent and all that follows, oldest first. */
function fromParentOn(store: Store, checkpoint: Checkpoint): Checkpoint[] {
  const found: Checkpoint[] = [];
  for (const entry of checkpointsNewestFirst(store)) {
    found.push(entry);
    if (found.at(-2)?.id === checkpoint.id) break;
  }
  return found.reverse();
}

/** The end of a turn or a step stands for that whole turn or step, which is named by its start. */
export function workOf(store: Store, checkpoint: Checkpoint): Checkpoint {
  const start = checkpoint.trigger === 'stop' ? checkpoint.turn : checkpoint.step;
  return (isLocal(checkpoint) && start && store.journal.find(start)?.entry) || checkpoint;
}

export function storyOf(store: Store, named: Checkpoint): Story {
  const checkpoint = workOf(store, named);
  const { id, trigger } = checkpoint;
  if (!isLocal(checkpoint)) {
    const parent = checkpoint.parent && store.journal.find(checkpoint.parent)?.entry;
    const changes = parent ? changesBetween(store, parent, checkpoint) : [];
    return { turn: checkpoint, reply: checkpoint.reply, changes, spans: [], end: checkpoint };
  }
  const later = fromParentOn(store, checkpoint);
  const namesWork = opensTurn(checkpoint) || trigger === 'pre-tool';
  const spans = namesWork
    ? spansOf(later).filter(({ author }) => author.turn === id || author.step === id)
    : spansOf(later.slice(0, later.findIndex((entry) => entry.id === id) + 1));
  return {
    turn: checkpoint.turn ? store.journal.find(checkpoint.turn)?.entry : undefined,
    reply: later.find((entry) => entry.turn === checkpoint.turn && entry.reply)?.reply,
    changes: changesOf(store, spans),
    spans,
    end: spans.at(-1)?.to ?? checkpoint,
  };
}
