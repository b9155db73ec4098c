// Plans what happens to the files and to git. A goal either returns to a checkpoint (`returning.ts`) or merges changes
// into the present files (`merging.ts`). It is plain data, so the executor can plan it again if the files have changed.

import type { Claim } from '../../../model/attribution.ts';
import type { Ownership, Reach } from '../../../model/ownership.ts';
import { Timeline } from '../../../model/timeline.ts';
import type { Change } from '../../../store/changes.ts';
import { isLocal } from '../../../store/checkpoint-facts.ts';
import type { CheckpointId, ConversationId } from '../../../store/ids.ts';
import { DamagedObject } from '../../../store/objects.ts';
import type { Snapshot } from '../../../store/snapshot.ts';
import type { Context } from '../../core/context.ts';
import { takeSnapshot } from '../../core/take-snapshot.ts';
import { type GitHalf, gitOfReturn, gitOfRevert, NO_GIT } from '../git/git-half.ts';
import { conflictsOf, type FilesPlan, type LeftFile } from '../plan.ts';
import type { Present } from '../present.ts';
import { observe, observeTowards, ownershipSince } from '../present.ts';
import type { ExecutionOptions } from '../request.ts';
import { planFileChanges } from './files-planner.ts';
import type { Selection } from './inputs.ts';
import { checkPathsExist, findLastVersions, type LastVersion } from './last-version.ts';
import { mergingStrategy, patchFor } from './merging.ts';
import { returningStrategy } from './returning.ts';

/** The files go back to how they were at a checkpoint. */
export interface ReturnGoal {
  readonly kind: 'return';
  readonly target: CheckpointId;
  readonly owner: ConversationId | undefined;
  readonly scope: Reach;
  /** The user has asked for that scope. */
  readonly isChosen?: boolean;
  readonly paths: readonly string[];
  /** The user has typed the paths, so one that is nowhere to be found is a mistake. */
  readonly checksPaths?: boolean;
  readonly isReversal?: boolean;
  /** How far git goes back unless the user says otherwise. Without it, not at all. */
  readonly git?: 'own' | 'steps';
}

/** Changes that were made earlier or elsewhere are merged into the present files. */
export type MergeGoal = { readonly paths: readonly string[] } & (
  | { readonly kind: 'revert' | 'pick'; readonly target: CheckpointId }
  | { readonly kind: 'reject'; readonly from: Snapshot; readonly changes: readonly Change[] }
  | {
      readonly kind: 'merge';
      readonly target: CheckpointId;
      readonly base: Snapshot | undefined;
      readonly label: string;
    }
);

export type FileGoal = ReturnGoal | MergeGoal;

export function wholeReturn(target: CheckpointId, owner: ConversationId | undefined): ReturnGoal {
  return { kind: 'return', target, owner, scope: 'everything', paths: [] };
}

type Choices = Pick<ExecutionOptions, 'except' | 'include' | 'git' | 'force'>;

/** What was found out on the way to a plan of the files, which `advice/` needs too. */
export interface Findings {
  readonly present: Present;
  /** The state from which the files are taken. */
  readonly towards?: Snapshot;
  /** Who has changed what since the target of a return. A target from elsewhere has none. */
  readonly ownership?: Ownership;
  readonly git: GitHalf;
  /** The private files that the target did not capture, and may well have had. */
  readonly unknown: readonly string[];
  readonly lastVersions: readonly LastVersion[];
}

export interface PlannedFiles extends Findings {
  readonly plan: FilesPlan;
}

export function selectionOf({ paths }: FileGoal, { except = [], include = [] }: Choices): Selection {
  return { paths, except, include };
}

function planMerge(project: Context, goal: MergeGoal, choices: Choices, stopped: readonly Claim[]): PlannedFiles {
  const patch = patchFor(project.store, goal);
  const { present, alsoCaptured } = observeTowards(project, patch.towards, stopped);
  const strategy = mergingStrategy(project, patch, present.snapshot);
  const { unknown, ...planned } = planFileChanges(project, strategy, present.snapshot, selectionOf(goal, choices));
  const isWholeRevert = goal.kind === 'revert' && goal.paths.length === 0;
  const git = isWholeRevert ? gitOfRevert(project, goal.target, present, choices) : NO_GIT;
  const plan = { ...planned, git: git.plan, rewound: [], question: [], alsoCaptured };
  return { plan, present, towards: strategy.target, git, unknown, lastVersions: [] };
}

/** Where the last version of a path is known, its row would say "ignored at that checkpoint", as if it had none. */
function withoutRowsFor(lastVersions: readonly LastVersion[], kept: readonly LeftFile[]): LeftFile[] {
  const named = lastVersions.filter(({ atTarget }) => atTarget !== 'not-captured').flatMap(({ paths }) => paths);
  return kept.filter(({ path, reason }) => reason.kind !== 'not-captured-then' || !named.includes(path));
}

function planReturn(project: Context, goal: ReturnGoal, choices: Choices, stopped: readonly Claim[]): PlannedFiles {
  const { store } = project;
  const { owner, scope, paths } = goal;
  const target = Timeline.of(store).get(goal.target);
  const { present, alsoCaptured } = observeTowards(project, target, stopped);
  if (goal.checksPaths) checkPathsExist(project, target, paths);
  const since = isLocal(target) ? target.id : (store.summary().head?.id ?? null);
  const ownership = ownershipSince(project, since, present, owner, scope);
  const strategy = returningStrategy(project, goal, target, present.snapshot, ownership);
  const selection = selectionOf(goal, choices);
  const { unknown, ...planned } = planFileChanges(project, strategy, present.snapshot, selection);

  const named = goal.isReversal ? [] : [...paths, ...selection.include];
  const lastVersions = isLocal(target)
    ? findLastVersions(store, [target, present.snapshot], ownership.checkpoints, { paths, named }, planned.files)
    : [];
  const git = gitOfReturn(project, goal, target, present, { ownership, kept: planned.kept }, choices);
  const conversations = store.summary().sessions.map(({ conversation }) => conversation);
  const plan = {
    ...planned,
    kept: withoutRowsFor(lastVersions, planned.kept),
    git: git.plan,
    rewound: conversations.filter((conversation) => ownership.takes(conversation)),
    question: scope === 'default' ? conflictsOf(planned) : [],
    alsoCaptured,
  };
  const towards = strategy.target;
  return { plan, present, towards, ownership: isLocal(target) ? ownership : undefined, git, unknown, lastVersions };
}

function planOnce(project: Context, goal: FileGoal | null, choices: Choices, stopped: readonly Claim[]): PlannedFiles {
  if (goal?.kind === 'return') return planReturn(project, goal, choices, stopped);
  if (goal) return planMerge(project, goal, choices, stopped);
  const plan = { files: [], folders: [], kept: [], git: null, rewound: [], question: [], alsoCaptured: [] };
  return { plan, present: observe(project, [], stopped), git: NO_GIT, unknown: [], lastVersions: [] };
}

/** `stopped` has the claims of an agent that we have just stopped, since it was at work until then. */
export function planFiles(
  project: Context,
  goal: FileGoal | null,
  choices: Choices = {},
  stopped: readonly Claim[] = [],
): PlannedFiles {
  try {
    return planOnce(project, goal, choices, stopped);
  } catch (error) {
    if (!(error instanceof DamagedObject)) throw error;
    // The project may still have the content that the store has lost. A scan that reads every file stores it again.
    project.scanner.distrust();
    takeSnapshot(project);
    return planOnce(project, goal, choices, stopped);
  }
}
