// Whose changes a return to a checkpoint takes back when the user has not said.

import { sameHead } from '../../../adapters/git/repository.ts';
import { headMover } from '../../../model/attribution.ts';
import { isHeadMovedByOthers, laterConversations } from '../../../model/company.ts';
import type { Ownership, Party } from '../../../model/ownership.ts';
import type { Checkpoint } from '../../../store/entries.ts';
import type { ConversationId } from '../../../store/ids.ts';
import type { PlanNote } from '../codes.ts';
import type { PlannedFile } from '../plan.ts';
import type { Present } from '../present.ts';
import type { ReturnGoal } from './goal.ts';

export type Narrowing = Extract<PlanNote, { kind: 'narrowed' }>['cause'];

/** Null when the whole project goes back. */
export function whyNarrowed(
  { owner, isReversal }: ReturnGoal,
  target: Checkpoint,
  present: Present,
  ownership: Ownership,
): Narrowing | null {
  const { checkpoints, others } = ownership;
  // An undo is about one operation, so it never takes other conversations' work with it.
  const later = isReversal ? new Set<ConversationId>() : laterConversations(checkpoints, owner);
  if (others.some((conversation) => !later.has(conversation))) return 'another-session';
  if (!target.git || !present.git || sameHead(target.git, present.git)) return null;
  const now = { git: present.git, headMovedBy: headMover(present.claims) };
  return isHeadMovedByOthers(checkpoints, now, new Set([owner, ...later])) ? 'head-moved' : null;
}

/** Warns when the user's edits or other sessions' work go back along with the agent's. */
export function othersWorkNotes(files: readonly PlannedFile[]): PlanNote[] {
  const pathsBy = (test: (party: Party) => boolean) =>
    files.filter(({ parties }) => parties.some(test)).map(({ path }) => path);
  const users = pathsBy(({ by }) => by === 'user' || by === 'git');
  const mayBeUsers = pathsBy(({ by }) => by === 'user' || by === 'git' || by === 'uncertain');
  const sessions = pathsBy((party) => party.by === 'agent' && party.isAnother);
  const notes: PlanNote[] = [];
  if (mayBeUsers.length > 0) notes.push({ kind: 'users-edits-go', paths: mayBeUsers, isUncertain: users.length === 0 });
  if (sessions.length > 0) notes.push({ kind: 'other-sessions-go', paths: sessions });
  return notes;
}
