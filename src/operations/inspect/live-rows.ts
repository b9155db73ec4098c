// The rows of a journal that grows. Most new checkpoints only add to them, so they are not built again each time.

import { withLineage } from '../../model/lineage.ts';
import { type Checkpoint, type CheckpointId, isLocal } from '../../store/entries.ts';
import type { Problem } from '../../store/problems.ts';
import { type Row, RowBuilder } from './rows.ts';

interface Built {
  readonly builder: RowBuilder;
  readonly first: Checkpoint | undefined;
  readonly rewound: ReadonlySet<CheckpointId>;
  readonly problemsKey: string;
  readonly taken: number;
}

export class LiveRows {
  #built: Built | undefined;

  /** Newest first, for the journal's last checkpoints. `isWhole` says that there are none before them. */
  of(oldestFirst: readonly Checkpoint[], problems: readonly Problem[] = [], isWhole = true): Row[] {
    const rewound = new Set<CheckpointId>();
    for (const placed of withLineage(oldestFirst.toReversed())) if (placed.rewound) rewound.add(placed.checkpoint.id);
    const gaps = new Map<CheckpointId | null, Problem[]>();
    for (const problem of problems)
      if (problem.gap) gaps.set(problem.gap.after, [...(gaps.get(problem.gap.after) ?? []), problem]);

    const [first] = oldestFirst;
    const problemsKey = JSON.stringify([problems.at(-1), isWhole]);
    let built = this.#built;
    const isSameLine = built?.rewound.size === rewound.size && [...built.rewound].every((id) => rewound.has(id));
    if (!built || !isSameLine || built.first !== first || built.problemsKey !== problemsKey) {
      built = { builder: new RowBuilder(rewound), first, rewound, problemsKey, taken: 0 };
      for (const gap of (isWhole && gaps.get(null)) || []) built.builder.addGap(gap);
    }
    const added = oldestFirst.slice(built.taken);
    const byId = new Map(added.every(isLocal) ? [] : oldestFirst.map((checkpoint) => [checkpoint.id, checkpoint]));
    for (const checkpoint of added) {
      if (isLocal(checkpoint)) built.builder.add(checkpoint);
      else built.builder.addForeign(checkpoint, byId.get(checkpoint.parent ?? ''));
      for (const gap of gaps.get(checkpoint.id) ?? []) built.builder.addGap(gap);
    }
    this.#built = { ...built, taken: oldestFirst.length };
    return built.builder.rows.toReversed();
  }
}
