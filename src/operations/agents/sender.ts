// Finds out which process has sent an event, and keeps what a rewind needs to know of it.

import type { Adapter } from '../../adapters/agents/adapter.ts';
import type { HookEvent } from '../../adapters/agents/events.ts';
import { agentStartFolder, calledIn } from '../../adapters/agents/events.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import { wrapperOf } from '../../adapters/terminals/run/channel.ts';
import { Screen, windowOf } from '../../adapters/terminals/screen.ts';
import { paneOf } from '../../adapters/terminals/tmux.ts';
import { SECOND } from '../../base/durations.ts';
import type { Host } from '../../base/host.ts';
import { HAS_EXACT_COMMAND_LINES, processInfo } from '../../base/processes.ts';
import { type SessionRef, sessionRefOf } from '../../store/entries.ts';
import type { SessionId } from '../../store/ids.ts';
import type { AgentProcess, Job, Pane } from '../../store/live-agents.ts';
import { forgetAgentProcess, knownAgents, readAgentProcess, saveAgentProcess } from '../../store/live-agents.ts';
import type { Store } from '../../store/store.ts';
import { conversationOf, currentSession, sessionState } from '../../store/summary.ts';
import type { Context } from '../core/context.ts';
import { type CallingAgent, findCallingAgent } from './calling-agent.ts';

import { freshSessionAwaited, updateResumeNotes } from './resumption.ts';

/** A session that starts within this time after another has ended is taken to continue it. */
const LONGEST_HANDOVER = 5 * SECOND;

/** With one multiplexer inside the other, an agent has the variables of both. Only the inner pane is its terminal. */
function innermostPane(host: Host, agent: number): Pane | null {
  const window = windowOf(host.env);
  return window && new Screen(host, window.socket).locate(window.id, agent) ? window : paneOf(host.env);
}

type Command = Pick<AgentProcess, 'argv' | 'hasLostFlags'>;

/**
 * The command that a restart may run. `ps` joins the arguments with spaces, and splitting them wrongly could turn part
 * of a prompt into a flag. So where they are not certain, the flags are given up.
 */
function exactCommand(host: Host, { name, controller }: Adapter, { pid, argv }: CallingAgent): Command {
  if (controller.identify(argv)?.kind !== 'interactive') return { argv: HAS_EXACT_COMMAND_LINES ? argv : [] };
  const wrapper = wrapperOf(host, name, pid);
  if (wrapper) return { argv: wrapper.argv };
  if (controller.hidesItsFlags) return { argv: [], hasLostFlags: true };
  const exact = HAS_EXACT_COMMAND_LINES ? argv : controller.certainCommand(argv);
  return exact ? { argv: exact } : { argv: [], hasLostFlags: true };
}

/** What was found out about an event on this machine as it arrived. */
interface Reception {
  /** For a session's start: the session that the same process went on from. */
  readonly continues?: SessionId;
  /** When its hook reached us. */
  readonly arrived?: number;
  /** It is a prompt that had no hook at this moment, and was found in the transcript. */
  readonly isLate?: true;
  /** It is the first of its turn to be recorded, and the transcript has steps before it. */
  readonly isMidTurn?: true;
}

export type ReceivedEvent = HookEvent & Reception;

/** An event, and the agent that it is recorded for. */
export interface AgentEvent {
  readonly adapter: Adapter;
  readonly event: ReceivedEvent;
}

/** The agent's background jobs, each with the place in the conversation at which it was first heard of. */
function jobsAfter(store: Store, event: HookEvent, known: readonly Job[]): readonly Job[] {
  const begun = event.trigger === 'post-tool' && event.job ? [...known, event.job] : undefined;
  const jobs = event.trigger === 'stop' ? event.jobs : begun;
  if (!jobs) return known;
  const { turn, order = 0 } = sessionState(store.summary(), event.anchor.session) ?? {};
  const since = turn && { turn: turn.joins?.turn ?? turn.id, before: order + 1 };
  return jobs.map(
    (job) =>
      known.find(({ id, description }) => (id ? id === job.id : description === job.description)) ?? { ...job, since },
  );
}

function saveProcess(
  host: Host,
  store: Store,
  { adapter, event }: AgentEvent,
  found: CallingAgent,
  known: AgentProcess | null,
): void {
  const { agent, session, transcript } = event.anchor;
  if (found.isShared && event.trigger === 'session-end') forgetAgentProcess(store, { ...found, session });
  // A process may end its old session after it has started the new one. Saving it now would put the old one back.
  if (event.trigger === 'session-end') return;
  const background = jobsAfter(store, event, known?.background ?? []);
  const isSameSession = known?.session === session && known.transcript === transcript;
  if (isSameSession && !known.isPresumed && JSON.stringify(background) === JSON.stringify(known.background ?? []))
    return;
  const cwd = known?.cwd ?? agentStartFolder(host, adapter.events, event);
  // A shared process has the variables of whichever window started it, so they do not give this session's pane.
  const pane = found.isShared ? null : innermostPane(host, found.pid);
  const command = known ? { argv: known.argv, hasLostFlags: known.hasLostFlags } : exactCommand(host, adapter, found);
  const about = { ...found, ...command, agent, session, transcript };
  const conversation = conversationOf(store.summary(), session);
  const goesOn = known && !known.isPresumed && conversationOf(store.summary(), known.session) === conversation;
  const since = goesOn ? known.since : host.now();
  saveAgentProcess(store, { ...about, cwd, background, pane, seen: host.now(), since });
}

