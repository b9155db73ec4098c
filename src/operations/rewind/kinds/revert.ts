// Takes back one turn or step, and keeps all that came later.

import { subjectOf } from '../../../model/checkpoint-details.ts';
import { Timeline } from '../../../model/timeline.ts';
import { conversationFor } from '../../agents/present-conversation.ts';
import type { Context } from '../../core/context.ts';
import { quoted } from '../names.ts';
import type { Proposal } from '../plan.ts';
import type { RevertRequest } from '../request.ts';

export function proposeRevert(project: Context, { target, paths = [] }: RevertRequest): Proposal {
  const { store } = project;
  const work = quoted(subjectOf(store, Timeline.of(store).get(target)).description);
  return {
    kind: 'revert',
    target,
    title: `Revert ${work}, and keep later work`,
    done: `Reverted ${work}`,
    owner: conversationFor(project),
    goal: { kind: 'revert', target, paths },
    conversation: null,
  };
}
