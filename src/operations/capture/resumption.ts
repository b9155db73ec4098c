// Keeps the notes on how to resume true, as the user opens sessions and sends prompts.

import type { HookEvent } from '../../adapters/agents/events.ts';
import { liveAgents } from '../../store/live-agents.ts';
import type { ResumeNote } from '../../store/resume-note.ts';
import { readResumeNotes, writeResumeNotes } from '../../store/resume-note.ts';
import type { Store } from '../../store/store.ts';
import { conversationOf } from '../../store/summary.ts';

function isStillOpen(store: Store, { conversation }: ResumeNote): boolean {
  return liveAgents(store).some(({ session }) => conversationOf(store.summary(), session) === conversation);
}

function afterEvent(store: Store, note: ResumeNote, { trigger, anchor: { session }, prompt }: HookEvent): ResumeNote {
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

export function noteResumption(store: Store, event: HookEvent): void {
  if (event.trigger !== 'session-start' && event.trigger !== 'prompt') return;
  const notes = readResumeNotes(store);
  const updated = notes.map((note) => afterEvent(store, note, event));
  if (JSON.stringify(updated) !== JSON.stringify(notes)) writeResumeNotes(store, updated);
}
