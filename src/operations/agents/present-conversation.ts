// The conversation that is meant when none is named.

import { ADAPTERS } from '../../adapters/agents/registry.ts';
import { paneOf, Tmux } from '../../adapters/terminals/tmux.ts';
import { Refusal } from '../../base/errors.ts';
import type { Host } from '../../base/host.ts';
import { ancestorProcesses, isRunning } from '../../base/processes.ts';
import { latestConversation, livePrompts } from '../../model/conversations.ts';
import { type KnownWorktree, knownWorktrees } from '../../model/worktrees.ts';
import type { ConversationId } from '../../store/ids.ts';
import { shortNameOf } from '../../store/ids.ts';
import { knownAgents } from '../../store/live-agents.ts';
import type { SessionState } from '../../store/session-state.ts';
import type { Store } from '../../store/store.ts';
import { homeOf } from '../../store/visits.ts';
import type { Context } from '../core/context.ts';
import type { LiveSession } from './live-sessions.ts';
import { liveSessions } from './live-sessions.ts';

export type MeantConversation =
  | { readonly kind: 'one'; readonly conversation: ConversationId }
  /** Nothing tells them apart. `latest` is the one that was last heard from. */
  | { readonly kind: 'several'; readonly live: readonly LiveSession[]; readonly latest: ConversationId | undefined }
  | { readonly kind: 'none' };

/** The conversation of the agent that has started this very process. */
function callingConversation(host: Host, store: Store, live: readonly LiveSession[]): ConversationId | undefined {
  for (const { pid } of live.length > 0 ? ancestorProcesses() : []) {
    const found = live.find((session) => session.process.pid === pid);
    if (found) return found.conversation;
  }
  const named = ADAPTERS.map(({ controller }) => controller.callingSession?.(host.env));
  return store.summary().sessions.find(({ anchor }) => named.includes(anchor.session))?.conversation;
}

function inThisWindow<Session extends LiveSession>(host: Host, live: readonly Session[]): Session[] {
  const here = paneOf(host.env);
  const panes = here ? new Tmux(host, here.socket).panes() : [];
  const windowOf = (id: string | undefined) => panes.find((pane) => pane.id === id)?.window;
  const window = windowOf(here?.id);
  return live.filter(
    ({ process: { pane } }) => window && pane?.socket === here?.socket && windowOf(pane?.id) === window,
  );
}

function onlyConversation(sessions: readonly LiveSession[]): ConversationId | undefined {
  const [first, ...others] = new Set(sessions.map(({ conversation }) => conversation));
  return others.length === 0 ? first : undefined;
}

/** The worktree of an agent in this tmux window that has never worked here, unless one that has is in the window too. */
export function worktreeOfAgentBeside(host: Host, store: Store): KnownWorktree | undefined {
  if (!paneOf(host.env)) return undefined;
  const live = liveSessions(store);
  const elsewhere = knownWorktrees(store).flatMap((worktree) => {
    const there = store.at(worktree.path);
    return there ? liveSessions(there).map((session) => ({ ...session, worktree })) : [];
  });
  if (elsewhere.length === 0 || callingConversation(host, store, live) || inThisWindow(host, live).length > 0)
    return undefined;
  const beside = inThisWindow(host, elsewhere);
  return onlyConversation(beside) === undefined ? undefined : beside[0]?.worktree;
}

/** The conversation that the user is with: the calling one, else the one in this tmux window. */
export function conversationAskedFrom(host: Host, store: Store): ConversationId | undefined {
  const live = liveSessions(store);
  return (
    callingConversation(host, store, live) ?? (live.length > 0 ? onlyConversation(inThisWindow(host, live)) : undefined)
  );
}

/** An agent that has only reached into this project from another is a visitor. */
const withoutVisitors = (store: Store, live: readonly LiveSession[]): LiveSession[] =>
  live.filter(({ conversation }) => homeOf(store, conversation).project === store.project);

/**
 * The only live one; else the calling one; else the one in this tmux window; else the only one that is no visitor. With
 * none live, it is the latest.
 */
export function meantConversation(host: Host, store: Store): MeantConversation {
  const live = liveSessions(store);
  const conversation =
    onlyConversation(live) ??
    callingConversation(host, store, live) ??
    (live.length > 0 ? onlyConversation(inThisWindow(host, live)) : latestConversation(store)) ??
    onlyConversation(withoutVisitors(store, live));
  if (conversation !== undefined) return { kind: 'one', conversation };
  if (live.length === 0) return { kind: 'none' };
  const isLive = (state: SessionState) => live.some((session) => session.conversation === state.conversation);
  return { kind: 'several', live, latest: store.summary().sessions.findLast(isLive)?.conversation };
}

/** The conversation that an operation is for. It refuses if several are live and nothing tells which one is meant. */
export function presentConversation(host: Host, store: Store): ConversationId | undefined {
  const meant = meantConversation(host, store);
  if (meant.kind === 'one') return meant.conversation;
  if (meant.kind === 'none') return undefined;
  const listed = meant.live.map(({ process, conversation }) => {
    const [last] = livePrompts(store, conversation);
    return `\n  ${shortNameOf(conversation)}  ${process.session}  ${process.agent}  ${last?.description ?? 'no prompt'}`;
  });
  throw new Refusal(
    'ambiguous',
    `Several sessions are live:${listed.join('')}`,
    paneOf(host.env)
      ? 'Run this in the tmux window of the one that you mean, or add --session ID.'
      : 'Add --session ID. Or type the command into the agent that you mean, after a `!`.',
  );
}

export const conversationFor = ({ host, store, named }: Context): ConversationId | undefined =>
  named ?? presentConversation(host, store);

/**
 * The latest session of the conversation that is meant. Among several it takes the latest, so use it only for saving
 * and reading, where a wrong guess does no harm.
 */
export function latestSession(host: Host, store: Store): SessionState | undefined {
  const { sessions } = store.summary();
  const meant = meantConversation(host, store);
  // Before the first prompt, a session that has started is all that there is.
  if (meant.kind === 'none') return sessions.at(-1);
  const conversation = meant.kind === 'one' ? meant.conversation : meant.latest;
  return sessions.findLast((candidate) => candidate.conversation === conversation);
}

/** The same, unless it has ended. */
export function presentSession(host: Host, store: Store): SessionState | undefined {
  const state = latestSession(host, store);
  const processes = knownAgents(store).filter(({ session }) => session === state?.anchor.session);
  const isOpen = processes.length > 0 ? processes.some(isRunning) : state?.activity !== 'ended';
  return isOpen ? state : undefined;
}
