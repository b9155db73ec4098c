// This project's conversations, each with what it went on to do in other projects.
//
// A rewind in a worktree makes a session that only the worktree's journal links to the conversation. The main project
// then takes the abandoned session for the current one, and the new one, if it hears of it, for another conversation.

import { join } from 'node:path';
import type { Host } from '../../base/host.ts';
import { allConversations, type Conversation } from '../../model/conversations.ts';
import type { ConversationId } from '../../store/ids.ts';
import type { Store } from '../../store/store.ts';
import { type LiveSession, liveSessions } from '../rewind/live-sessions.ts';
import { liveTurns, type Part, partsOf, sessionsOf } from './conversation-parts.ts';
import { latestPart } from './moved-agents.ts';

export type WholeConversation = Conversation & { readonly live: LiveSession | undefined };

export interface PartElsewhere extends Part {
  /** The same conversation, as this project knows it. */
  readonly knownHereAs: ConversationId;
}

/** The parts that other projects have of some conversations: by default, of this project's recent ones. */
export function partsElsewhere(host: Host, store: Store, only?: ConversationId): PartElsewhere[] {
  const conversations = only ? [only] : new Set(store.summary().sessions.map(({ conversation }) => conversation));
  return [...conversations].flatMap((conversation) =>
    partsOf(host, { store, conversation })
      .filter((part) => part.store !== store)
      .map((part) => ({ ...part, knownHereAs: conversation })),
  );
}

/** The conversation of a session that only another project has recorded. `text` is its id, or the start of that. */
export function conversationGoneOnIn(host: Host, store: Store, text: string): ConversationId | undefined {
  const matches = partsElsewhere(host, store).flatMap((part) =>
    sessionsOf(part)
      .filter((session) => text !== '' && session.startsWith(text))
      .map((session) => ({ session, conversation: part.knownHereAs })),
  );
  return new Set(matches.map(({ session }) => session)).size === 1 ? matches[0]?.conversation : undefined;
}

function conversationsIn(store: Store): WholeConversation[] {
  const live = liveSessions(store);
  return allConversations(store).map((each) => ({
    ...each,
    live: live.find(({ conversation }) => conversation === each.id),
  }));
}

/** `own` is one of this project's parts, and `read` gives any part as its own project tells it. */
function joined(
  store: Store,
  own: WholeConversation,
  parts: readonly Part[],
  read: (part: Part) => WholeConversation | undefined,
): WholeConversation {
  const pieces = parts
    .flatMap((part) => {
      const piece = read(part);
      return piece ? [{ ...piece, root: part.store.project }] : [];
    })
    .sort((a, b) => Date.parse(a.started) - Date.parse(b.started));
  const latest = latestPart(parts);
  const turns = new Map(pieces.flatMap((piece) => piece.turns).map((turn) => [turn.start.id, turn]));
  const pathsOf = ({ root, paths }: (typeof pieces)[number]) =>
    root === store.project ? paths : paths.map((path) => join(root, path));
  return {
    id: (pieces.find(({ root }) => root === store.project) ?? own).id,
    current: ((latest && read(latest)) ?? own).current,
    turns: liveTurns(parts)
      .flatMap(([first]) => turns.get(first.checkpoint.id) ?? [])
      .reverse(),
    firstPrompt: pieces.find(({ firstPrompt }) => firstPrompt !== undefined)?.firstPrompt,
    started: (pieces[0] ?? own).started,
    lastActive:
      pieces
        .map(({ lastActive }) => lastActive)
        .sort()
        .at(-1) ?? own.lastActive,
    paths: [...new Set(pieces.flatMap(pathsOf))],
    live: (pieces.find(({ live }) => live?.working) ?? pieces.find(({ live }) => live))?.live,
  };
}

/** The most recently active comes first. */
export function wholeConversations(host: Host, store: Store): WholeConversation[] {
  const here = conversationsIn(store);
  const byProject = new Map([[store.project, here]]);
  const read = (part: Part) => {
    const all = byProject.get(part.store.project) ?? conversationsIn(part.store);
    byProject.set(part.store.project, all);
    return all.find(({ id }) => id === part.conversation);
  };
  const listed = new Set<ConversationId>();
  const whole: WholeConversation[] = [];
  for (const own of here) {
    if (listed.has(own.id)) continue;
    const parts = partsOf(host, { store, conversation: own.id });
    for (const part of parts) if (part.store === store) listed.add(part.conversation);
    whole.push(parts.length === 1 ? own : joined(store, own, parts, read));
  }
  return whole.sort((a, b) => Date.parse(b.lastActive) - Date.parse(a.lastActive));
}
