// The one value that describes an operation. It is shown, and then it is what is executed. It is plain data, so that it
// can be handed to the detached executor.

import type { AgentTerminal } from '../../adapters/terminals/agent-terminal.ts';
import type { FolderChange } from '../../adapters/workspace/write-files.ts';
import { type Failure, Refusal } from '../../base/errors.ts';
import type { Change } from '../../store/changes.ts';
import type { Checkpoint, CheckpointId, OperationKind } from '../../store/entries.ts';
import { isReversal } from '../../store/entries.ts';
import type { AgentProcess } from '../../store/live-agents.ts';
import type { Skipped, Snapshot } from '../../store/snapshot.ts';
import type { RestartObstacle } from './live-sessions.ts';
import type { ConversationPlan } from './plan-conversation.ts';

export interface Request {
  readonly kind: OperationKind;
  readonly target: CheckpointId;
  /** By default both, or code alone with paths or where there is no conversation to take back. */
  readonly halves?: 'both' | 'code' | 'conversation' | 'neither';
  /** By default everything, or only the agent's changes when others have been at work. */
  readonly scope?: 'agent' | 'everything';
  readonly paths?: readonly string[];
  /** Single files to leave as they are. */
  readonly except?: readonly string[];
  readonly inPlace?: boolean;
  /** The conversation whose agent it concerns, when that has been settled already. */
  readonly owner?: string;
  /** For a switch: the branch to be on afterwards. For a merge: the one that is merged, as people name it. */
  readonly branch?: string;
  /** For a new branch that starts at the present: no file changes, and the conversation is forked at its end. */
  readonly fromNow?: boolean;
  /** For the restore that fills a new worktree: its name. */
  readonly worktree?: string;
  /** For a merge: the last checkpoint that the two lines share, if there is one. */
  readonly base?: Snapshot;
  /** Text to fill in for the agent afterwards, unsent. */
  readonly digest?: string;
  /** The target, when it is a prompt from before any recording. It has a place in a conversation, and no code. */
  readonly unrecorded?: Checkpoint;
  /** Signal nothing, and leave resuming to the user. */
  readonly noResume?: boolean;
  /** The agent itself asks for this, and waits for the answer, so it writes nothing meanwhile. */
  readonly byAgent?: boolean;
  readonly force?: boolean;
}

/** `before` is the file as it is now, and `after` as it will be. */
export interface PlannedFile extends Change {
  /** Whose work is being taken back, in words. */
  readonly by: string;
  /** Why the merge could not settle it. */
  readonly conflict?: string;
}

export type AgentPlan = { readonly process: AgentProcess; readonly working: boolean } & (
  | { readonly action: 'restart'; readonly terminal: AgentTerminal }
  | { readonly action: 'leave'; readonly reason: RestartObstacle | null }
);

export interface Plan {
  readonly request: Request;
  readonly project: string;
  readonly title: string;
  /** The conversation whose work this is, if any. */
  readonly owner: string | undefined;
  /** The moment that it was planned at. */
  readonly basis: { readonly head: CheckpointId | null; readonly snapshot: Snapshot };
  /** The branch that it leads to, if that is another. */
  readonly branch: string | null;
  readonly code: boolean;
  readonly onlyAgent: boolean;
  readonly files: readonly PlannedFile[];
  readonly folders: readonly FolderChange[];
  readonly kept: readonly Skipped[];
  readonly conversation: ConversationPlan | null;
  readonly agent: AgentPlan | null;
  readonly notes: readonly string[];
  /** Why it cannot be executed as it stands. */
  readonly obstacle: Failure | null;
}

export interface Outcome {
  readonly safety: string | null;
  readonly written: readonly string[];
  readonly deleted: readonly string[];
  readonly conflicts: readonly string[];
  readonly kept: readonly Skipped[];
  readonly conversation: {
    readonly agent: string;
    readonly session: string | null;
    readonly transcript: string | null;
    readonly resumeCommand: string;
    readonly resumed: boolean;
  } | null;
  /** What the user should know, or do next. */
  readonly notes: readonly string[];
}

export const NOTHING_DONE: Outcome = {
  safety: null,
  written: [],
  deleted: [],
  conflicts: [],
  kept: [],
  conversation: null,
  notes: [],
};

export const changesNothing = ({ files, folders, conversation, branch }: Plan): boolean =>
  files.length === 0 && folders.length === 0 && conversation === null && branch === null;

export const halvesOf = (code: boolean, conversation: boolean): Request['halves'] =>
  code ? (conversation ? 'both' : 'code') : conversation ? 'conversation' : 'neither';

export const conflictsOf = ({ files, kept }: Plan): string[] =>
  [...files.filter(({ conflict }) => conflict), ...kept.filter(({ reason }) => reason.startsWith(CONFLICT))].map(
    ({ path }) => path,
  );

/** Starts the reason of a file that is left as it is because both sides changed it, and it can hold no markers. */
export const CONFLICT = 'conflict: ';

/** An undo with nothing left to change still runs, so that the next one reaches the operation before it. */
export const isNeedless = (plan: Plan): boolean => changesNothing(plan) && !isReversal(plan.request.kind);

/** These change the present files by a three-way merge, and leave the conversation where it is. */
export const isMerging = (kind: OperationKind): boolean => kind === 'revert' || kind === 'merge' || kind === 'pick';

/** Someone else has changed things since the plan was shown. Nothing has been written, and `plan` is the new one. */
export class PlanChanged extends Refusal {
  readonly plan: Plan;

  constructor(plan: Plan) {
    super(
      'Things have changed since the plan was shown. Nothing was written.',
      'Run the command again to see the new plan.',
    );
    this.plan = plan;
  }
}
