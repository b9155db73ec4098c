// What a user can ask for. Each kind has a file in `kinds/`.

import type { Change } from '../../store/changes.ts';
import type { Anchor, Remark } from '../../store/entries.ts';
import type { CheckpointId, ConversationId } from '../../store/ids.ts';
import type { Snapshot } from '../../store/snapshot.ts';

export type Halves = 'both' | 'code' | 'conversation';
export type RestoreScope = 'agent' | 'everything';

export interface RestoreRequest {
  readonly kind: 'restore';
  readonly target: CheckpointId;
  /** The place that has the target, if that is another. */
  readonly project?: string;
  /** By default both, or code alone with paths or where there is no conversation to take back. */
  readonly halves?: Halves;
  /** By default the agent's work goes back, and the user's stays. See `Reach`. */
  readonly scope?: RestoreScope;
  /** The user chose the target by something that stands for the whole project, such as a pin or a time. */
  readonly meansWholeProject?: boolean;
  /** A model has chosen the paths. */
  readonly isModels?: boolean;
  readonly paths?: readonly string[];
  /** Cut the session itself, instead of forking it. */
  readonly inPlace?: boolean;
}

export interface RevertRequest {
  readonly kind: 'revert';
  readonly target: CheckpointId;
  readonly paths?: readonly string[];
}

/** Takes out the hunks that the user has rejected, and tells the model. */
export interface ReviewRequest {
  readonly kind: 'review';
  /** The files that the user was shown, and the changes to them that take the hunks out. */
  readonly from: Snapshot;
  readonly changes: readonly Change[];
  readonly remarks: readonly Remark[];
  /** The files in which the user wrote some of the rejected lines, and those that git's index has a version of. */
  readonly withOwnEdits: readonly string[];
  readonly staged: readonly string[];
}

export interface PickRequest {
  readonly kind: 'pick';
  readonly target: CheckpointId;
}

export interface MergeRequest {
  readonly kind: 'merge';
  readonly tip: CheckpointId;
  /** What is merged, as the user named it. */
  readonly name: string;
}

export interface SwitchRequest {
  readonly kind: 'switch';
  readonly branch: string;
  /** The files stay as they are. */
  readonly conversationOnly?: boolean;
}

export interface BranchRequest {
  readonly kind: 'branch';
  readonly name: string;
  /** By default the present: no file changes, and the conversation is forked at its end. */
  readonly from?: CheckpointId;
}

export interface ReversalRequest {
  readonly kind: 'undo' | 'redo';
  /** By default the calling one, else this window's, else whichever had the latest operation. */
  readonly conversation?: ConversationId;
  /** The user has named the project, so only the operations here count, and only their part here. */
  readonly isProjectNamed?: boolean;
  /** The safety checkpoint of the very operation. */
  readonly operation?: CheckpointId;
  readonly scope?: RestoreScope;
}

/** Goes back to before a prompt from before any recording. It has a place in a conversation, and no code. */
export interface ReopenRequest {
  readonly kind: 'reopen';
  readonly anchor: Anchor;
  readonly prompt: string;
}

/** Writes the files of a new worktree, in that worktree's own project. */
export interface FillRequest {
  readonly kind: 'fill';
  readonly target: CheckpointId;
  readonly worktree: string;
}

export type OperationRequest =
  | RestoreRequest
  | RevertRequest
  | ReviewRequest
  | PickRequest
  | MergeRequest
  | SwitchRequest
  | BranchRequest
  | ReversalRequest
  | ReopenRequest
  | FillRequest;

/** How to carry out a request of any kind. */
export interface ExecutionOptions {
  /** Files and folders to leave as they are. Those of another place are given in full, here and in `include`. */
  readonly except?: readonly string[];
  /** Files and folders whose private files go back too, whoever changed them. */
  readonly include?: readonly string[];
  /**
   * How far git's refs, stashes and index go back: as far as the rewound steps changed them, or whoever did, or not at
   * all. By default a rewind takes the steps' own, as far as that is certainly safe.
   */
  readonly git?: 'steps' | 'all' | 'none';
  /** Files that changed under an earlier plan for this request. If one changes again, it is left as it is. */
  readonly changedBefore?: readonly string[];
  /** Why, in the user's words. The model is told. */
  readonly reason?: string;
  /** Whose agent it concerns, where the request does not say. */
  readonly conversation?: ConversationId;
  /** Signal nothing, and leave resuming to the user. */
  readonly noResume?: boolean;
  /** The agent itself asks for this, and waits for the answer, so it writes nothing meanwhile. */
  readonly byAgent?: boolean;
  /** The user has typed it as a command of the agent's, which shows what it prints even in another session. */
  readonly isSlashCommand?: boolean;
  /** Go on during a git merge, or while an agent that cannot be stopped is at work, and move back over pushed commits. */
  readonly force?: boolean;
}

export const startsFromNow = (request: OperationRequest): boolean =>
  request.kind === 'branch' && request.from === undefined;

/** The same request, with the user's answer to whose changes go back. */
export function withScope(request: OperationRequest, scope: RestoreScope): OperationRequest {
  const hasScope = request.kind === 'restore' || request.kind === 'undo' || request.kind === 'redo';
  return hasScope ? { ...request, scope } : request;
}
