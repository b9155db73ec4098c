// Conversations: chains of an agent's sessions, linked by rewinds.

import { join } from 'node:path';
import { Refusal } from '../base/errors.ts';
import { shellWord } from '../base/text.ts';
import { completionOf, isLocal } from '../store/checkpoint-facts.ts';
import type { Anchor, Checkpoint, SessionRef } from '../store/entries.ts';
import { sessionRefOf } from '../store/entries.ts';
import { type CheckpointId, type ConversationId, firstSessionOf, type SessionId, shortNameOf } from '../store/ids.ts';
import type { SessionState } from '../store/session-state.ts';
import type { Store } from '../store/store.ts';
import { conversationOf, currentSession } from '../store/summary.ts';
import { otherPlacesOf } from '../store/visits.ts';
import { isPrompt } from './boundaries.ts';
import { Lineage } from './lineage.ts';
import { spansByPath } from './spans.ts';
import { Timeline } from './timeline.ts';
import { JournalWindow } from './window.ts';
import type { Turn } from './work.ts';

/** Those of this place, and those that its conversations have gone on to elsewhere. */
function* knownSessions(store: Store): Generator<SessionId> {
  const conversations = new Set<ConversationId | undefined>();
  for (const { anchor, conversation } of Timeline.of(store).newestFirst()) {
    if (anchor) conversations.add(conversation);
    if (anchor) yield anchor.session;
  }
  for (const conversation of conversations) if (conversation) yield firstSessionOf(conversation);
  for (const { session, conversation } of store.summary().links) if (conversations.has(conversation)) yield session;
}

function conversationsNamed(store: Store, text: string): Set<ConversationId> {
  const summary = store.summary();
  const found = new Set<ConversationId>();
  for (const session of knownSessions(store)) {
    const conversation = conversationOf(summary, session);
    if (session === text) return new Set([conversation]);
    const isNamed = text.length >= 2 && shortNameOf(conversation).endsWith(text);
    if (isNamed || (text !== '' && session.startsWith(text))) found.add(conversation);
  }
  return found;
}

/** The conversation whose short name is or ends in `text`, or that has a session whose id is, or starts with, `text`. */
export function findConversation(store: Store, text: string): ConversationId {
  const found = conversationsNamed(store, text);
  const [only] = found;
  if (only !== undefined && found.size === 1) return only;
  if (only === undefined) {
    const sibling = store.everyPlace().find((place) => conversationsNamed(place, text).size > 0);
    const hint = sibling
      ? `It has worked in another worktree. Add -C ${shellWord(sibling.project)}.`
      : '`rewind-tui sessions` lists them.';
    throw new Refusal('not-found', `No session "${text}" has been recorded here.`, hint);
  }
  throw new Refusal(
    'ambiguous',
    `"${text}" fits several sessions: ${[...found].slice(0, 8).join(', ')}.`,
    'Give more of the id.',
  );
}

/** The conversation that last had a prompt or an operation. */
export function latestConversation(store: Store): ConversationId | undefined {
  for (const checkpoint of Timeline.of(store).newestFirst()) {
    if (checkpoint.conversation && (isPrompt(checkpoint) || completionOf(checkpoint))) return checkpoint.conversation;
  }
  return undefined;
}

/** The prompts of all conversations after a checkpoint, newest first. */
export const promptsSince = (store: Store, since: CheckpointId | null): Checkpoint[] =>
  Timeline.of(store).since(since).filter(isPrompt);

/** A conversation's prompts that are still part of it, newest first. */
export function* livePrompts(store: Store, conversation: ConversationId): Generator<Checkpoint> {
  for (const { checkpoint, rewound } of Timeline.of(store).history()) {
    if (!rewound && checkpoint.conversation === conversation && isPrompt(checkpoint)) yield checkpoint;
  }
}

/** Where a conversation last was. The summary knows that only of the latest sessions. */
export function latestAnchor(store: Store, conversation: ConversationId): Anchor | undefined {
  for (const checkpoint of Timeline.of(store).newestFirst()) {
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
  /** The paths that those turns have changed. Those in another place are given in full. */
  readonly paths: readonly string[];
}

/** As far as one place has seen them, the most recently active first. */
function conversationsIn(store: Store): Conversation[] {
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

type ConversationInPlace = Conversation & { readonly project: string };

function wholeOf(store: Store, own: Conversation, parts: readonly ConversationInPlace[]): Conversation {
  const lineage = Lineage.of(store);
  const turns = new Map(parts.flatMap((part) => part.turns).map((turn) => [turn.start.id, turn]));
  const byStart = parts.toSorted((a, b) => a.started.localeCompare(b.started));
  const pathsOf = ({ project, paths }: ConversationInPlace) =>
    project === store.project ? paths : paths.map((path) => join(project, path));
  return {
    ...own,
    turns: [...lineage.turnsUpTo(lineage.tipOf(own.id))].flatMap(({ id }) => turns.get(id) ?? []).reverse(),
    firstPrompt: byStart.find(({ firstPrompt }) => firstPrompt !== undefined)?.firstPrompt,
    started: byStart[0]?.started ?? own.started,
    lastActive:
      parts
        .map(({ lastActive }) => lastActive)
        .sort()
        .at(-1) ?? own.lastActive,
    paths: parts.flatMap(pathsOf),
  };
}

/** The conversations that have worked in a place, with what they did elsewhere too. The most recently active first. */
export function allConversations(store: Store): Conversation[] {
  const byProject = new Map<string, Conversation[]>();
  const read = (place: Store): Conversation[] => {
    const all = byProject.get(place.project) ?? conversationsIn(place);
    byProject.set(place.project, all);
    return all;
  };
  const whole = read(store).map((own) => {
    const partIn = (place: Store): ConversationInPlace[] =>
      read(place).flatMap((part) => (part.id === own.id ? { ...part, project: place.project } : []));
    const others = otherPlacesOf(store, own.id).flatMap(partIn);
    return others.length > 0 ? wholeOf(store, own, [{ ...own, project: store.project }, ...others]) : own;
  });
  return whole.sort((a, b) => b.lastActive.localeCompare(a.lastActive));
}

/** Whether a session is at work, going by its hooks. A subagent's step can outlast the turn that started it. */
export const isMidTurn = ({ activity, steps }: SessionState): boolean => activity === 'working' || steps.length > 0;
