// Finds out which process has sent an event, and keeps what a rewind needs to know of it.

import type { Adapter } from '../../adapters/agents/adapter.ts';
import type { HookEvent } from '../../adapters/agents/events.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import { wrapperOf } from '../../adapters/terminals/run/channel.ts';
import { Screen, windowOf } from '../../adapters/terminals/screen.ts';
import { paneOf } from '../../adapters/terminals/tmux.ts';
import { SECOND } from '../../base/durations.ts';
import type { Host } from '../../base/host.ts';
import { commandLine, HAS_EXACT_COMMAND_LINES, isShell, processInfo } from '../../base/processes.ts';
import { sessionRefOf } from '../../store/entries.ts';
import type { SessionId } from '../../store/ids.ts';
import type { AgentProcess, Pane } from '../../store/live-agents.ts';
import { forgetAgentProcess, knownAgents, readAgentProcess, saveAgentProcess } from '../../store/live-agents.ts';
import type { Store } from '../../store/store.ts';
import { sessionState } from '../../store/summary.ts';
import type { Context } from '../context.ts';
import { RememberedAgents } from './remembered-agents.ts';

import { freshSessionAwaited, noteResumption } from './resumption.ts';

const LONGEST_HANDOVER = 5 * SECOND;

/** The process that ran the hook, through at most one shell, if it is the agent. */
function findAgent(host: Host, { controller }: Adapter, caller: number) {
  const parent = processInfo(caller);
  const info = parent && isShell(commandLine(caller)) ? processInfo(parent.parent) : parent;
  if (!info) return null;
  const argv = commandLine(info.pid);
  const role = controller.identify(argv);
  if (!role && controller.callingProcess?.(host.env) !== info.pid) return null;
  return { pid: info.pid, started: info.started, argv, isShared: role?.kind === 'shared' || undefined };
}

/** With one multiplexer inside the other, an agent has the variables of both. */
function innermostPane(host: Host, agent: number): Pane | null {
  const window = windowOf(host.env);
  return window && new Screen(host, window.socket).locate(window.id, agent) ? window : paneOf(host.env);
}

type FoundAgent = NonNullable<ReturnType<typeof findAgent>>;

const agents = new RememberedAgents<FoundAgent>();

type Command = Pick<AgentProcess, 'argv' | 'hasLostFlags'>;

/** What a restart may run. Words that `ps` has joined are never split again by guesswork: a prompt could become a flag. */
function exactCommand(host: Host, { name, controller }: Adapter, { pid, argv }: FoundAgent): Command {
  if (controller.identify(argv)?.kind !== 'interactive') return { argv: HAS_EXACT_COMMAND_LINES ? argv : [] };
  const wrapper = wrapperOf(host, name, pid);
  if (wrapper) return { argv: wrapper.argv };
  if (controller.hidesItsFlags) return { argv: [], hasLostFlags: true };
  const exact = HAS_EXACT_COMMAND_LINES ? argv : controller.certainCommand(argv);
  return exact ? { argv: exact } : { argv: [], hasLostFlags: true };
}

/** An event, with what only this machine's processes can say of it. */
export interface NotedHookEvent extends HookEvent {
  /** For a session's start: the session that the same process went on from. */
  readonly continues?: SessionId;
  /** When its hook reached us. */
  readonly arrived?: number;
}

export interface NotedEvent {
  readonly adapter: Adapter;
  readonly event: NotedHookEvent;
}

function noteProcess(
  host: Host,
  store: Store,
  { adapter, event }: NotedEvent,
  found: FoundAgent,
  known: AgentProcess | null,
): void {
  const { agent, session, transcript } = event.anchor;
  if (found.isShared && event.trigger === 'session-end') forgetAgentProcess(store, { ...found, session });
  // One process ends its old session after it has begun the new.
  if (event.trigger === 'session-end') return;
  const jobs = event.jobs ?? known?.jobs ?? [];
  const isSameSession = known?.session === session && known.transcript === transcript;
  if (isSameSession && !known.isPresumed && jobs.join('\0') === known.jobs.join('\0')) return;
  const cwd = known?.cwd ?? (adapter.events.startFolder?.(host.env) || event.cwd || host.cwd);
  // A shared process has the variables of whichever window started it.
  const pane = found.isShared ? null : innermostPane(host, found.pid);
  const command = known ? { argv: known.argv, hasLostFlags: known.hasLostFlags } : exactCommand(host, adapter, found);
  const hasSubagents = event.jobs ? event.hasSubagents : known?.hasSubagents;
  const about = { ...found, ...command, agent, session, transcript };
  saveAgentProcess(store, { ...about, cwd, jobs, hasSubagents, pane, seen: host.now() });
}

/** The agent from whose shell a process was started, if it was. */
function parentAgent(store: Store, child: FoundAgent): AgentProcess | undefined {
  const others = knownAgents(store).filter(({ pid }) => pid !== child.pid);
  if (others.length === 0) return undefined;
  for (let info = processInfo(child.pid); info; info = processInfo(info.parent)) {
    const { pid, started } = info;
    const parent = others.findLast((agent) => agent.pid === pid && agent.started === started);
    // One that has had no prompt has started no other agent, so it is only this one's launcher.
    if (parent?.isPresumed) forgetAgentProcess(store, parent);
    else if (parent) return parent;
  }
  return undefined;
}

/** An agent that another has started works for that one. Its calls count as a subagent's, and its prompts as nobody's. */
function asSubagentOf(store: Store, parent: AgentProcess, event: HookEvent): NotedEvent | null {
  if (!event.tool) return null;
  const { at, callId, hash, agent, session } = event.anchor;
  const promptId = sessionState(store.summary(), parent.session)?.turn?.promptId;
  const anchor = { ...sessionRefOf(parent), at, callId, hash, promptId, subagent: { id: session, type: agent } };
  return { adapter: adapterFor(parent.agent), event: { ...event, anchor } };
}

/** Where its process is not known, it is the session that has ended just this moment. */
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

function note(project: Context, adapter: Adapter, sent: NotedHookEvent, caller: number): NotedEvent | null {
  const { host, store } = project;
  const found = agents.of(sent, () => findAgent(host, adapter, caller));
  const known = found && readAgentProcess(store, { ...found, session: sent.anchor.session });
  const { controller } = adapter;
  // The service that runs background sessions is the child of whichever agent first needed it, and works for none.
  const isNewInBackground = found && !known && controller.backgroundStopCommand?.(sent.anchor, found.pid);
  const parent = found && !known && !isNewInBackground ? parentAgent(store, found) : undefined;
  if (parent) return asSubagentOf(store, parent, sent);
  // It may start before the session that it was moved from has ended.
  const isMoved = isNewInBackground && !sessionState(store.summary(), sent.anchor.session);
  const movedFrom = isMoved ? controller.movedFrom?.(sent.anchor, found.pid) : undefined;
  const isContinuation = sent.isContinuation || (sent.mayBeContinuation && known);
  const event = isContinuation ? { ...sent, continues: movedFrom ?? previousSession(project, sent, known) } : sent;
  if (found) noteProcess(host, store, { adapter, event }, found, known);
  noteResumption(store, event);
  return { adapter, event };
}

/** Notes who sent an event, and returns it as it is to be recorded. Null when it is not to be. */
export function noteEvent(
  project: Context,
  adapter: Adapter,
  sent: HookEvent,
  caller: number,
  onBroken: (error: unknown) => void,
): NotedEvent | null {
  const event = { ...sent, arrived: project.host.now() };
  try {
    return note(project, adapter, event, caller);
  } catch (error) {
    onBroken(error);
    return { adapter, event };
  }
}
