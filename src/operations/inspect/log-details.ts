// The files, changes and test outcome that `log` shows for each checkpoint.

import { opensStep, opensTurn } from '../../model/boundaries.ts';
import type { LogEntry } from '../../model/log.ts';
import { changesOf, countFiles, type Span, spansBetween } from '../../model/spans.ts';
import { JournalWindow } from '../../model/window.ts';
import { type Chapter, commitsOf } from '../../model/work.ts';
import { foreignSpan } from '../../model/work-builder.ts';
import type { Change } from '../../store/changes.ts';
import { isLocal } from '../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../store/entries.ts';
import { DamagedObject } from '../../store/objects.ts';
import type { Store } from '../../store/store.ts';
import type { Transcripts } from '../core/transcripts.ts';
import { type CheckOutcome, lastCheckIn } from './outcomes.ts';

export interface LogDetails {
  /** Null when the store is damaged there. */
  readonly files: number | null;
  readonly outcome: CheckOutcome | undefined;
  readonly commits: readonly Chapter[];
  changes(): Change[];
}

function unlessDamaged(read: () => number): number | null {
  try {
    return read();
  } catch (error) {
    if (error instanceof DamagedObject) return null;
    throw error;
  }
}

/** The journal is read once for all the rows, and no further back than the oldest. */
export function logDetails(
  store: Store,
  transcripts: Transcripts,
  listed: readonly LogEntry[],
): (entry: LogEntry) => LogDetails {
  const window = new JournalWindow(store);
  const oldest = listed.at(-1)?.checkpoint;
  if (oldest) window.reach(oldest.id).reach(oldest.parent ?? oldest.id);
  const reading = window.read();
  const byId = new Map(window.checkpoints.map((checkpoint) => [checkpoint.id, checkpoint]));
  const recordedBy = (checkpoint: Checkpoint): Span[] => {
    const parent = checkpoint.parent && byId.get(checkpoint.parent);
    if (!parent) return [];
    return isLocal(checkpoint)
      ? spansBetween(parent, checkpoint, checkpoint.authors)
      : [foreignSpan(parent, checkpoint)];
  };
  return ({ checkpoint, changedBy }) => {
    const turn = opensTurn(checkpoint) ? reading.turn(checkpoint.id) : undefined;
    const own = turn ?? (opensStep(checkpoint) ? reading.step(checkpoint.id) : undefined);
    // A prompt may be listed only for the edits that were made by hand before it.
    const isForOwnWork = changedBy?.includes('agent') ?? true;
    const work = own && isForOwnWork ? own : { spans: recordedBy(checkpoint) };
    return {
      files: unlessDamaged(() => countFiles(store, work)),
      outcome: turn && lastCheckIn(transcripts, turn),
      commits: commitsOf(reading.turn(checkpoint.turn), checkpoint),
      changes: () => changesOf(store, work),
    };
  };
}
