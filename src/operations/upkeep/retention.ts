// Which checkpoints clean-up may take. Pure: it is given the journal and the time.

import type { Config } from '../../base/config/settings.ts';
import { DAY } from '../../base/durations.ts';
import type { Archive, Checkpoint } from '../../store/entries.ts';
import { isLocal, isPulledBase } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';

export interface Retention {
  /** Both older than `retention.days` and not among the last `retention.checkpoints`. */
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
  const newest = oldestFirst.findLast(isLocal);
  const hasBranches = oldestFirst.some(({ branch, origin }) => branch ?? origin);
  const expired: CheckpointId[] = [];
  const minor: CheckpointId[] = [];
  const major: CheckpointId[] = [];
  // Each origin is counted by itself, so that what comes in cannot push local history out.
  const remaining = new Map<string | undefined, number>();
  for (const { origin } of oldestFirst) remaining.set(origin, (remaining.get(origin) ?? 0) + 1);
  for (const checkpoint of oldestFirst) {
    const fromEnd = remaining.get(checkpoint.origin) ?? 0;
    remaining.set(checkpoint.origin, fromEnd - 1);
    const mustStay =
      checkpoint === newest ||
      // Merges find their base by these.
      (hasBranches &&
        (checkpoint.completes !== undefined || checkpoint.merged !== undefined || isPulledBase(checkpoint))) ||
      pinned.has(checkpoint.id) ||
      // It holds an ignored file as it was before the agent's first edit, which every earlier checkpoint relies on.
      checkpoint.edited !== undefined ||
      isYoungerThan(config['retention.alwaysDays'], checkpoint) ||
      (checkpoint.trigger === 'safety' && isYoungerThan(config['retention.safetyDays'], checkpoint));
    if (mustStay) continue;
    const isRetained =
      fromEnd <= config['retention.checkpoints'] || isYoungerThan(config['retention.days'], checkpoint);
    if (!isRetained) expired.push(checkpoint.id);
    else if (checkpoint.major || promoted.has(checkpoint.id)) major.push(checkpoint.id);
    else minor.push(checkpoint.id);
  }
  return { expired, spare: [...minor, ...major] };
}

/** A copy of a transcript stays with its checkpoint, and a session's latest with any checkpoint of that session. */
export function survivingArchives(newestFirst: readonly Archive[], staying: readonly Checkpoint[]): Archive[] {
  const ids = new Set(staying.filter(({ anchor }) => anchor).map(({ id }) => id));
  const sessions = new Set(staying.map(({ anchor }) => anchor?.session));
  return newestFirst.filter(({ session, checkpoint }) => sessions.delete(session) || ids.has(checkpoint));
}
