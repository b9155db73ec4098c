// After a rewind, a resume note tells the user how to reach the new session. This updates those notes as the user opens
// sessions and sends prompts.

import { typedIn } from '../../adapters/agents/events.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import { sessionRefOf } from '../../store/entries.ts';
import type { SessionId } from '../../store/ids.ts';
import { agentsAround } from '../../store/live-agents.ts';
import type { ResumeNote } from '../../store/resume-note.ts';
import { readResumeNotes, writeResumeNotes } from '../../store/resume-note.ts';
import type { Store } from '../../store/store.ts';
import { conversationOf } from '../../store/summary.ts';
import { otherPlacesOf } from '../../store/visits.ts';
import type { ReceivedEvent } from './sender.ts';

function isStillOpen(store: Store, { conversation }: ResumeNote): boolean {
  return agentsAround(store).some(
    ({ process: { session } }) => conversationOf(store.summary(), session) === conversation,
  );
}

/**
 * A rewind to the very start leads to an empty session. If the user clears the session that is still `open`, the result
 * is the same, so that counts as following the rewind. This returns the empty session, if one is waiting.
 */
export function freshSessionAwaited(store: Store, open: SessionId): SessionId | undefined {
  const note = readResumeNotes(store).findLast(({ waiting, leftBehind }) => waiting && leftBehind?.includes(open));
  return note && adapterFor(note.agent).conversations.stateOf(note) !== 'resumable' ? note.session : undefined;
}

function afterEvent(store: Store, note: ResumeNote, event: ReceivedEvent): ResumeNote {
  const { trigger, anchor, continues } = event;
  const prompt = typedIn(event);
  const { session } = anchor;
  if (note.waiting && continues === note.session)
    return { ...note, ...sessionRefOf(anchor), waiting: false, oldSessionPrompted: false };
  if (session === note.session)
    return { ...note, waiting: false, oldSessionPrompted: false, prompt: trigger === 'prompt' ? null : note.prompt };
  if (prompt === undefined) return note;
  if (conversationOf(store.summary(), session) !== note.conversation) {
    // The user has left that conversation for another. `resume` still leads back to it.
    return note.waiting && !isStillOpen(store, note) ? { ...note, waiting: false } : note;
  }
  if (!note.waiting && !note.leftBehind?.includes(session)) return note;
  if (!note.oldSessionPrompted) return { ...note, oldSessionPrompted: true };
  // They were told at their last prompt, and have chosen to stay in the old session.
  const leftBehind = note.leftBehind?.filter((other) => other !== session);
  return { ...note, waiting: false, oldSessionPrompted: false, prompt: null, leftBehind };
}

export function updateResumeNotes(store: Store, event: ReceivedEvent): void {
  if (event.trigger !== 'session-start' && event.trigger !== 'prompt') return;
  for (const place of [store, ...otherPlacesOf(store, event.continues ?? event.anchor.session)]) {
    const notes = readResumeNotes(place);
    const updated = notes.map((note) => afterEvent(place, note, event));
    if (JSON.stringify(updated) !== JSON.stringify(notes)) writeResumeNotes(place, updated);
  }
}
