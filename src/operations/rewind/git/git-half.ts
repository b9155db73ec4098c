// The git half of a return or a revert.

import { operationInProgress } from '../../../adapters/git/repository.ts';
import { repositoryAt } from '../../../base/git-folders.ts';
import { subjectOf } from '../../../model/checkpoint-details.ts';
import type { Ownership } from '../../../model/ownership.ts';
import { Timeline } from '../../../model/timeline.ts';
import { intentOf, isLocal } from '../../../store/checkpoint-facts.ts';
import type { Checkpoint, GitChange } from '../../../store/entries.ts';
import { MERGE } from '../../../store/git-values.ts';
import type { CheckpointId } from '../../../store/ids.ts';
import type { Context } from '../../core/context.ts';
import type { Obstacle } from '../codes.ts';
import type { ReturnGoal } from '../files/goal.ts';
import type { LeftFile } from '../plan.ts';
import type { Present } from '../present.ts';
import type { ExecutionOptions } from '../request.ts';
import { type GitPlan, type GitReach, type GitRefusal, planGit } from './plan-git.ts';

type Options = Pick<ExecutionOptions, 'git' | 'force'>;

export interface GitHalf {
  readonly plan: GitPlan | null;
  /** Why git cannot go back, if the user has asked that it should. */
  readonly refusal?: GitRefusal;
  /** The operation is of a kind that can take git back. */
  readonly isOffered: boolean;
}

export const NO_GIT: GitHalf = { plan: null, isOffered: false };

function toGitHalf(planned: GitPlan | GitRefusal | null, reach: GitReach): GitHalf {
  if (typeof planned !== 'string') return { plan: planned, isOffered: true };
  const isAsked = reach === 'steps' || reach === 'all';
  return { plan: null, refusal: isAsked ? planned : undefined, isOffered: true };
}

export function gitOfReturn(
  project: Context,
  goal: ReturnGoal,
  target: Checkpoint,
  present: Present,
  { ownership, kept }: { readonly ownership: Ownership; readonly kept: readonly LeftFile[] },
  { git, force }: Options,
): GitHalf {
  const reach = git ?? goal.git ?? 'none';
  if (!isLocal(target)) return toGitHalf('not-recorded', reach);
  const work = {
    isRewound: (change: GitChange) => ownership.takes(change.conversation) && !ownership.isOfKeptTurn(change),
    kind: goal.isReversal || intentOf(target) ? 'reversal' : 'return',
    left: kept.flatMap(({ path, reason }) => (reason.kind === 'changed-by' ? [] : path)),
    ofOthers: kept.flatMap(({ path, reason }) => (reason.kind === 'changed-by' ? path : [])),
  } as const;
  if (goal.paths.length > 0 || (git ?? goal.git) === undefined) return NO_GIT;
  return toGitHalf(planGit(project, target, present, work, { reach, force }), reach);
}

export function gitOfRevert(project: Context, named: CheckpointId, present: Present, options: Options): GitHalf {
  const { git: reach = 'none', force } = options;
  const subject = subjectOf(project.store, Timeline.of(project.store).get(named));
  if (!isLocal(subject)) return toGitHalf('not-recorded', reach);
  const isRewound = ({ turn, step }: GitChange) => turn === subject.id || step === subject.id;
  return toGitHalf(planGit(project, subject, present, { isRewound, kind: 'revert' }, { reach, force }), reach);
}

/** A merge in progress is no obstacle to a plan that ends it, or takes it back to how it was. */
export function gitObstacle({ host, store }: Context, plan: GitPlan | null): Obstacle | null {
  const repository = repositoryAt(store.project);
  const operation = repository && operationInProgress(host, repository);
  const isSeenTo = operation === 'merge' && plan?.isWanted && plan.moves.some(({ name }) => name === MERGE);
  return operation && !isSeenTo ? { kind: 'git-busy', operation } : null;
}
