// Conversations: chains of an agent's sessions, linked by rewinds.

import { Refusal } from '../base/errors.ts';
import { take } from '../base/sequences.ts';
import { count } from '../base/text.ts';
import type { Checkpoint } from '../store/entries.ts';
import type { CheckpointId, ConversationId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';
import type { SessionState } from '../store/summary.ts';
import { conversationOf } from '../store/summary.ts';
import { isPrompt } from './boundaries.ts';
import { checkpointsNewestFirst, checkpointsSince } from './checkpoints.ts';
import { withLineage } from './lineage.ts';

/** The conversation of the session whose id is, or starts with, `text`. */
export function findConversation(store: Store, text: string): ConversationId {
  const summary = store.summary();
  const found = new Set<ConversationId>();
  for (const { anchor } of checkpointsNewestFirst(store)) {
    if (anchor?.session === text) return conversationOf(summary, anchor.session);
    if (text !== '' && anchor?.session.startsWith(text)) found.add(conversationOf(summary, anchor.session));
  }
  const [only] = found;
  if (only !== undefined && found.size === 1) return only;
  if (only === undefined)
    throw new Refusal(
      'not-found',
      `No session "${text}" has been recorded here.`,
      '`rewind-tui status` lists the live ones.',
    );
  throw new Refusal(
    'ambiguous',
    `"${text}" starts several sessions: ${[...found].slice(0, 8).join(', ')}.`,
    'Give more of the id.',
  );
}

/** The conversation that last had a prompt or an operation. */
export function latestConversation(store: Store): ConversationId | undefined {
  for (const checkpoint of checkpointsNewestFirst(store)) {
    if (checkpoint.conversation && (isPrompt(checkpoint) || checkpoint.completes)) return checkpoint.conversation;
  }
  return undefined;
}

/** The prompts of all conversations after a checkpoint, newest first. */
export const promptsSince = (store: Store, since: CheckpointId | null): Checkpoint[] =>
  checkpointsSince(store, since).filter(isPrompt);

/** A conversation's prompts that are still part of it, newest first. */
export function* livePrompts(store: Store, conversation: ConversationId): Generator<Checkpoint> {
  for (const { checkpoint, rewound } of withLineage(checkpointsNewestFirst(store))) {
    if (!rewound && checkpoint.conversation === conversation && isPrompt(checkpoint)) yield checkpoint;
  }
}

export function nthLastPrompt(store: Store, conversation: ConversationId | undefined, nth: number): Checkpoint {
  if (conversation === undefined)
    throw new Refusal('not-found', 'No prompt has been recorded here.', 'Run `rewind-tui status` to check the hooks.');
  const prompts = [...take(livePrompts(store, conversation), nth)];
  const found = prompts[nth - 1];
  if (found) return found;
  throw new Refusal(
    'not-found',
    `The conversation has ${prompts.length === 0 ? 'no prompt' : `only ${count(prompts.length, 'prompt')}`} to go back over.`,
    'Run `rewind-tui log` to see other checkpoints.',
  );
}

/** As far as its hooks have told. A subagent's step can outlast the turn that started it. */
export const isMidTurn = ({ activity, steps }: SessionState): boolean => activity === 'working' || steps.length > 0;
