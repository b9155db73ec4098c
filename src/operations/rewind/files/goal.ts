// Plans what happens to the files and to git. A goal either returns to a checkpoint (`returning.ts`) or merges changes
// into the present files (`merging.ts`). It is plain data, so the executor can plan it again if the files have changed.

import { isWithin } from '../../../base/project-paths.ts';
import type { Claim } from '../../../model/attribution.ts';
import type { Reach } from '../../../model/ownership.ts';
import { Timeline } from '../../../model/timeline.ts';
import type { Change } from '../../../store/changes.ts';
import { isLocal } from '../../../store/checkpoint-facts.ts';
import type { CheckpointId, ConversationId } from '../../../store/ids.ts';
import { DamagedObject } from '../../../store/objects.ts';
import type { Snapshot } from '../../../store/snapshot.ts';
import type { Context } from '../../core/context.ts';
import { takeSnapshot } from '../../core/take-snapshot.ts';
import type { PlanNote } from '../codes.ts';
import { gitOfReturn, gitOfRevert, NO_GIT } from '../git/git-half.ts';
import { nestedRepositoryNotes } from '../git/notes.ts';
import { conflictsOf, type FilesPlan } from '../plan.ts';
import type { Present } from '../present.ts';
import { observe, observeTowards, ownershipSince } from '../present.ts';
import type { ExecutionOptions } from '../request.ts';
import { planFileChanges } from './files-planner.ts';
import { checkPathsExist, lastVersionNotes } from './last-version.ts';
import { mergingStrategy, patchFor } from './merging.ts';
import { lostNotes, outsideNotes, recordedLaterNotes, unrevertedNotes, vanishedNotes } from './out-of-reach.ts';
import { firstCaptureNotes, returningStrategy } from './returning.ts';
import { scopeNotes } from './scope.ts';
import type { Selection } from './selection.ts';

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

export interface PlannedFiles {
  readonly plan: FilesPlan;
  readonly notes: readonly PlanNote[];
  readonly present: Present;
}

function selectionOf({ paths }: FileGoal, { except = [], include = [] }: Choices): Selection {
  return { paths, except, include };
}

function planMerge(project: Context, goal: MergeGoal, choices: Choices, stopped: readonly Claim[]): PlannedFiles {
  const patch = patchFor(project.store, goal);
  const { present, alsoCaptured } = observeTowards(project, patch.towards, stopped);
  const strategy = mergingStrategy(project, patch, present.snapshot);
  const { notes, ...planned } = planFileChanges(project, strategy, present.snapshot, selectionOf(goal, choices));
  const hasMarkers = planned.files.some(({ conflict }) => conflict?.kind === 'same-lines');
  if (goal.kind === 'revert')
    notes.push(...unrevertedNotes(project, goal.target, present.snapshot, selectionOf(goal, choices)));
  const git =
    goal.kind === 'revert' && goal.paths.length === 0 ? gitOfRevert(project, goal.target, present, choices) : NO_GIT;
  notes.push(...git.notes);
  return {
    plan: { ...planned, git: git.plan, rewound: [], question: [], alsoCaptured },
    notes: hasMarkers ? [{ kind: 'conflict-markers' }, ...notes] : notes,
    present,
  };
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
  const { notes: aboutFiles, ...planned } = planFileChanges(
    project,
    strategy,
    present.snapshot,
    selectionOf(goal, choices),
  );
  const changed = planned.files.map(({ path }) => path);
  const notes = isLocal(target) ? scopeNotes(goal, planned, ownership) : [];
  const stretches = isLocal(target) ? ownership.stretchesOfWork(present.snapshot) : [];
  notes.unshift(...lostNotes(store, stretches, [target, present.snapshot], selectionOf(goal, choices)));
  if (goal.isReversal && ownership.hasWorkIn(changed)) notes.push({ kind: 'takes-later-work' });
  notes.push(...firstCaptureNotes(store, target, changed), ...aboutFiles);
  notes.push(...vanishedNotes(store, target, [present.snapshot], paths));
  const uncaptured = isLocal(target)
    ? recordedLaterNotes(store, target, ownership.checkpoints, present.snapshot, paths)
    : [];
  const isUnexplained = (path: string) =>
    !uncaptured.some((note) => note.kind === 'recorded-later' && note.paths.some((told) => isWithin(told, path)));
  const named = isLocal(target) && !goal.isReversal ? [...paths, ...(choices.include ?? [])].filter(isUnexplained) : [];
  const lastVersions = lastVersionNotes(store, target, named, planned.files);
  notes.push(...uncaptured, ...lastVersions);
  // Their rows would say "ignored at that checkpoint", as if they had never been captured.
  const kept = planned.kept.filter(
    ({ path, reason }) => reason.kind !== 'not-captured-then' || !lastVersions.some((note) => note.path === path),
  );
  if (isLocal(target) && paths.length === 0 && !goal.isReversal) {
    const work = ownership.checkpoints.filter(({ conversation }) => ownership.takes(conversation));
    notes.push(...outsideNotes(store, work));
  }
  const git = gitOfReturn(project, goal, target, present, ownership, choices);
  notes.push(...git.notes, ...nestedRepositoryNotes(store, target, present.snapshot, planned.files));
  const rewound = store
    .summary()
    .sessions.map(({ conversation }) => conversation)
    .filter((one) => ownership.takes(one));
  const question = scope === 'default' ? conflictsOf(planned) : [];
  return { plan: { ...planned, kept, git: git.plan, rewound, question, alsoCaptured }, notes, present };
}

function planOnce(project: Context, goal: FileGoal | null, choices: Choices, stopped: readonly Claim[]): PlannedFiles {
  if (goal?.kind === 'return') return planReturn(project, goal, choices, stopped);
  if (goal) return planMerge(project, goal, choices, stopped);
  const plan = { files: [], folders: [], kept: [], git: null, rewound: [], question: [], alsoCaptured: [] };
  return { plan, notes: [], present: observe(project, [], stopped) };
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
