// Keeps the notes on how to resume true, as the user opens sessions and sends prompts.

import type { HookEvent } from '../../adapters/agents/events.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import { sessionRefOf } from '../../store/entries.ts';
import type { SessionId } from '../../store/ids.ts';
import { liveAgents } from '../../store/live-agents.ts';
import type { ResumeNote } from '../../store/resume-note.ts';
import { readResumeNotes, writeResumeNotes } from '../../store/resume-note.ts';
import type { Store } from '../../store/store.ts';
import { conversationOf } from '../../store/summary.ts';

function isStillOpen(store: Store, { conversation }: ResumeNote): boolean {
  return liveAgents(store).some(({ session }) => conversationOf(store.summary(), session) === conversation);
}

type Event = HookEvent & { readonly continues?: SessionId };

/**
 * The empty session that a rewind to the very start has led to, from one that is still open. Clearing the open one
 * comes to the same, so it counts as following that rewind.
 */
export function freshSessionAwaited(store: Store, open: SessionId): SessionId | undefined {
  const note = readResumeNotes(store).findLast(({ waiting, leftBehind }) => waiting && leftBehind?.includes(open));
  return note && adapterFor(note.agent).conversations.stateOf(note) !== 'resumable' ? note.session : undefined;
}

function afterEvent(store: Store, note: ResumeNote, { trigger, anchor, prompt, continues }: Event): ResumeNote {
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

export function noteResumption(store: Store, event: Event): void {
  if (event.trigger !== 'session-start' && event.trigger !== 'prompt') return;
  const notes = readResumeNotes(store);
  const updated = notes.map((note) => afterEvent(store, note, event));
  if (JSON.stringify(updated) !== JSON.stringify(notes)) writeResumeNotes(store, updated);
}
