import * as z from 'zod/mini';
import { FLAG, readState, TEXT, writeState } from '../base/saved-state.ts';
import type { SessionRef } from './entries.ts';
import type { ConversationId } from './ids.ts';
import { CONVERSATION_ID, SESSION_ID } from './ids.ts';
import type { Store } from './store.ts';

/** How to start the agent on the conversation that was last rewound. Local state. */
export interface ResumeNote extends SessionRef {
  readonly conversation: ConversationId;
  /** The command that the agent was last started with, and where. */
  readonly argv: readonly string[];
  readonly cwd: string;
  /** The undone prompt, until another is sent. */
  readonly prompt: string | null;
  /** No agent has opened the session yet. */
  readonly waiting: boolean;
  /** The session that the rewind left behind has had another prompt since. */
  readonly oldSessionPrompted: boolean;
}

const SAVED_NOTE = z.lazy(() =>
  z.object({
    agent: TEXT,
    session: SESSION_ID,
    transcript: TEXT,
    conversation: CONVERSATION_ID,
    argv: z.array(TEXT),
    cwd: TEXT,
    prompt: z.nullable(TEXT),
    waiting: FLAG,
    // This is the file's name for `oldSessionPrompted`.
    strayed: FLAG,
  }),
);

const noteFile = (store: Store): string => store.localPath('resume.json');

export function readResumeNote(store: Store): ResumeNote | null {
  const saved = readState(noteFile(store), SAVED_NOTE);
  if (!saved) return null;
  const { strayed, ...note } = saved;
  return { ...note, oldSessionPrompted: strayed };
}

export function saveResumeNote(store: Store, { oldSessionPrompted, ...note }: ResumeNote): void {
  writeState(noteFile(store), { ...note, strayed: oldSessionPrompted });
}

/** What to keep telling the user until the agent has been resumed. */
export function resumeNotice(note: ResumeNote | null): string | null {
  if (!note?.waiting) return null;
  const action = `Quit ${note.agent} if it is running, and run \`rewind-tui resume\`.`;
  return note.oldSessionPrompted
    ? `${note.agent} got a prompt in the session that was rewound, and still remembers the undone work. ${action}`
    : `The conversation was rewound. ${action}`;
}
