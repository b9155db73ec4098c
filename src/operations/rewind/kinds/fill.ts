// Writes a new worktree's files, and forks the conversation for it.

import { Timeline } from '../../../model/timeline.ts';
import type { Context } from '../../core/context.ts';
import { wholeReturn } from '../files/goal.ts';
import { describeTarget } from '../names.ts';
import type { Proposal } from '../plan.ts';
import { planConversation } from '../plan-conversation.ts';
import type { FillRequest } from '../request.ts';

export function proposeFill(project: Context, request: FillRequest): Proposal {
  const target = Timeline.of(project.store).get(request.target);
  return {
    kind: 'restore',
    target: target.id,
    title: `Start the worktree ${request.worktree} from ${describeTarget(target)}`,
    done: `Started the worktree ${request.worktree}`,
    owner: undefined,
    worktree: request.worktree,
    goal: wholeReturn(target.id, undefined),
    conversation: target.anchor ? planConversation(project, target) : null,
  };
}
