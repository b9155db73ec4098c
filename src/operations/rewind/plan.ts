// The one value that describes an operation. It is shown, and then it is what is executed. It is plain data, so that it
// can be handed to the detached executor.

import { join } from 'node:path';
import type { AgentTerminal } from '../../adapters/terminals/terminal.ts';
import type { Progress } from '../../adapters/workspace/reading-pace.ts';
import type { FileChange, FolderChange } from '../../adapters/workspace/write-files.ts';
import { Refusal } from '../../base/errors.ts';
import type { Party } from '../../model/ownership.ts';
import type { ForeignCheckpoint, GitHead, OperationKind, TipMove } from '../../store/entries.ts';
import type { CheckpointId, ConversationId, SessionId } from '../../store/ids.ts';
import type { AgentProcess, Job } from '../../store/live-agents.ts';
import type { Omitted } from '../../store/private-files.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Caller } from '../agents/caller.ts';
import type { RestartObstacle } from '../agents/live-sessions.ts';
import type { Conflict, Difference, LeftReason, Obstacle, Resumption } from './codes.ts';
import type { FileGoal } from './files/goal.ts';
import type { Rename } from './files/patcher.ts';
import type { GitOutcome } from './git/apply-git.ts';
import { changesGit, type GitPlan } from './git/plan-git.ts';
import type { ConversationPlan } from './plan-conversation.ts';
import type { ExecutionOptions, OperationRequest } from './request.ts';
import type { WorktreeReturn } from './worktree-return.ts';

/** `before` is the file as it is now, and `after` as it will be. */
export interface PlannedFile extends FileChange {
  /** Whose work is being taken back. */
  readonly parties: readonly Party[];
  readonly rename?: Rename;
  readonly conflict?: Conflict;
}

export interface LeftFile {
  readonly path: string;
  readonly reason: LeftReason;
}

export interface FilesPlan {
  readonly files: readonly PlannedFile[];
  readonly folders: readonly FolderChange[];
  readonly kept: readonly LeftFile[];
  /** The conversations whose work goes back. */
  readonly rewound: readonly ConversationId[];
  /** The files in which a change that would stay is on the very lines that go. The user has to choose. */
  readonly question: readonly string[];
  /** Null when git has nothing to take back. */
  readonly git: GitPlan | null;
  /** The ignored files that are in the way, which the safety checkpoint must hold too. */
  readonly alsoCaptured: readonly string[];
}

export type AgentPlan = {
  readonly process: AgentProcess;
  readonly working: boolean;
  readonly caller: Caller;
  /** What a move as it runs would not bring back. So it is restarted, or if that cannot be done, these stay. */
  readonly differences: readonly Difference[];
} & (
  | { readonly action: 'restart'; readonly terminal: AgentTerminal; readonly endsJobs: readonly Job[] }
  | { readonly action: 'leave'; readonly reason: RestartObstacle | null; readonly canSwitch?: boolean }
);

/** Something that the user should know before they confirm. */
export interface Advice {
  readonly text: string;
  /** An alert comes before the plan's files. A remark is the only kind that could not change the user's mind. */
  readonly weight: 'alert' | 'warning' | 'remark';
}

/** What `advice/` works out once the rest of the plan is known. */
export interface Caveats {
  /** The rewound steps changed or deleted these, which no checkpoint holds and nothing can make again. */
  readonly lost: readonly Omitted[];
  /** Ignored paths that were not captured, and have gone since. */
  readonly vanished: readonly Omitted[];
  /** By default, it leaves some change that is not the agent's. */
  readonly spares: boolean;
  readonly advice: readonly Advice[];
}

/**
 * The part of a plan that depends on the kind of request. `planner.ts` adds the rest, which is worked out alike for
 * every kind.
 */
export interface Proposal {
  readonly kind: OperationKind;
  /** Null when it goes to no checkpoint. Its own safety checkpoint then stands in as the target. */
  readonly target: CheckpointId | null;
  /** What it is called before it is done, and what the timeline calls it afterwards. */
  readonly title: string;
  readonly done: string;
  /** The conversation whose agent it concerns, if any. */
  readonly owner: ConversationId | undefined;
  /** Null when it leaves the files alone. */
  readonly goal: FileGoal | null;
  readonly conversation: ConversationPlan | null;
  /** The branch that it leads to, if that is another. */
  readonly branch?: string;
  /** The new worktree that it fills. */
  readonly worktree?: string;
  /** Text to fill in for the agent afterwards, unsent. */
  readonly digest?: string;
  /** Other conversations that return to where they were, as those of a branch that is gone back to. */
  readonly putsBack?: readonly TipMove[];
  /** It takes back the operation that brought this worktree back. */
  readonly removesWorktree?: boolean;
  /** It would, but that worktree has been worked in since. */
  readonly keepsWorktree?: boolean;
  /** It has to be in the journal even if it changes nothing. */
  readonly isAlwaysRecorded?: boolean;
  /** It is a review whose remarks will reach the model. */
  readonly tellsAgent?: boolean;
}

