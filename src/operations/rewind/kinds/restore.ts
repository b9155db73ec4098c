// Goes back to a checkpoint: the files, the conversation or both.

import fs from 'node:fs';
import { pathIn, statPath } from '../../../adapters/workspace/read-file.ts';
import { Refusal } from '../../../base/errors.ts';
import { Timeline } from '../../../model/timeline.ts';
import { isLocal } from '../../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../../store/entries.ts';
import type { ConversationId } from '../../../store/ids.ts';
import type { Store } from '../../../store/store.ts';
import { conversationFor } from '../../agents/present-conversation.ts';
import type { Context } from '../../core/context.ts';
import { describeTarget } from '../names.ts';
import type { Proposal } from '../plan.ts';
import type { ConversationPlan } from '../plan-conversation.ts';
import { conversationIfPossible, planConversation } from '../plan-conversation.ts';
import type { RestoreRequest } from '../request.ts';
import { stepThatRemoved } from '../worktree-return.ts';

function conversationHalf(project: Context, target: Checkpoint, request: RestoreRequest): ConversationPlan | null {
  const { halves, paths = [], inPlace } = request;
  if (halves === 'code') return null;
  if (halves) return planConversation(project, target, { inPlace });
  const plan = paths.length > 0 ? null : conversationIfPossible(project, target);
  return plan?.isUnchanged ? null : plan;
}

/** What is rewound, as in "Rewound code to …". It is empty for both halves. */
function halfInWords(hasCode: boolean, hasConversation: boolean, paths: readonly string[]): string {
  if (hasCode && hasConversation) return '';
  if (paths.length === 1 && paths[0]) return `${paths[0]} `;
  return hasCode ? 'code ' : 'conversation ';
}

/** A folder that has gone comes back whole. But if the agent removed a worktree, taking that back keeps the user's work. */
function hasNothingToSpare(store: Store, owner: ConversationId | undefined): boolean {
  if (fs.existsSync(store.project)) return false;
  return !store.place.linkedTo || owner === undefined || stepThatRemoved(store)?.conversation !== owner;
}

export function proposeRestore(project: Context, request: RestoreRequest): Proposal {
  const { store } = project;
  const { halves, scope, paths = [] } = request;
  const target = Timeline.of(store).get(request.target);
  const owner = isLocal(target) ? target.conversation : conversationFor(project);
  const conversation = conversationHalf(project, target, request);
  const hasCode = halves !== 'conversation';
  const hasAgent = isLocal(target) && owner !== undefined;
  if (hasCode && scope === 'agent' && !hasAgent) {
    throw new Refusal(
      'invalid',
      "That checkpoint belongs to no conversation here, so no changes are its agent's.",
      'Leave out --only-agent.',
    );
  }
  const meansWholeProject = request.meansWholeProject || target.trigger === 'manual' || hasNothingToSpare(store, owner);
  // A person who names a file wants it as it was. A folder or a model's choice may hold work that nobody has thought of.
  const mayHoldMore = (path: string) => {
    const stats = statPath(pathIn(store.project, path));
    return typeof stats === 'object' && stats !== null && (request.isModels === true || stats.isDirectory());
  };
  const byDefault =
    hasAgent && (paths.length === 0 || paths.some(mayHoldMore)) && !meansWholeProject ? 'default' : 'everything';
  return {
    kind: 'restore',
    target: target.id,
    title: `Rewind to ${describeTarget(target)}`,
    done: `Rewound ${halfInWords(hasCode, conversation !== null, paths)}to ${describeTarget(target)}`,
    owner,
    goal: hasCode
      ? {
          kind: 'return',
          target: target.id,
          owner,
          scope: scope ?? byDefault,
          isChosen: scope !== undefined,
          paths,
          checksPaths: true,
          git: 'own',
        }
      : null,
    conversation,
  };
}
