// Conversations: chains of an agent's sessions, linked by rewinds.

import { Refusal } from '../base/errors.ts';
import type { Anchor, Checkpoint, SessionRef } from '../store/entries.ts';
import { isLocal, sessionRefOf } from '../store/entries.ts';
import { type CheckpointId, type ConversationId, markOf } from '../store/ids.ts';
import type { SessionState } from '../store/session-state.ts';
import type { Store } from '../store/store.ts';
import { conversationOf, currentSession } from '../store/summary.ts';
import { isPrompt } from './boundaries.ts';
import { checkpointsNewestFirst, checkpointsSince } from './checkpoints.ts';
import { withLineage } from './lineage.ts';
import { spansByPath } from './spans.ts';
import { JournalWindow } from './window.ts';
import type { Turn } from './work.ts';

/** The conversation that has this mark, or that has a session whose id is, or starts with, `text`. */
export function findConversation(store: Store, text: string): ConversationId {
  const summary = store.summary();
  const found = new Set<ConversationId>();
  for (const { anchor } of checkpointsNewestFirst(store)) {
    if (!anchor) continue;
    const conversation = conversationOf(summary, anchor.session);
    if (anchor.session === text) return conversation;
    if (markOf(conversation) === text || (text !== '' && anchor.session.startsWith(text))) found.add(conversation);
  }
  const [only] = found;
  if (only !== undefined && found.size === 1) return only;
  if (only === undefined)
    throw new Refusal('not-found', `No session "${text}" has been recorded here.`, '`rewind-tui sessions` lists them.');
  throw new Refusal(
    'ambiguous',
    `"${text}" fits several sessions: ${[...found].slice(0, 8).join(', ')}.`,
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

/** Where a conversation last was. The summary knows that only of the latest sessions. */
export function latestAnchor(store: Store, conversation: ConversationId): Anchor | undefined {
  for (const checkpoint of checkpointsNewestFirst(store)) {
    if (checkpoint.conversation === conversation && checkpoint.anchor) return checkpoint.anchor;
  }
  return undefined;
}

export interface Conversation {
  readonly id: ConversationId;
  /** The session in which it goes on. */
  readonly current: SessionRef;
  /** Oldest first, without those that have been rewound. */
  readonly turns: readonly Turn[];
  /** The first prompt that it ever had, even if that has been rewound since. */
  readonly firstPrompt: string | undefined;
  readonly started: string;
  readonly lastActive: string;
  /** The paths that those turns have changed. */
  readonly paths: readonly string[];
}

/** The conversations that were recorded in this project on this machine, the most recently active first. */
export function allConversations(store: Store): Conversation[] {
  const window = new JournalWindow(store).readAll();
  const turns = window.read().work.filter((work) => work.kind === 'turn');
  const extents = new Map<ConversationId, { first: Checkpoint; last: Checkpoint; anchor: Anchor }>();
  for (const checkpoint of window.checkpoints) {
    const { conversation, anchor } = checkpoint;
    if (!isLocal(checkpoint) || !conversation || !anchor) continue;
    const first = extents.get(conversation)?.first ?? checkpoint;
    // Adding it again keeps the map in the order of activity.
    extents.delete(conversation);
    extents.set(conversation, { first, last: checkpoint, anchor });
  }
  return [...extents].reverse().map(([id, { first, last, anchor }]) => {
    const all = turns.filter(({ start }) => start.conversation === id);
    const live = all.filter(({ rewound }) => !rewound);
    return {
      id,
      current: currentSession(store.summary(), id) ?? sessionRefOf(anchor),
      turns: live,
      firstPrompt: all.find(({ prompt }) => prompt !== undefined)?.prompt,
      started: first.time,
      lastActive: last.time,
      paths: [
        ...spansByPath(
          store,
          live.flatMap(({ spans }) => spans),
        ).keys(),
      ],
    };
  });
}

/** Whether a session is at work, going by its hooks. A subagent's step can outlast the turn that started it. */
export const isMidTurn = ({ activity, steps }: SessionState): boolean => activity === 'working' || steps.length > 0;
