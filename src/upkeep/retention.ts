// Which checkpoints clean-up may take. Pure: it is given the journal and the time.
import type { Config } from '../config/settings.ts';
import type { Checkpoint, CheckpointId } from '../store/entries.ts';
import { DAY } from '../system/durations.ts';

export interface Retention {
  /** Too old, and too far back. */
  readonly expired: readonly CheckpointId[];
  /** What may go besides if the store is too large, in the order in which it would. */
  readonly spare: readonly CheckpointId[];
}

export function applyRetention(
  oldestFirst: readonly Checkpoint[],
  pinned: ReadonlySet<CheckpointId>,
  config: Config,
  now: number,
): Retention {
  const isYoungerThan = (days: number, { time }: Checkpoint) => now - Date.parse(time) < days * DAY;
  const promoted = new Set(oldestFirst.map(({ promotes }) => promotes));
  const [expired, minor, major]: [CheckpointId[], CheckpointId[], CheckpointId[]] = [[], [], []];
  for (const [index, checkpoint] of oldestFirst.entries()) {
    const fromEnd = oldestFirst.length - index;
    const mustStay =
      fromEnd === 1 ||
      pinned.has(checkpoint.id) ||
      // It holds an ignored file as it was before the agent's first edit, which every earlier checkpoint relies on.
      checkpoint.edited !== undefined ||
      isYoungerThan(config['retention.alwaysDays'], checkpoint) ||
      (checkpoint.trigger === 'safety' && isYoungerThan(config['retention.safetyDays'], checkpoint));
    if (mustStay) continue;
    const isRetained =
      fromEnd <= config['retention.checkpoints'] || isYoungerThan(config['retention.days'], checkpoint);
    (isRetained ? (checkpoint.major || promoted.has(checkpoint.id) ? major : minor) : expired).push(checkpoint.id);
  }
  return { expired, spare: [...minor, ...major] };
}

/** The checkpoints that stay when `unwanted` go. One that stays keeps those without which it would mean nothing. */
export function survivors(oldestFirst: readonly Checkpoint[], unwanted: ReadonlySet<CheckpointId>): Checkpoint[] {
  const byId = new Map(oldestFirst.map((checkpoint) => [checkpoint.id, checkpoint]));
  const completionOf = new Map(
    oldestFirst.flatMap(({ id, completes }) => (completes ? [[completes.safety, id] as const] : [])),
  );
  const staying = new Set(oldestFirst.map(({ id }) => id).filter((id) => !unwanted.has(id)));
  // A set's iteration also visits what is added on the way.
  for (const id of staying) {
    const { turn, begins, completes } = byId.get(id) ?? {};
    for (const needed of [turn, begins?.target, completes?.safety, completionOf.get(id)])
      if (needed) staying.add(needed);
  }
  return oldestFirst.filter(({ id }) => staying.has(id));
}
