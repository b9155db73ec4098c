// A stretch of the journal up to its end, read as work.

import type { Checkpoint } from '../store/entries.ts';
import type { CheckpointId } from '../store/ids.ts';
import { type Standing, withLineage } from './lineage.ts';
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

interface Progress {
  readonly builder: WorkBuilder;
  readonly first: Checkpoint | undefined;
  readonly isWhole: boolean;
  readonly standings: Standings;
  taken: number;
}

function rewoundAmong(oldestFirst: readonly Checkpoint[]): Standings {
  const standings = new Map<CheckpointId, Standing>();
  for (const placed of withLineage(oldestFirst.toReversed())) {
    if (placed.rewound) standings.set(placed.checkpoint.id, placed);
  }
  return standings;
}

const sameStandings = (a: Standings, b: Standings): boolean =>
  a.size === b.size && [...a].every(([id, { filesRewound }]) => b.get(id)?.filesRewound === filesRewound);

/** Reads a journal that grows. It starts again only when a rewind, or older checkpoints, change what it has read. */
export class WorkReader {
  #progress: Progress | undefined;

  /** `isWhole` says that the journal has no checkpoints before these. */
  read(oldestFirst: readonly Checkpoint[], isWhole: boolean): Reading {
    const standings = rewoundAmong(oldestFirst);
    const [first] = oldestFirst;
    let progress = this.#progress;
    if (
      !progress ||
      progress.first !== first ||
      progress.isWhole !== isWhole ||
      !sameStandings(progress.standings, standings)
    )
      progress = { builder: new WorkBuilder(standings, isWhole), first, isWhole, standings, taken: 0 };
    const { builder } = progress;
    for (const checkpoint of oldestFirst.slice(progress.taken)) builder.add(checkpoint);
    progress.taken = oldestFirst.length;
    this.#progress = progress;
    return {
      work: builder.work,
      turn: (id) => builder.turn(id),
      step: (id) => builder.step(id),
      isRewound: (id) => standings.has(id),
    };
  }
}
