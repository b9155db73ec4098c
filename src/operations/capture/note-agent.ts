// Keeps the local state that a rewind needs: which process runs a session, and whether a rewound one has been resumed.

import type { Adapter } from '../../adapters/agents/adapter.ts';
import type { HookEvent } from '../../adapters/agents/events.ts';
import { Screen, windowOf } from '../../adapters/terminals/screen.ts';
import { paneOf } from '../../adapters/terminals/tmux.ts';
import type { Host } from '../../base/host.ts';
import { commandLine, isShell, processInfo } from '../../base/processes.ts';
import type { Pane } from '../../store/live-agents.ts';
import { forgetAgentProcess, readAgentProcess, saveAgentProcess } from '../../store/live-agents.ts';
import { readResumeNote, saveResumeNote } from '../../store/resume-note.ts';
import type { Store } from '../../store/store.ts';
import { conversationOf } from '../../store/summary.ts';
import type { Context } from '../context.ts';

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

export function noteAgent(host: Host, store: Store, adapter: Adapter, event: HookEvent, caller: number): void {
  const found = findAgent(host, adapter, caller);
  const { agent, session, transcript } = event.anchor;
  if (found?.isShared && event.trigger === 'session-end') forgetAgentProcess(store, { ...found, session });
  // One process ends its old session after it has begun the new.
  if (!found || event.trigger === 'session-end') return;
  const known = readAgentProcess(store, { ...found, session });
  const jobs = event.jobs ?? known?.jobs ?? [];
  if (known?.session === session && known.transcript === transcript && jobs.join('\0') === known.jobs.join('\0'))
    return;
  const cwd = known?.cwd ?? (adapter.events.startFolder?.(host.env) || event.cwd || host.cwd);
  saveAgentProcess(store, {
    ...found,
    agent,
    session,
    transcript,
    cwd,
    jobs,
    // A shared process has the variables of whichever window started it.
    pane: found.isShared ? null : innermostPane(host, found.pid),
    seen: host.now(),
  });
}

export function noteResumption(store: Store, { trigger, anchor }: HookEvent): void {
  const note = trigger === 'session-start' || trigger === 'prompt' ? readResumeNote(store) : null;
  if (!note) return;
  if (anchor.session === note.session) {
    const prompt = trigger === 'prompt' ? null : note.prompt;
    if (note.waiting || prompt !== note.prompt)
      saveResumeNote(store, { ...note, waiting: false, oldSessionPrompted: false, prompt });
  } else if (note.waiting && trigger === 'prompt') {
    const oldSessionPrompted = conversationOf(store.summary(), anchor.session) === note.conversation;
    if (oldSessionPrompted) saveResumeNote(store, { ...note, oldSessionPrompted });
  }
}

export interface NotedEvent {
  readonly adapter: Adapter;
  readonly event: HookEvent;
}

/** Notes who sent an event, and returns it as it is to be recorded. Null when it is not to be. */
export function noteEvent(
  { host, store }: Context,
  adapter: Adapter,
  event: HookEvent,
  caller: number,
  onBroken: (error: unknown) => void,
): NotedEvent | null {
  if (event.trigger === 'permission') return null;
  try {
    noteAgent(host, store, adapter, event, caller);
    noteResumption(store, event);
  } catch (error) {
    onBroken(error);
  }
  return { adapter, event };
}
