import { readState, writeState } from '../base/files.ts';
import type { SessionRef } from './entries.ts';
import type { Store } from './store.ts';

/** How to start the agent on the conversation that was last rewound. Local state. */
export interface ResumeNote extends SessionRef {
  readonly conversation: string;
  /** The command that the agent was last started with, and where. */
  readonly argv: readonly string[];
  readonly cwd: string;
  /** The undone prompt, until another is sent. */
  readonly prompt: string | null;
  /** No agent has opened the session yet. */
  readonly waiting: boolean;
  /** The session that the rewind left behind has had another prompt since. */
  readonly strayed: boolean;
}

export const readResumeNote = (store: Store): ResumeNote | null => readState(store.localPath('resume.json'));
export const saveResumeNote = (store: Store, note: ResumeNote): void =>
  writeState(store.localPath('resume.json'), note);

/** What to keep telling the user until the agent has been resumed. */
export function resumeNotice(note: ResumeNote | null): string | null {
  if (!note?.waiting) return null;
  const action = `Quit ${note.agent} if it is running, and run \`rewind-tui resume\`.`;
  return note.strayed
    ? `${note.agent} got a prompt in the session that was rewound, and still remembers the undone work. ${action}`
    : `The conversation was rewound. ${action}`;
}
