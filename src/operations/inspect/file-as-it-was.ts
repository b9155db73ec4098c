// The versions that a file has had in this folder.

import { take } from '../../base/sequences.ts';
import { FileChanges } from '../../model/file-changes.ts';
import { stepEndedAt } from '../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { Context } from '../core/context.ts';
import type { CheckOutcome } from '../report/outcomes.ts';
import type { TurnReports } from '../report/turn-reports.ts';

const MOST_VERSIONS = 500;
/** In checkpoints. */
const LONGEST_UNTESTED = 500;

export interface FileVersionList {
  /** The checkpoint that first had each, oldest first. */
  readonly versions: readonly Checkpoint[];
  /** That of the version which was asked for, or if the file was not there then, of the last before. */
  readonly index: number;
}

export function versionsOfFile({ host, store }: Context, path: string, at: Checkpoint | null): FileVersionList {
  const changes = new FileChanges(host, store);
  const all = [...take(changes.versionsOf(path), MOST_VERSIONS)].reverse();
  const position = (at && changes.positionOf(at.id)) ?? Infinity;
  const index = all.findLastIndex(({ start }) => start <= position);
  return { versions: all.map(({ entry }) => entry), index: Math.max(0, index) };
}

/** The last run of the tests that found a file as a checkpoint first had it. */
export function testsOfVersion(
  { store }: Context,
  reporter: TurnReports,
  path: string,
  version: Checkpoint,
): CheckOutcome | undefined {
  const idAt = (checkpoint: Checkpoint) => store.snapshots.view(checkpoint).file(path)?.id;
  const { checkpoints } = reporter.window.reach(version.id);
  const first = checkpoints.findLastIndex(({ id }) => id === version.id);
  const later = checkpoints.slice(first, first + LONGEST_UNTESTED);
  const end = later.findIndex((checkpoint) => idAt(checkpoint) !== idAt(version));
  const unchanged = end === -1 ? later : later.slice(0, end);
  const turns = new Set(unchanged.flatMap(({ turn }) => turn ?? []));
  // A command may change the file and then run the tests, so it is the files at its end that count.
  const steps = new Set(unchanged.map(stepEndedAt));
  const checks = [...turns].flatMap((turn) => reporter.checks(turn));
  return checks.findLast(({ kind, step }) => kind === 'tests' && steps.has(step));
}
