// Resumes a conversation from before any recording, just before one of its prompts. No file changes.

import { conversationStartedBy } from '../../../store/ids.ts';
import { conversationFor } from '../../agents/present-conversation.ts';
import type { Context } from '../../core/context.ts';
import { quoted } from '../names.ts';
import type { Proposal } from '../plan.ts';
import { planFork } from '../plan-conversation.ts';
import type { ReopenRequest } from '../request.ts';

export function proposeReopen(project: Context, { anchor, prompt }: ReopenRequest): Proposal {
  return {
    kind: 'restore',
    target: null,
    title: `Rewind to before ${quoted(prompt)}`,
    done: `Rewound conversation to before ${quoted(prompt)}`,
    owner: conversationFor(project),
    goal: null,
    conversation: planFork(project, conversationStartedBy(anchor.session), anchor, null, prompt),
  };
}
