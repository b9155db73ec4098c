// The rows of a journal that grows. Most new checkpoints change one row, so the others are not made again.

import { WorkReader } from '../../model/reading.ts';
import type { Work } from '../../model/work.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import type { Problem } from '../../store/problems.ts';
import type { Store } from '../../store/store.ts';
import { gapRow, type Row, rowOf } from './rows.ts';

/** The checkpoint with which some work first showed in the journal. */
function firstSeenAt(work: Work): Checkpoint {
  const isRecordedWhole = work.kind === 'edits' || work.kind === 'head-move' || work.kind === 'operation';
  return isRecordedWhole ? work.end : work.start;
}

export class LiveRows {
  readonly #reader = new WorkReader();
  readonly #made = new WeakMap<Work, { readonly size: number; readonly row: Row }>();

  /** Newest first, for the journal's last checkpoints. `isWhole` says that there are none before them. */
  of(
    store: Store | null,
    oldestFirst: readonly Checkpoint[],
    problems: readonly Problem[] = [],
    isWhole = true,
  ): Row[] {
    const work = store ? this.#reader.read(store, oldestFirst, isWhole).work : [];
    const gaps = problems.filter(({ gap }) => gap);
    if (gaps.length === 0) return work.map((each) => this.#rowOf(each)).reverse();

    const positions = new Map<CheckpointId | null | undefined, number>(oldestFirst.map(({ id }, index) => [id, index]));
    if (isWhole) positions.set(null, -1);
    const placed = [
      ...work.map((each) => ({ at: positions.get(firstSeenAt(each).id), row: this.#rowOf(each), isPrompt: false })),
      ...gaps.map((gap) => ({ at: positions.get(gap.gap?.after), row: gapRow(gap), isPrompt: gap.gap?.isPrompt })),
    ];
    const rows: Row[] = [];
    for (const { at, row, isPrompt } of placed.sort((a, b) => (a.at ?? -2) - (b.at ?? -2))) {
      const last = rows.at(-1);
      // A long first snapshot makes every hook meanwhile fail in the same way. Of those, only prompts get rows.
      const isRepeat = row.kind === 'gap' && last?.kind === 'gap' && last.remark === row.remark && !isPrompt;
      if (at !== undefined && !isRepeat) rows.push(row);
    }
    return rows.reverse();
  }

  #rowOf(work: Work): Row {
    const stepSpans = work.kind === 'turn' ? work.steps.reduce((total, { spans }) => total + spans.length, 0) : 0;
    const size = work.holds.length + work.spans.length + stepSpans;
    const made = this.#made.get(work);
    if (made?.size === size) return made.row;
    const row = rowOf(work);
    this.#made.set(work, { size, row });
    return row;
  }
}