/** The state that a plan was made in. While the project is still in it, the plan holds. */
export interface Basis {
  readonly head: CheckpointId | null;
  readonly snapshot: Snapshot;
  readonly git: GitHead | undefined;
  /**
   * The store's generation, which clean-up changes. Clean-up deletes objects that only a plan refers to, such as merged
   * files, so the files must then be planned again.
   */
  readonly generation: string;
}

export interface Plan extends Proposal, FilesPlan, Caveats {
  readonly request: OperationRequest;
  readonly options: ExecutionOptions;
  readonly project: string;
  /** What was asked for, and in which place. The request and the options above are this place's share of that. */
  readonly asked: { readonly project: string; readonly request: OperationRequest; readonly options: ExecutionOptions };
  /** Its place shares a store with that one. */
  readonly isInAskedStore: boolean;
  /** What it does to the files of the conversation's other places. */
  readonly elsewhere: readonly Plan[];
  /** It is in another plan's `elsewhere`, and that one sees to the agent. */
  readonly isPart: boolean;
  /** See `Intent`. */
  readonly number: number | undefined;
  /** The place is a worktree that has been removed, and git is to have it again. */
  readonly bringsBack: WorktreeReturn | undefined;
  /** The checkpoints from elsewhere that it relies on, which are recorded with it. */
  readonly virtual: readonly ForeignCheckpoint[];
  /** The folder that it was asked for in. */
  readonly cwd: string;
  /** The conversation from whose agent or window the user asked for it. */
  readonly askedIn: ConversationId | undefined;
  readonly basis: Basis;
  readonly agent: AgentPlan | null;
  readonly obstacle: Obstacle | null;
  /** There is no point in executing it. */
  readonly isNeedless: boolean;
}

export type OnProgress = (progress: Progress) => void;

export interface Outcome {
  readonly project: string;
  readonly safety: CheckpointId;
  readonly written: readonly string[];
  readonly deleted: readonly string[];
  readonly conflicts: readonly string[];
  readonly kept: readonly LeftFile[];
  /** Where the conversation goes on, if it has moved. */
  readonly conversation: {
    readonly agent: string;
    readonly session: SessionId;
    readonly transcript: string | null;
    readonly resumeCommand: string;
    readonly resumed: boolean;
  } | null;
  readonly resumption: Resumption | null;
  readonly git?: GitOutcome;
  /** The agent's own files, such as its memory, that could not go with the conversation. */
  readonly ownFilesLeft?: readonly string[];
  /** In the other places that it has changed. */
  readonly elsewhere: readonly Outcome[];
}

/** One of a plan's paths as the user gives it: in full, unless it is in the place where they asked. */
export const pathAsAsked = ({ project, asked }: Pick<Plan, 'project' | 'asked'>, path: string): string =>
  project === asked.project ? path : join(project, path);

export const partsOf = (plan: Plan): Plan[] => [plan, ...plan.elsewhere];

export function writesFiles({
  files,
  folders,
  git,
  elsewhere = [],
}: FilesPlan & Partial<Pick<Plan, 'elsewhere'>>): boolean {
  return files.length + folders.length > 0 || changesGit(git) || elsewhere.some(writesFiles);
}

export const changesNothing = (plan: FilesPlan & Proposal): boolean =>
  !writesFiles(plan) && plan.conversation === null && plan.branch === undefined;

export function conflictsOf({ files, kept }: Pick<FilesPlan, 'files' | 'kept'>): string[] {
  const left = kept.filter(({ reason }) => reason.kind === 'conflict');
  return [...files.filter(({ conflict }) => conflict), ...left].map(({ path }) => path);
}

/** Someone else has changed things since the plan was shown. Nothing has been written, and `plan` is the new one. */
export class PlanChanged extends Refusal {
  readonly plan: Plan;

  constructor(plan: Plan) {
    super(
      'plan-changed',
      'Things have changed since the plan was shown. Nothing was written.',
      'Run the command again to see the new plan.',
    );
    this.plan = plan;
  }
}

/** The vanished paths that the plan does not also call lost, so that none is named twice. */
export function onlyVanished({ lost, vanished }: Caveats): Omitted[] {
  const named = new Set(lost.map(({ path }) => path));
  return vanished.filter(({ path }) => !named.has(path));
}

export function hasCaveats({ lost, vanished, advice }: Caveats): boolean {
  return lost.length + vanished.length + advice.length > 0;
}
