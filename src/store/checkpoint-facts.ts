// Narrows a checkpoint to the kind that has some fact. Each gives undefined for any other kind, and for no checkpoint.

import {
  type Authorship,
  branchOf,
  type Checkpoint,
  type Completion,
  type ForeignCheckpoint,
  type Intent,
  type LocalCheckpoint,
  type Taken,
  type ToolCall,
  type Trigger,
} from './entries.ts';
import type { CheckpointId } from './ids.ts';

export const isLocal = (checkpoint: Checkpoint): checkpoint is LocalCheckpoint => !('origin' in checkpoint);

/** Whether a checkpoint is the commit that pulled checkpoints start from, which the user's repository has too. */
export const isPulledBase = ({ trigger, git, major }: Checkpoint): boolean => trigger === 'import' && !!git && !major;

/** Where a checkpoint belongs, for people: its branch, after its origin if it has one. */
export function fullBranchOf(checkpoint: Checkpoint): string {
  const [origin, { branch }] = [originOf(checkpoint), checkpoint];
  if (origin === undefined) return branchOf({ branch });
  return branch ? `${origin}/${branch}` : origin;
}

type Maybe = Checkpoint | null | undefined;

export const localOf = (checkpoint: Maybe): LocalCheckpoint | undefined =>
  checkpoint && isLocal(checkpoint) ? checkpoint : undefined;

export const foreignOf = (checkpoint: Maybe): ForeignCheckpoint | undefined =>
  checkpoint && !isLocal(checkpoint) ? checkpoint : undefined;

/** The checkpoint, if it was taken here with one of these triggers. */
export function takenAt<Kind extends Trigger>(
  checkpoint: Maybe,
  ...triggers: readonly Kind[]
): Taken<Kind> | undefined {
  const isOfKind = checkpoint && triggers.includes(checkpoint.trigger as Kind) && isLocal(checkpoint);
  return isOfKind ? (checkpoint as Taken<Kind>) : undefined;
}

export const originOf = (checkpoint: Maybe): string | undefined => foreignOf(checkpoint)?.origin;

export const authorsOf = (checkpoint: Maybe): readonly Authorship[] | undefined => localOf(checkpoint)?.authors;

/** Of the operation that it is the safety checkpoint of. */
export const intentOf = (checkpoint: Maybe): Intent | undefined => takenAt(checkpoint, 'safety')?.begins;

/** Of the operation that ended with it. */
export const completionOf = (checkpoint: Maybe): Completion | undefined => takenAt(checkpoint, 'restore')?.completes;

export const toolOf = (checkpoint: Maybe): ToolCall | undefined => takenAt(checkpoint, 'pre-tool', 'post-tool')?.tool;

/** The start of the step that ended with it. */
export const stepEndedAt = (checkpoint: Maybe): CheckpointId | undefined => takenAt(checkpoint, 'post-tool')?.step;

/** What a person typed. */
export const promptOf = (checkpoint: Maybe): string | undefined =>
  (takenAt(checkpoint, 'prompt') ?? foreignOf(checkpoint))?.prompt;

/** The start of the agent's last words in a turn. */
export const replyAt = (checkpoint: Maybe): string | undefined =>
  (takenAt(checkpoint, 'stop') ?? foreignOf(checkpoint))?.reply;

export const tagsOf = (checkpoint: Maybe): readonly string[] | undefined =>
  (takenAt(checkpoint, 'manual') ?? foreignOf(checkpoint))?.tags;

/** What was said of the state of the work: in a line, and in a paragraph. */
export const summaryAt = (checkpoint: Maybe): string | undefined => takenAt(checkpoint, 'manual')?.summary;

export const paragraphAt = (checkpoint: Maybe): string | undefined =>
  (takenAt(checkpoint, 'manual') ?? foreignOf(checkpoint))?.context;
