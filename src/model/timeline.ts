// The one reader of a place's entries. Each lookup reads from the journal's end, and no further than it must.

import { Refusal } from '../base/errors.ts';
import { intentOf, isLocal } from '../store/checkpoint-facts.ts';
import {
  type Archive,
  type Checkpoint,
  type Entry,
  isReversal,
  type LocalCheckpoint,
  type OperationEnd,
  type Publication,
  type TipEntry,
} from '../store/entries.ts';
import { type CheckpointId, shortId } from '../store/ids.ts';
import type { Located } from '../store/journal.ts';
import type { Store } from '../store/store.ts';
import { Lineage, type Placed, type Standing } from './lineage.ts';

export class Timeline {
  readonly #store: Store;

  private constructor(store: Store) {
    this.#store = store;
  }

  static of(store: Store): Timeline {
    return new Timeline(store);
  }

  /** The order of each conversation's turns, and what is rewound. */
  get lineage(): Lineage {
    return Lineage.of(this.#store);
  }

  find(id: CheckpointId | null | undefined): Checkpoint | undefined {
    return id ? this.#store.journal.find(id)?.entry : undefined;
  }

  /** Like `find`, for one that must be there. */
  get(id: CheckpointId): Checkpoint {
    const checkpoint = this.find(id);
    if (!checkpoint) throw new Refusal('not-found', `Checkpoint ${shortId(id)} is no longer in the store.`);
    return checkpoint;
  }

  /** Those that were taken here. Each is the parent of the one that comes before it in this order. */
  *newestFirst(): Generator<LocalCheckpoint> {
    for (const { entry } of this.#store.journal.newestFirst()) if (isLocal(entry)) yield entry;
  }

  /** The same, with those from elsewhere. */
  *withForeign(): Generator<Checkpoint> {
    const { journal } = this.#store;
    yield* [...journal.virtual.values()].reverse();
    for (const { entry } of journal.newestFirst()) yield entry;
  }

  /** All of them, also those from elsewhere. */
  *oldestFirst(): Generator<Checkpoint> {
    for (const { entry } of this.#store.journal.oldestFirst()) yield entry;
  }

  ids(): Set<CheckpointId> {
    return new Set(Array.from(this.oldestFirst(), ({ id }) => id));
  }

  /** Those that were taken here after one, newest first. With null, all of them. */
  since(id: CheckpointId | null): LocalCheckpoint[] {
    const later: LocalCheckpoint[] = [];
    for (const checkpoint of this.newestFirst()) {
      if (checkpoint.id === id) break;
      later.push(checkpoint);
    }
    return later;
  }

  /** Says of each of some checkpoints whether it has been rewound. */
  *placed<Each extends Checkpoint>(checkpoints: Iterable<Each>): Generator<Placed<Each> & Standing> {
    const { lineage } = this;
    for (const checkpoint of checkpoints) yield { checkpoint, ...lineage.standingOf(checkpoint) };
  }

  /** `newestFirst`, with whether each has been rewound. */
  history(): Generator<Placed<LocalCheckpoint>> {
    return this.placed(this.newestFirst());
  }

  /** Those at which a step moved git's HEAD, oldest first. */
  *headMoves(): Generator<LocalCheckpoint> {
    for (const { entry } of this.#store.journal.mentioning('headMovedBy')) if (isLocal(entry)) yield entry;
  }

  /** The record of the operation with that safety checkpoint. For an undo or a redo, that of the one at the start of the chain. */
  originalOperation(safety: CheckpointId): OperationEnd | undefined {
    const intent = intentOf(this.find(safety));
    if (intent && isReversal(intent.kind)) return this.originalOperation(intent.target);
    const ends = intent ? this.since(safety).filter((checkpoint) => checkpoint.trigger === 'restore') : [];
    return ends.find(({ completes }) => completes.safety === safety);
  }

  /** Every move of every conversation's tip, newest first. */
  *tips(): Generator<TipEntry> {
    for (const { entry } of this.#store.journal.tipsNewestFirst()) yield entry;
  }

  /** Newest first. */
  archives(): Archive[] {
    return [...this.#store.journal.ofType('archive')];
  }

  /** Newest first. */
  publications(): Publication[] {
    return [...this.#store.journal.ofType('published')];
  }

  /** The entries of every kind after a position in the journal, oldest first. */
  entriesFrom(offset: number | undefined): Located<Entry>[] {
    return [...this.#store.journal.entries(offset)];
  }
}
