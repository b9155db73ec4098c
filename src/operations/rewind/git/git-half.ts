// The git half of a return or a revert, with what the plan has to say of it.

import type { Ownership } from '../../../model/ownership.ts';
import { subjectOf } from '../../../model/story.ts';
import { Timeline } from '../../../model/timeline.ts';
import { intentOf, isLocal } from '../../../store/checkpoint-facts.ts';
import type { Checkpoint, GitChange } from '../../../store/entries.ts';
import type { CheckpointId } from '../../../store/ids.ts';
import type { Context } from '../../core/context.ts';
import type { PlanNote } from '../codes.ts';
import type { ReturnGoal } from '../files/goal.ts';
import type { Present } from '../present.ts';
import type { ExecutionOptions } from '../request.ts';
import { endedOperationNotes, gitNotes } from './notes.ts';
import { type GitPlan, type GitReach, type GitRefusal, planGit } from './plan-git.ts';

type Options = Pick<ExecutionOptions, 'git' | 'force'>;

interface GitHalf {
  readonly plan: GitPlan | null;
  readonly notes: readonly PlanNote[];
}

export const NO_GIT: GitHalf = { plan: null, notes: [] };

/** The reason why git cannot go back becomes a note only if the user asked for git to go back. */
function toGitHalf(planned: GitPlan | GitRefusal | null, isWanted: boolean): GitHalf {
  if (typeof planned !== 'string') return { plan: planned, notes: [] };
  return { plan: null, notes: isWanted ? [{ kind: 'git-refused', cause: planned }] : [] };
}

const isAsked = (reach: GitReach): boolean => reach === 'steps' || reach === 'all';

export function gitOfReturn(
  project: Context,
  goal: ReturnGoal,
  target: Checkpoint,
  present: Present,
  ownership: Ownership,
  { git, force }: Options,
): GitHalf {
  const reach = git ?? goal.git ?? 'none';
  if (!isLocal(target)) return toGitHalf('not-recorded', isAsked(reach));
  const work = {
    isRewound: ({ conversation }: GitChange) => ownership.takes(conversation),
    kind: goal.isReversal || intentOf(target) ? 'reversal' : 'return',
  } as const;
  const isOffered = goal.paths.length === 0 && (git ?? goal.git) !== undefined;
  const half = isOffered
    ? toGitHalf(planGit(project, target, present, work, { reach, force }), isAsked(reach))
    : NO_GIT;
  if (half.notes.length > 0) return half;
  const ended = isOffered ? endedOperationNotes(project.store, target, present, half.plan) : [];
  if (half.plan?.isWanted) return { ...half, notes: ended };
  return { ...half, notes: [...gitNotes(project, target.git, present.git, half.plan?.heldUpBy), ...ended] };
}

export function gitOfRevert(project: Context, named: CheckpointId, present: Present, options: Options): GitHalf {
  const { git: reach = 'none', force } = options;
  const subject = subjectOf(project.store, Timeline.of(project.store).get(named));
  if (!isLocal(subject)) return toGitHalf('not-recorded', isAsked(reach));
  const isRewound = ({ turn, step }: GitChange) => turn === subject.id || step === subject.id;
  return toGitHalf(planGit(project, subject, present, { isRewound, kind: 'revert' }, { reach, force }), isAsked(reach));
}