/** The agent from whose shell a process was started, if it was. */
function parentAgent(store: Store, child: CallingAgent): AgentProcess | undefined {
  const others = knownAgents(store).filter(({ pid }) => pid !== child.pid);
  if (others.length === 0) return undefined;
  for (let info = processInfo(child.pid); info; info = processInfo(info.parent)) {
    const { pid, started } = info;
    const parent = others.findLast((agent) => agent.pid === pid && agent.started === started);
    // A presumed agent has had no prompt, so it cannot have run another agent. It was only this one's launcher.
    if (parent?.isPresumed) forgetAgentProcess(store, parent);
    else if (parent) return parent;
  }
  return undefined;
}

/** The session in which a teammate's lead is now. */
function leadOf(store: Store, { adapter, event }: AgentEvent, found: CallingAgent | null): SessionRef | undefined {
  const summary = store.summary();
  const { anchor } = event;
  if (sessionState(summary, anchor.session)?.turn) return undefined;
  const start = adapter.controller.leadOf?.(anchor, found?.argv ?? []);
  if (!start || anchor.session.startsWith(start)) return undefined;
  const lead = [...summary.links, ...summary.sessions.map((state) => state.anchor)].find(({ session }) =>
    session.startsWith(start),
  );
  return lead && currentSession(summary, conversationOf(summary, lead.session));
}

/**
 * An agent that another has started works for that one. Its tool calls count as a subagent's, and its other events are
 * dropped.
 */
function asSubagentOf(store: Store, parent: SessionRef, event: HookEvent): AgentEvent | null {
  if (!calledIn(event)) return null;
  const { at, callId, hash, agent, session } = event.anchor;
  const promptId = sessionState(store.summary(), parent.session)?.turn?.promptId;
  const anchor = { ...sessionRefOf(parent), at, callId, hash, promptId, subagent: { id: session, type: agent } };
  return { adapter: adapterFor(parent.agent), event: { ...event, anchor } };
}

/** The session that a new one continues. If the process is not known, that is the session that has only just ended. */
function previousSession(
  { host, store }: Context,
  { anchor }: HookEvent,
  known: AgentProcess | null,
): SessionId | undefined {
  const summary = store.summary();
  if (sessionState(summary, anchor.session)) return undefined;
  if (known?.session === anchor.session) return undefined;
  if (known) return freshSessionAwaited(store, known.session) ?? known.session;
  const latest = summary.sessions.at(-1);
  const isJustNow = host.now() - Date.parse(summary.head?.time ?? '') < LONGEST_HANDOVER;
  return latest?.activity === 'ended' && latest.anchor.agent === anchor.agent && isJustNow
    ? latest.anchor.session
    : undefined;
}

/**
 * Saves the process that sent an event, and returns the event as it is to be recorded. Null when it is not to be
 * recorded at all.
 */
export function identifySender(project: Context, received: AgentEvent, caller: number): AgentEvent | null {
  const { host, store } = project;
  const { adapter, event: sent } = received;
  const { controller } = adapter;
  const found = findCallingAgent(host, adapter, sent, caller);
  const known = found && readAgentProcess(store, { ...found, session: sent.anchor.session });
  // The service that runs background sessions is the child of whichever agent first needed it. Its sessions are the
  // user's own, so they must not be taken for that agent's subagents.
  const isNewInBackground = found && !known && controller.backgroundStopCommand?.(sent.anchor, found.pid);
  const starter = found && !known && !isNewInBackground ? parentAgent(store, found) : undefined;
  const parent = starter ?? leadOf(store, received, found);
  if (parent) return asSubagentOf(store, parent, sent);
  // A session that was moved to the background may start before the old one has ended, so the agent is asked for that.
  const isMoved = isNewInBackground && !sessionState(store.summary(), sent.anchor.session);
  const movedFrom = isMoved ? controller.movedFrom?.(sent.anchor, found.pid) : undefined;
  const isContinuation = sent.trigger === 'session-start' && (sent.isContinuation || (sent.mayBeContinuation && known));
  const continued = isContinuation ? { ...sent, continues: movedFrom ?? previousSession(project, sent, known) } : sent;
  // An agent that opens another session as it runs may still report the folder that it is leaving.
  const isMoving =
    sent.trigger === 'session-start' && known !== null && controller.switcher?.folderAfterMove !== undefined;
  const event = isMoving ? { ...continued, cwd: '' } : continued;
  if (found) saveProcess(host, store, { adapter, event }, found, known);
  updateResumeNotes(store, event);
  return { adapter, event };
}
