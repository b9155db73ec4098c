// A stretch of the journal up to its end, read as work.

import type { Checkpoint } from '../store/entries.ts';
import type { CheckpointId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';
import type { Standing } from './lineage.ts';
import { Timeline } from './timeline.ts';
import type { Step, Turn, Work } from './work.ts';
import { WorkBuilder } from './work-builder.ts';

export interface Reading {
  /** Oldest first. */
  readonly work: readonly Work[];
  turn(id: CheckpointId | undefined): Turn | undefined;
  step(id: CheckpointId | undefined): Step | undefined;
  isRewound(id: CheckpointId): boolean;
}

type Standings = ReadonlyMap<CheckpointId, Standing>;

interface ReaderState {
  readonly builder: WorkBuilder;
  readonly first: Checkpoint | undefined;
  readonly isWhole: boolean;
  readonly standings: Standings;
  taken: number;
}

function rewoundAmong(store: Store, oldestFirst: readonly Checkpoint[]): Standings {
  const standings = new Map<CheckpointId, Standing>();
  for (const placed of Timeline.of(store).placed(oldestFirst)) {
    if (placed.rewound) standings.set(placed.checkpoint.id, placed);
  }
  return standings;
}

const sameStandings = (a: Standings, b: Standings): boolean =>
  a.size === b.size && [...a].every(([id, { filesRewound }]) => b.get(id)?.filesRewound === filesRewound);

/** Reads a journal that grows. It starts again only when a rewind, or older checkpoints, change what it has read. */
export class WorkReader {
  #state: ReaderState | undefined;

  /** `isWhole` says that the journal has no checkpoints before these. */
  read(store: Store, oldestFirst: readonly Checkpoint[], isWhole: boolean): Reading {
    const standings = rewoundAmong(store, oldestFirst);
    const [first] = oldestFirst;
    let state = this.#state;
    if (!state || state.first !== first || state.isWhole !== isWhole || !sameStandings(state.standings, standings))
      state = { builder: new WorkBuilder(standings, isWhole), first, isWhole, standings, taken: 0 };
    const { builder } = state;
    for (const checkpoint of oldestFirst.slice(state.taken)) builder.add(checkpoint);
    state.taken = oldestFirst.length;
    this.#state = state;
    return {
      work: builder.work,
      turn: (id) => builder.turn(id),
      step: (id) => builder.step(id),
      isRewound: (id) => standings.has(id),
    };
  }
}
