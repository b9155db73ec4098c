// What a hook has to tell the model or the user.

import type { HookEvent } from '../../adapters/agents/events.ts';
import { readResumeNote } from '../../store/resume-note.ts';
import { conversationOf } from '../../store/summary.ts';
import type { Context } from '../context.ts';

export interface HookNotes {
  /** It goes to the model with the prompt. */
  readonly forModel?: string;
  /** It is shown inside the agent, and the model does not see it. */
  readonly forUser?: string;
}

/** For a `prompt` or a `session-start` event whose hook can print. What it returns for the model is not returned again. */
export function takeNotes({ store }: Context, { anchor }: HookEvent): HookNotes {
  const note = readResumeNote(store);
  const isLeftBehind =
    note?.waiting &&
    note.session !== anchor.session &&
    conversationOf(store.summary(), anchor.session) === note.conversation;
  return isLeftBehind ? { forUser: 'This session was rewound. Quit, and run `rewind-tui resume`.' } : {};
}
