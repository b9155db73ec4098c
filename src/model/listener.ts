// The model that a note is for, and how much of one place's journal it has not been told of.

import fs from 'node:fs';
import { take } from '../base/sequences.ts';
import { isLocal } from '../store/checkpoint-facts.ts';
import type { Checkpoint, LocalCheckpoint } from '../store/entries.ts';
import type { CheckpointId, ConversationId, SessionId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';
import { conversationOf } from '../store/summary.ts';
import { otherPlacesOf } from '../store/visits.ts';
import type { Placed } from './lineage.ts';
import { Timeline } from './timeline.ts';

export interface Listener {
  /** The session that has just sent a prompt. */
  readonly session: SessionId;
  readonly conversation: ConversationId;
  /** The prompt was recorded in another place. */
  readonly isElsewhere: boolean;
  /** Given if the conversation has worked in several places: the checkpoints that earlier prompts elsewhere heard up to. */
  readonly heard?: ReadonlySet<CheckpointId>;
}

const FURTHEST_BACK = 5000;

/** One that was recorded late, or that only brought its turn here, had no hook that could carry a note. */
function carriedNotes(checkpoint: Checkpoint): checkpoint is LocalCheckpoint & { readonly trigger: 'prompt' } {
  return isLocal(checkpoint) && checkpoint.trigger === 'prompt' && !checkpoint.late && !checkpoint.joins;
}

export const isFirstVisit = (checkpoint: Checkpoint): boolean =>
  isLocal(checkpoint) && checkpoint.trigger === 'prompt' && checkpoint.isFirstVisit === true;

/** A hook reads these, so it gives up on a conversation that has been silent for very long. */
export function recentCheckpoints(store: Store): Generator<Placed<LocalCheckpoint>> {
  return take(Timeline.of(store).history(), FURTHEST_BACK);
}

/** What the conversation's last prompt in a place had heard of the others, after passing over `skipped` newer ones. */
function heardIn(store: Store, conversation: ConversationId, skipped: number): readonly CheckpointId[] {
  let left = skipped;
  for (const { checkpoint, rewound } of recentCheckpoints(store)) {
    if (checkpoint.conversation !== conversation) continue;
    if (!rewound && carriedNotes(checkpoint) && left-- === 0) return checkpoint.heard ?? [];
    if (isFirstVisit(checkpoint)) break;
  }
  return [];
}

/** For the prompt that a session has just sent here: each place that it has to tell of, this one first. */
export function listenersOf(
  store: Store,
  session: SessionId,
): { readonly store: Store; readonly listener: Listener }[] {
  const conversation = conversationOf(store.summary(), session);
  const places = [store, ...otherPlacesOf(store, session).filter(({ project }) => fs.existsSync(project))];
  if (places.length === 1) return [{ store, listener: { session, conversation, isElsewhere: false } }];
  if (places.every((place) => place.summary().undo.length + place.summary().redo.length === 0)) return [];
  const heard = new Set(places.flatMap((place) => heardIn(place, conversation, place === store ? 1 : 0)));
  return places.map((place) => ({
    store: place,
    listener: { session, conversation, heard, isElsewhere: place !== store },
  }));
}

/** Reading backwards: the first checkpoint that is the listener's own. It should be the prompt that was just sent. */
export const isFromListener = ({ anchor }: Checkpoint, { session }: Listener): boolean =>
  anchor?.session === session && !anchor.subagent;

/** Reading backwards: an earlier prompt has carried all from here on, or the conversation was not here before. */
export function wasTold(checkpoint: Checkpoint, rewound: boolean, { conversation, heard }: Listener): boolean {
  if (heard?.has(checkpoint.id)) return true;
  if (checkpoint.conversation !== conversation) return false;
  return isFirstVisit(checkpoint) || (!rewound && carriedNotes(checkpoint));
}
