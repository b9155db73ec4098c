// What a plan says about whose changes go back, and whose stay.

import { comparePaths } from '../../../base/project-paths.ts';
import type { Ownership, Party } from '../../../model/ownership.ts';
import type { PlanNote } from '../codes.ts';
import type { FilesPlan, LeftFile, PlannedFile } from '../plan.ts';
import type { ReturnGoal } from './goal.ts';

/** Warns when the user's edits or other sessions' work go back along with the agent's. */
function othersWorkNotes(files: readonly PlannedFile[], isWhole: boolean): PlanNote[] {
  const pathsBy = (test: (party: Party) => boolean) =>
    files.filter(({ parties }) => parties.some(test)).map(({ path }) => path);
  const users = pathsBy(({ by }) => by === 'user' || by === 'git');
  const mayBeUsers = pathsBy(({ by }) => by === 'user' || by === 'git' || by === 'uncertain');
  const sessions = pathsBy((party) => party.by === 'agent' && party.isAnother);
  const notes: PlanNote[] = [];
  if (isWhole && mayBeUsers.length > 0)
    notes.push({ kind: 'users-edits-go', paths: mayBeUsers, isUncertain: users.length === 0 });
  if (sessions.length > 0) notes.push({ kind: 'other-sessions-go', paths: sessions });
  return notes;
}

export function scopeNotes(
  { scope }: ReturnGoal,
  { files, kept }: Pick<FilesPlan, 'files' | 'kept'>,
  ownership: Ownership,
): PlanNote[] {
  const notes = othersWorkNotes(files, scope === 'everything');
  if (scope === 'everything') return notes;
  const isLeftByAuthor = ({ reason }: LeftFile) => reason.kind === 'changed-by' || reason.kind === 'private';
  const merged = files.filter(({ parties }) => !parties.some(({ by }) => by === 'user' || by === 'uncertain'));
  const staying = [...merged, ...kept.filter(isLeftByAuthor)]
    .map(({ path }) => path)
    .filter((path) => ownership.lastStaying(path));
  const doubtful = staying.filter((path) => ownership.isInDoubt(path)).sort(comparePaths);
  if (scope === 'default' && staying.length > 0) notes.unshift({ kind: 'spared' });
  return doubtful.length > 0 ? [{ kind: 'in-doubt', paths: doubtful }, ...notes] : notes;
}
