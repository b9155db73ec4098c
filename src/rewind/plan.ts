// The one value that describes an operation. It is shown, and then it is what is executed. It is plain data, so that it
// can be handed to the detached executor.
import type { Seat } from '../panes/seat.ts';
import type { Change } from '../store/changes.ts';
import type { CheckpointId, OperationKind, SessionRef } from '../store/entries.ts';
import type { AgentProcess } from '../store/live-agents.ts';
import type { Skipped, Snapshot } from '../store/snapshot.ts';
import { type Failure, Refusal } from '../system/errors.ts';
import type { FolderChange } from '../workspace/write-files.ts';

export interface Request {
  readonly kind: OperationKind;
  readonly target: CheckpointId;
  /** By default both, or code alone with paths or where there is no conversation to take back. */
  readonly halves?: 'both' | 'code' | 'conversation';
  /** By default everything, or only the agent's changes when others have been at work. */
  readonly scope?: 'agent' | 'everything';
  readonly paths?: readonly string[];
  /** Single files to leave as they are. */
  readonly except?: readonly string[];
  readonly inPlace?: boolean;
  /** Signal nothing, and leave resuming to the user. */
  readonly noResume?: boolean;
  readonly force?: boolean;
}

/** `before` is the file as it is now, and `after` as it will be. */
export interface PlannedFile extends Change {
  /** Whose work is being taken back, in words. */
  readonly by: string;
}

export interface ConversationPlan {
  /** The session that is current now. */
  readonly from: SessionRef;
  /**
   * `fork`: the cut is written as a new session. `in-place`: over the current one. `fresh`: nothing is left of it.
   * `switch`: an earlier session is resumed as it is. `put-back`: a transcript that was cut in place gets its end back.
   */
  readonly method: 'fork' | 'in-place' | 'fresh' | 'switch' | 'put-back';
  /** The undone prompt. */
  readonly prompt: string | null;
  readonly abandons: readonly CheckpointId[];
}

export type AgentPlan = { readonly process: AgentProcess; readonly working: boolean } & (
  | { readonly action: 'restart'; readonly seat: Seat }
  | { readonly action: 'leave'; readonly reason: string | null }
);

export interface Plan {
  readonly request: Request;
  readonly project: string;
  readonly title: string;
  /** The conversation whose work this is, if any. */
  readonly owner: string | undefined;
  /** The moment that it was planned at. */
  readonly basis: { readonly head: CheckpointId; readonly snapshot: Snapshot };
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

export const changesNothing = ({ files, folders, conversation }: Plan): boolean =>
  files.length === 0 && folders.length === 0 && conversation === null;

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
