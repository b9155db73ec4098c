// The files, changes and report that `log` shows for each checkpoint.

import { BoundedCache } from '../../base/bounded-cache.ts';
import { opensStep, opensTurn } from '../../model/boundaries.ts';
import type { LogEntry } from '../../model/log.ts';
import { changesOf, countFiles, type Span, spansBetween } from '../../model/spans.ts';
import { commitsOf, type TurnCommit } from '../../model/work.ts';
import { foreignSpan } from '../../model/work-builder.ts';
import type { Change } from '../../store/changes.ts';
import { isLocal } from '../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import type { Store } from '../../store/store.ts';
import type { Transcripts } from '../core/transcripts.ts';
import type { Flag } from '../report/flag.ts';
import { flagsOf, type TurnReport, TurnReports, unlessDamaged } from '../report/turn-reports.ts';

export interface LogDetails {
  /** Null when the store is damaged there. */
  readonly files: number | null;
  /** For a turn. */
  readonly report: TurnReport | undefined;
  readonly commits: readonly TurnCommit[];
  /** Of a turn, or of one of its steps. */
  readonly flags: readonly Flag[];
  changes(): Change[];
}

/** The journal is read once for all the rows, and no further back than the oldest. */
export function logDetails(
  store: Store,
  transcripts: Transcripts,
  listed: readonly LogEntry[],
): (entry: LogEntry) => LogDetails {
  const reporter = new TurnReports(store, transcripts);
  const { window } = reporter;
  const oldest = listed.at(-1)?.checkpoint;
  if (oldest) {
    window.reach(oldest.parent ?? oldest.id);
    reporter.lookBackFrom(oldest.turn ?? oldest.id);
  }
  const reports = new BoundedCache<CheckpointId, TurnReport>(8);
  const reportOf = (turn: CheckpointId) => reports.remember(turn, () => reporter.report(turn));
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
      report: turn && reportOf(turn.start.id),
      flags: own && checkpoint.turn ? flagsOf(reportOf(checkpoint.turn), checkpoint) : [],
      commits: commitsOf(reading.turn(checkpoint.turn), checkpoint),
      changes: () => changesOf(store, work),
    };
  };
}
