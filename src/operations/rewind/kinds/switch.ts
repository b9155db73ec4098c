// Leaves the present branch for another, with its files and its conversation.

import { Refusal } from '../../../base/errors.ts';
import { withActions } from '../../../base/hint.ts';
import { Timeline } from '../../../model/timeline.ts';
import { currentBranch } from '../../../store/summary.ts';
import { conversationFor } from '../../agents/present-conversation.ts';
import type { Context } from '../../core/context.ts';
import { findBranch } from '../branches.ts';
import { wholeReturn } from '../files/goal.ts';
import type { Proposal } from '../plan.ts';
import { conversationIfPossible, planConversation } from '../plan-conversation.ts';
import type { SwitchRequest } from '../request.ts';

export function proposeSwitch(project: Context, { branch, conversationOnly }: SwitchRequest): Proposal {
  const { store } = project;
  const found = findBranch(store, branch);
  if (found.origin)
    throw new Refusal(
      'unsupported',
      `${branch} is from elsewhere.`,
      `Run \`rewind-tui branch create NAME ${branch}\` to work on it here.`,
    );
  if (branch === currentBranch(store.summary()))
    throw new Refusal(
      'already-exists',
      `This is the branch ${branch} already.`,
      withActions`${'branches'} to see the others.`,
    );
  const tip = Timeline.of(store).get(found.tip);
  const owner = conversationFor(project);
  const common = {
    kind: 'switch',
    target: tip.id,
    title: `Switch to ${branch}`,
    done: `Switched to ${branch}`,
    owner,
    branch,
  } as const;
  if (conversationOnly) return { ...common, goal: null, conversation: planConversation(project, tip) };
  return { ...common, goal: wholeReturn(tip.id, owner), conversation: conversationIfPossible(project, tip) };
}
