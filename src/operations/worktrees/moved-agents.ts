// Agents that run a conversation of this project from somewhere else.
//
// A project learns of an agent's process from its hooks. One that was started in a worktree, by hand or by a rewind,
// sends them all there. To the main project the conversation then looks ended, and any other agent looks like the only one.

import fs from 'node:fs';
import { linkedWorktreesOf } from '../../adapters/workspace/linked-worktrees.ts';
import type { Host } from '../../base/host.ts';
import { checkpointsNewestFirst } from '../../model/checkpoints.ts';
import type { SessionRef } from '../../store/entries.ts';
import type { SessionId } from '../../store/ids.ts';
import { type AgentProcess, liveAgents, readAgentProcess, saveAgentProcess } from '../../store/live-agents.ts';
import { openStore } from '../../store/open-store.ts';
import type { Store } from '../../store/store.ts';
import { conversationOf, currentSession } from '../../store/summary.ts';
import { projectsOfSession, recordArrival } from '../capture/session-projects.ts';
import type { Context } from '../context.ts';
import { type Part, partsOf } from './conversation-parts.ts';

/**
 * A rewind restarts the agent only if its own project knows the process. So the process is noted in `origin`, under
 * the session by which that project knows the conversation.
 */
export function shareAgents(parts: readonly Part[], origin: Part): void {
  const runs = ({ store, conversation }: Part) =>
    liveAgents(store).filter(({ session }) => conversationOf(store.summary(), session) === conversation);
  if (parts.length === 1) return;
  const session = currentSession(origin.store.summary(), origin.conversation);
  if (!session || runs(origin).length > 0) return;
  for (const agent of parts.flatMap(runs)) saveAgentProcess(origin.store, { ...agent, ...session });
}

/**
 * Notes where a rewind has made a session, if the conversation has worked in other projects too. The agent may open the
 * session in one of those, and nothing else would lead from there to the rest of the conversation.
 */
export function shareNewSession({ host, store }: Context, { session }: SessionRef): void {
  const parts = partsOf(host, { store, conversation: conversationOf(store.summary(), session) });
  if (parts.length > 1 && !projectsOfSession(host, session).all.includes(store.project))
    recordArrival(host, session, { project: store.project, isCurrent: false });
}

function lastHeardOf({ store, conversation }: Part): string {
  for (const { conversation: its, trigger, completes, time } of checkpointsNewestFirst(store)) {
    // A save or an operation on files copies the session that its project knows, which may be out of date.
    const isCopy = trigger === 'manual' || trigger === 'safety' || (completes && !completes.abandons);
    if (its === conversation && !isCopy && trigger !== 'session-end') return time;
  }
  return '';
}

/** The part in which the conversation went on last. */
export function latestPart<Each extends Part>(parts: readonly Each[]): Each | undefined {
  if (parts.length < 2) return parts[0];
  const timed = parts.map((part) => ({ part, time: lastHeardOf(part) }));
  return timed.reduce((latest, next) => (next.time > latest.time ? next : latest)).part;
}

/**
 * For a session that this project has not heard of: the one in which it last knew the same conversation. `/clear` or a
 * rewind in another project links the two sessions only in that project's journal.
 */
export function earlierSessionHere({ host, store }: Context, session: SessionId): SessionId | undefined {
  const summary = store.summary();
  const conversation = conversationOf(summary, session);
  if (currentSession(summary, conversation)) return undefined;
  try {
    const known = partsOf(host, { store, conversation }).filter(
      (part) => part.store === store && currentSession(summary, part.conversation),
    );
    const latest = latestPart(known);
    return latest && currentSession(summary, latest.conversation)?.session;
  } catch {
    // A damaged store in another project must not stop the event from being recorded in this one.
    return undefined;
  }
}

/** The session in which a conversation goes on, with the store that knows it. A rewind in another project may have made it. */
export function sessionNow(host: Host, here: Part): (Part & { readonly session: SessionRef }) | undefined {
  const own = currentSession(here.store.summary(), here.conversation);
  const latest = latestPart(partsOf(host, here)) ?? here;
  const session = currentSession(latest.store.summary(), latest.conversation);
  if (session && session.session !== own?.session && latest.store !== here.store) return { ...latest, session };
  return own && { ...here, session: own };
}

/** The session that a process really has open. Its record has an older one if `shareAgents` made that. */
export function sessionOfAgent({ host, store }: Context, process: AgentProcess): { store: Store; session: SessionRef } {
  const now = sessionNow(host, { store, conversation: conversationOf(store.summary(), process.session) });
  const isOpenThere =
    now && now.store !== store && readAgentProcess(now.store, process)?.session === now.session.session;
  return isOpenThere ? now : { store, session: process };
}

/** The other projects that this one's agents, and those of its worktrees, are in now. None if any agent is in this one. */
export function whereAgentsAre(host: Host, root: string, store: Store | null): string[] {
  const stores = [store, ...linkedWorktreesOf(root).map(({ path }) => openStore(host, path))];
  const records = stores.flatMap((each) =>
    each ? liveAgents(each).map((agent) => ({ agent, at: each.project })) : [],
  );
  // Each project that a process has been in has a record of it, and only the latest has its present session.
  const latest = new Map(records.sort((a, b) => a.agent.seen - b.agent.seen).map((each) => [each.agent.pid, each]));
  const places = [...latest.values()].map(({ agent, at }) => projectsOfSession(host, agent.session).current ?? at);
  return places.includes(root) ? [] : [...new Set(places)].filter((place) => fs.existsSync(place));
}
