// What an operation wants each file to become. `files-planner.ts` decides what of that is safe.

import type { Party } from '../../../model/ownership.ts';
import type { Snapshot } from '../../../store/snapshot.ts';
import type { Item } from '../../../store/trees.ts';
import { sameItem } from '../../../store/trees.ts';
import type { LeftReason, PrivateReason } from '../codes.ts';
import type { PlannedFile } from '../plan.ts';
import type { Patched } from './patcher.ts';

export type FileDecision =
  | ({ readonly kind: 'write' } & Pick<PlannedFile, 'after' | 'parties' | 'rename' | 'conflict'>)
  | { readonly kind: 'leave'; readonly reason: LeftReason }
  /** The file is as it should be, and there is nothing to say. */
  | { readonly kind: 'unchanged' };

export const UNCHANGED: FileDecision = { kind: 'unchanged' };

/**
 * `named` is a private file that the user has named, so that it goes back whoever changed it. `output` is one in a folder
 * that has the name of build output.
 */
export type FileKind = 'tree' | 'private' | 'named' | 'output';

export interface Strategy {
  /** The snapshot that the files move towards. */
  readonly target: Snapshot;
  /** It merges changes into the present files, so whatever is in a file's way is a conflict. */
  readonly isMerging: boolean;
  /** It takes back or applies some work alone, and leaves all other changes as they are. */
  readonly keepsOthersWork: boolean;
  /** It takes back an operation. */
  readonly isReversal: boolean;
  /** The paths to ask about, given those that differ from the target. */
  paths(differing: readonly string[]): Iterable<string>;
  decide(path: string, now: Item | null, kind: FileKind): FileDecision;
  /** Whether a folder becomes as the target has it for its own sake, and not only along with the files in it. */
  takesFolder(path: string): boolean;
  /** Null if nothing has changed a file but the work that the operation is about. */
  othersChange(path: string): PrivateReason | null;
  /** `decide` has dealt with others' changes to this private file, so they are no reason to leave it. */
  settles(path: string): boolean;
  /** Whether a file that the target lacks was made by an edit tool, or by the operation that is being taken back. */
  isMadeByEdit(path: string): boolean;
}

export function decisionFor(
  { item, conflict, rename }: Patched,
  now: Item | null,
  parties: readonly Party[],
): FileDecision {
  if (!sameItem(item, now)) return { kind: 'write', after: item, parties, rename, conflict };
  return conflict ? { kind: 'leave', reason: { kind: 'conflict', conflict } } : UNCHANGED;
}
