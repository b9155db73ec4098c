// Starts a branch, at the present or at a checkpoint. The journal records it as a switch to a new name.

import { Timeline } from '../../../model/timeline.ts';
import { conversationFor } from '../../agents/present-conversation.ts';
import type { Context } from '../../core/context.ts';
import { checkNewBranch } from '../branches.ts';
import { wholeReturn } from '../files/goal.ts';
import { describeTarget } from '../names.ts';
import type { Proposal } from '../plan.ts';
import { conversationIfPossible, planForkAtEnd } from '../plan-conversation.ts';
import type { BranchRequest } from '../request.ts';

export function proposeBranch(project: Context, { name, from }: BranchRequest): Proposal {
  const { store } = project;
  checkNewBranch(store, name);
  const owner = conversationFor(project);
  const target = from && Timeline.of(store).get(from);
  const what = `the branch ${name}${target ? ` from ${describeTarget(target)}` : ''}`;
  return {
    kind: 'switch',
    target: from ?? null,
    title: `Start ${what}`,
    done: `Started ${what}`,
    owner,
    branch: name,
    goal: from ? wholeReturn(from, owner) : null,
    conversation: target ? conversationIfPossible(project, target) : planForkAtEnd(project, owner),
  };
}
