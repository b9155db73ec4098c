// A SQLite database and its `-wal`, `-journal` and `-shm` files are restored together or not at all. If SQLite opens a
// database next to a log from another time, it applies that log and damages the database.

import { pathIn, statPath } from '../../../adapters/workspace/read-file.ts';
import { filesOfDatabase, usersOf } from '../../../adapters/workspace/sqlite.ts';
import type { SnapshotView } from '../../../store/snapshot.ts';
import { sameItem } from '../../../store/trees.ts';
import type { LeftReason } from '../codes.ts';
import type { LeftFile, PlannedFile } from '../plan.ts';
import type { PlanningInputs } from './inputs.ts';
import { isExcepted } from './inputs.ts';

type DatabaseDecision =
  | { readonly kind: 'write'; readonly files: readonly PlannedFile[] }
  | { readonly kind: 'leave'; readonly reason: LeftReason };

const NOTHING: DatabaseDecision = { kind: 'write', files: [] };

/** The `-shm` holds no data, and any reader changes it. */
const holdsData = (path: string, database: string): boolean => path !== `${database}-shm`;

function decideDatabase(
  { root, strategy, selection, rules, now, target }: PlanningInputs,
  database: string,
): DatabaseDecision {
  const isNamed = filesOfDatabase(database).some((path) => rules.kindOf(path) === 'named');
  const decide = (path: string) => strategy.decide(path, now.file(path), isNamed ? 'named' : rules.kindOf(path));
  const members = filesOfDatabase(database).map((path) => ({ path, decision: decide(path) }));
  const data = members.filter(({ path }) => holdsData(path, database));
  const own = data[0]?.decision;
  if (own?.kind === 'leave') return own;
  if (own?.kind === 'write' && own.conflict)
    return { kind: 'leave', reason: { kind: 'conflict', conflict: own.conflict } };
  if (!data.some(({ decision }) => decision.kind === 'write')) return NOTHING;
  if (members.some(({ path }) => isExcepted(selection, path))) return { kind: 'leave', reason: { kind: 'excepted' } };

  const changes = members.map(({ path, decision }): PlannedFile => {
    const { after, parties } = decision.kind === 'write' ? decision : { after: undefined, parties: [] };
    const wanted = path === database && after !== undefined ? after : target.file(path);
    return { path, before: now.file(path), after: wanted, parties, database };
  });
  const [main] = changes;
  const isPrivate = main !== undefined && rules.isPrivate(main);
  const isOutput = rules.kindOf(database) === 'output';
  if (isOutput && own?.kind !== 'write') return NOTHING;
  if ((isPrivate || strategy.keepsOthersWork) && !isOutput && !members.some(({ path }) => rules.isNamed(path))) {
    const changed = data.map(({ path }) => strategy.othersChange(path)).find(Boolean);
    const reason = changed ?? (isPrivate && main.before ? rules.whyNotDelete(main) : null);
    if (reason) return { kind: 'leave', reason };
  }
  for (const { path, before } of changes) {
    const cause = before ? null : now.whyAbsent(path);
    if (cause && statPath(pathIn(root, path))) return { kind: 'leave', reason: { kind: 'database-part', path, cause } };
  }
  return { kind: 'write', files: changes.filter(({ before, after }) => !sameItem(before, after)) };
}

/** A log that the target did not capture may have held the last transactions. */
export function isDoubtful(target: SnapshotView, database: string): boolean {
  const isUnknown = (path: string) =>
    holdsData(path, database) && !target.file(path) && target.whyAbsent(path) !== null;
  return (
    target.file(database) !== null && (target.extra.doubtful.has(database) || filesOfDatabase(database).some(isUnknown))
  );
}

export function planDatabases(
  inputs: PlanningInputs,
  databases: readonly string[],
): { files: PlannedFile[]; kept: LeftFile[] } {
  const decisions = databases.map((path) => ({ path, decision: decideDatabase(inputs, path) }));
  const toWrite = decisions.filter(({ decision }) => decision.kind === 'write' && decision.files.length > 0);
  const users = usersOf(
    inputs.root,
    toWrite.map(({ path }) => path),
  );
  const files: PlannedFile[] = [];
  const kept: LeftFile[] = [];
  for (const { path, decision } of decisions) {
    const user = users.get(path);
    if (decision.kind === 'leave') kept.push({ path, reason: decision.reason });
    else if (user) kept.push({ path, reason: { kind: 'database-open', pid: user.pid, program: user.program } });
    else files.push(...decision.files);
  }
  return { files, kept };
}

/** The executor asks this again, because a server may have opened a database since the plan was made. */
export function isAnyDatabaseOpen(root: string, files: readonly PlannedFile[]): boolean {
  return usersOf(root, [...new Set(files.flatMap(({ database }) => database ?? []))]).size > 0;
}
