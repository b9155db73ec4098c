// The rows of a plan in words, the same in every app.

import { isWithin } from '../../base/project-paths.ts';
import type { Conflict, LeftReason, Party, Plan, PlannedFile, PrivateReason } from '../../operations/index.ts';
import { OMISSION_WORDS } from './private.ts';

function describeParty(party: Party): string {
  switch (party.by) {
    case 'agent': {
      const agent = party.agent ?? 'an agent';
      return party.isAnother ? `another ${agent} session` : agent;
    }
    case 'user':
      return 'you';
    case 'git':
      return 'you or git';
    case 'uncertain':
      return 'uncertain';
    case 'rewind':
      return 'a rewind';
  }
}

function describeConflict(conflict: Conflict): string {
  switch (conflict.kind) {
    case 'same-lines':
      return 'both sides changed the same lines';
    case 'deleted-and-changed':
      return 'one side deleted it, and the other changed it';
    case 'not-text':
      return 'both sides changed it, and it is not text';
    case 'not-a-folder':
      return `${conflict.path} is not a folder`;
    case 'folder-in-place':
      return 'a folder with other files is in its place';
  }
}

function describePrivate(reason: PrivateReason): string {
  const what = reason.files ? `${reason.files} private files` : 'private';
  if (reason.cause === 'changed-by') return `${what}, ${describeLeft({ kind: 'changed-by', party: reason.party })}`;
  return `${what}, ${reason.cause === 'changed-since' ? 'changed since' : 'not made by an edit'}`;
}

export function describeLeft(reason: LeftReason): string {
  switch (reason.kind) {
    case 'not-captured':
    case 'write-failed':
      return reason.cause;
    case 'not-captured-then':
      return `${reason.cause} at that checkpoint`;
    case 'excepted':
      return 'left as it is, by your choice';
    case 'opt-out':
      return 'it says what must not be recorded; to take it back, name it';
    case 'changed-uncaptured':
      return `changed since, and not captured: ${OMISSION_WORDS[reason.omission]}`;
    case 'keeps-changing':
      return 'it keeps changing';
    case 'changed-by':
      return reason.party.by === 'uncertain' ? 'uncertain who changed it' : `changed by ${describeParty(reason.party)}`;
    case 'private':
      return describePrivate(reason);
    case 'not-captured-now':
      return `not captured now: ${OMISSION_WORDS[reason.omission]}`;
    case 'database-open':
      return `${reason.program} (process ${reason.pid}) has it open; stop that first`;
    case 'database-part':
      return `it goes back only with ${reason.path}, which is ${reason.cause}`;
    case 'conflict':
      return `conflict: ${describeConflict(reason.conflict)}`;
    case 'not-a-folder':
    case 'folder-in-place':
      return describeConflict(reason);
  }
}

/** The remark beside a file that will be written. */
export function describeFile({ conflict, rename, parties }: PlannedFile): string {
  if (conflict) return describeConflict(conflict);
  if (rename) return `renamed ${rename.direction} ${rename.path}`;
  return [...new Set(parties.map(describeParty))].join(', ');
}

export const mergesFiles = ({ goal }: Plan): boolean => goal !== null && goal.kind !== 'return';

export function verbOf({ after, conflict }: PlannedFile, plan: Plan): string {
  if (conflict) return 'conflict';
  if (!after) return 'delete';
  return mergesFiles(plan) ? 'change' : 'restore';
}

/** The folder changes that no file's row already implies. */
export function looseFolders({ files, folders }: Plan): { verb: string; path: string }[] {
  const holdsFile = (folder: string) => files.some(({ path }) => isWithin(path, folder));
  return folders
    .filter(({ path, before, after }) => (before !== null && after !== null) || !holdsFile(path))
    .map(({ path, after }) => ({ verb: after === null ? 'delete' : 'restore', path: `${path}/` }));
}
