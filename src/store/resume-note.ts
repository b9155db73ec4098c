// For each conversation that was rewound, how to start its agent again. This is local state.

import * as z from 'zod/mini';
import { FLAG, readState, TEXT, writeState } from '../base/saved-state.ts';
import type { SessionRef } from './entries.ts';
import type { ConversationId, SessionId } from './ids.ts';
import { CONVERSATION_ID, SESSION_ID } from './ids.ts';
import type { Store } from './store.ts';
import { otherPlacesOf } from './visits.ts';

export interface ResumeNote extends SessionRef {
  readonly conversation: ConversationId;
  /** The command that the agent was last started with, and where. */
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly hasLostFlags?: boolean;
  /** What takes the agent that is still running to the session, typed inside it. */
  readonly switchCommand?: string;
  /** The undone prompt, until another is sent. */
  readonly prompt: string | null;
  /** No agent has opened the session yet, and the user has not gone on to other work. */
  readonly waiting: boolean;
  /** A session that the rewind left behind has had another prompt since. */
  readonly oldSessionPrompted: boolean;
  /** The sessions that still hold what was rewound. */
  readonly leftBehind?: readonly SessionId[];
}

const NOTES_KEPT = 20;

const SAVED_NOTES = z.lazy(() => {
  const note = z.object({
    agent: TEXT,
    session: SESSION_ID,
    transcript: TEXT,
    conversation: CONVERSATION_ID,
    argv: z.array(TEXT),
    cwd: TEXT,
    hasLostFlags: z.optional(FLAG),
    switchCommand: z.optional(TEXT),
    prompt: z.nullable(TEXT),
    waiting: FLAG,
    // This is the file's name for `oldSessionPrompted`.
    strayed: FLAG,
    leftBehind: z.optional(z.array(SESSION_ID)),
  });
  // The file is the latest note, with the others inside it.
  return z.extend(note, { earlier: z.optional(z.array(note)) });
});

const noteFile = (store: Store): string => store.localPath('resume.json');

/** The latest last. */
export function readResumeNotes(store: Store): ResumeNote[] {
  const saved = readState(noteFile(store), SAVED_NOTES);
  if (!saved) return [];
  const { earlier = [], ...latest } = saved;
  return [...earlier, latest].map(({ strayed, ...note }) => ({ ...note, oldSessionPrompted: strayed }));
}

export function writeResumeNotes(store: Store, notes: readonly ResumeNote[]): void {
  const earlier = notes
    .slice(-NOTES_KEPT)
    .map(({ oldSessionPrompted, ...note }) => ({ ...note, strayed: oldSessionPrompted }));
  const latest = earlier.pop();
  writeState(noteFile(store), { ...latest, earlier: earlier.length > 0 ? earlier : undefined });
}

/** A conversation's note, or by default that of the conversation that was last rewound. */
export function readResumeNote(store: Store, conversation?: ConversationId): ResumeNote | null {
  return (
    readResumeNotes(store).findLast((note) => conversation === undefined || note.conversation === conversation) ?? null
  );
}

/** Replaces the note of the same conversation in each of its places, and makes this one the latest. */
export function saveResumeNote(store: Store, note: ResumeNote): void {
  for (const place of [store, ...otherPlacesOf(store, note.conversation)]) {
    const others = readResumeNotes(place).filter(({ conversation }) => conversation !== note.conversation);
    writeResumeNotes(place, [...others, note]);
  }
}

/** What to keep telling the user until the agent has been resumed. */
export function resumeNotice(store: Store): string | null {
  const notes = readResumeNotes(store);
  const note = notes.findLast(({ waiting }) => waiting);
  if (!note) return null;
  const command = note === notes.at(-1) ? 'rewind-tui resume' : `rewind-tui resume ${note.session}`;
  const action = note.switchCommand
    ? `Type \`${note.switchCommand}\` in ${note.agent}, or quit it and run \`${command}\`.`
    : `Quit ${note.agent} if it is running, and run \`${command}\`.`;
  return note.oldSessionPrompted
    ? `${note.agent} got a prompt in the session that was left behind, which is out of date. ${action}`
    : `The conversation was rewound. ${action}`;
}
