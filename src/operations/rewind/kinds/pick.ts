// Applies one turn or step from another attempt to the present files.

import { checkpointDetails } from '../../../model/checkpoint-details.ts';
import { Timeline } from '../../../model/timeline.ts';
import { conversationFor } from '../../agents/present-conversation.ts';
import type { Context } from '../../core/context.ts';
import { askedAndConcluded, digestOf } from '../digest.ts';
import { quoted } from '../names.ts';
import type { Proposal } from '../plan.ts';
import type { PickRequest } from '../request.ts';

export function proposePick(project: Context, { target }: PickRequest): Proposal {
  const { store } = project;
  const { subject, turn, reply, changes } = checkpointDetails(store, Timeline.of(store).get(target));
  const told = askedAndConcluded(store, turn ? [turn] : [], reply);
  return {
    kind: 'pick',
    target,
    title: `Pick ${quoted(subject.description)}`,
    done: `Picked ${quoted(subject.description)}`,
    owner: conversationFor(project),
    goal: { kind: 'pick', target, paths: [] },
    conversation: null,
    digest: digestOf('I have applied work from another attempt to these files.', told, changes),
  };
}
