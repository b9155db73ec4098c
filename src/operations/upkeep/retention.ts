// Which checkpoints clean-up may take. Age alone takes only steps, unless the user has set `retention.days`.

import type { Config } from '../../base/config/settings.ts';
import { DAY } from '../../base/durations.ts';
import { parentPath } from '../../base/project-paths.ts';
import { differences } from '../../store/changes.ts';
import { completionOf, foreignOf, isLocal, isPulledBase, localOf, originOf } from '../../store/checkpoint-facts.ts';
import type { Archive, Checkpoint } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import { DamagedObject } from '../../store/objects.ts';
import { sameSnapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';

export interface Retention {
  /** Both older than `retention.days` and not among the last `retention.checkpoints`, and of a kind that age takes. */
  readonly expired: readonly CheckpointId[];
  /** What may go besides if the store is too large: three lists, by their worth, each oldest first. */
  spare(): CheckpointId[][];
}

/** Returns a test for the local checkpoints that hold a file which the next one lacks. It may be the last copy. */
function lastHolderTest(store: Store, oldestFirst: readonly Checkpoint[]): (checkpoint: Checkpoint) => boolean {
  const local = oldestFirst.filter(isLocal);
  const successors = new Map(local.map(({ id }, index) => [id, local[index + 1]]));
  return (checkpoint) => {
    const next = successors.get(checkpoint.id);
    if (!next || sameSnapshot(checkpoint, next)) return false;
    try {
      const { files } = differences(store, store.snapshots.view(checkpoint), store.snapshots.view(next));
      const isOutput = (path: string) => store.snapshots.view(checkpoint).private.outputFolderOf(path) !== null;
      // A build deletes files all the time. They count only if their folder has gone with them.
      const isRebuilt = (path: string) =>
        isOutput(path) && store.snapshots.view(next).anyFolder(parentPath(path)) !== null;
      return files.some(({ path, after }) => !after && !isRebuilt(path));
    } catch (error) {
      if (error instanceof DamagedObject) return false;
      throw error;
    }
  };
}

const isStep = ({ id, trigger, turn }: Checkpoint): boolean =>
  (trigger === 'pre-tool' || trigger === 'post-tool') && turn !== id;

export function applyRetention(
  store: Store,
  oldestFirst: readonly Checkpoint[],
  pinned: ReadonlySet<CheckpointId>,
  config: Config,
  now: number,
): Retention {
  const isYoungerThan = (days: number, { time }: Checkpoint) => now - Date.parse(time) < days * DAY;
  const promoted = new Set(oldestFirst.map((checkpoint) => localOf(checkpoint)?.promotes));
  const holdsLastVersion = lastHolderTest(store, oldestFirst);
  const takesAll = config.chosen.includes('retention.days');
  const newest = oldestFirst.findLast(isLocal);
  const hasBranches = oldestFirst.some((checkpoint) => checkpoint.branch ?? originOf(checkpoint));
  const expired: CheckpointId[] = [];
  const others: Checkpoint[] = [];
  // Each origin is counted by itself, so that what comes in cannot push local history out.
  const remaining = new Map<string | undefined, number>();
  for (const checkpoint of oldestFirst)
    remaining.set(originOf(checkpoint), (remaining.get(originOf(checkpoint)) ?? 0) + 1);
  for (const checkpoint of oldestFirst) {
    const fromEnd = remaining.get(originOf(checkpoint)) ?? 0;
    remaining.set(originOf(checkpoint), fromEnd - 1);
    const mustStay =
      checkpoint === newest ||
      // Merges find their base by these.
      (hasBranches &&
        (completionOf(checkpoint) !== undefined ||
          foreignOf(checkpoint)?.merged !== undefined ||
          isPulledBase(checkpoint))) ||
      pinned.has(checkpoint.id) ||
      // It holds an ignored file as it was before the agent's first edit, which every earlier checkpoint relies on.
      localOf(checkpoint)?.edited !== undefined ||
      localOf(checkpoint)?.commits !== undefined ||
      isYoungerThan(config['retention.alwaysDays'], checkpoint) ||
      (checkpoint.trigger === 'safety' && isYoungerThan(config['retention.safetyDays'], checkpoint));
    if (mustStay) continue;
    const isRetained =
      fromEnd <= config['retention.checkpoints'] || isYoungerThan(config['retention.days'], checkpoint);
    if (!isRetained && (takesAll || (isStep(checkpoint) && !holdsLastVersion(checkpoint)))) expired.push(checkpoint.id);
    else others.push(checkpoint);
  }
  const worthOf = (checkpoint: Checkpoint): number => {
    if (holdsLastVersion(checkpoint) || (checkpoint.major && !isStep(checkpoint))) return 2;
    return checkpoint.major || promoted.has(checkpoint.id) || !isStep(checkpoint) ? 1 : 0;
  };
  const spare = () => {
    const worths = others.map(worthOf);
    return [0, 1, 2].map((worth) => others.filter((_, index) => worths[index] === worth).map(({ id }) => id));
  };
  return { expired, spare };
}

/** A copy of a transcript stays with its checkpoint, and a session's latest with any checkpoint of that session. */
export function survivingArchives(newestFirst: readonly Archive[], staying: readonly Checkpoint[]): Archive[] {
  const ids = new Set(staying.filter(({ anchor }) => anchor).map(({ id }) => id));
  const sessions = new Set(staying.map(({ anchor }) => anchor?.session));
  return newestFirst.filter(({ session, checkpoint }) => sessions.delete(session) || ids.has(checkpoint));
}
