// Finds the agent's process from the process that ran a hook.
//
// Where each question about a process means starting `ps`, as on macOS, that takes four of them. So there the recorder
// finds the agent once for a session, and after that only checks that it is still running.

import type { Adapter } from '../../adapters/agents/adapter.ts';
import type { HookEvent } from '../../adapters/agents/events.ts';
import type { Host } from '../../base/host.ts';
import { platform } from '../../base/platform/index.ts';
import { hasEnded } from '../../base/platform/ps.ts';
import { commandLine, isShell, processInfo } from '../../base/processes.ts';
import type { AgentProcess } from '../../store/live-agents.ts';

export type CallingAgent = Pick<AgentProcess, 'pid' | 'started' | 'argv' | 'isShared'>;

const SESSIONS_CACHED = 100;

const bySession = new Map<string, CallingAgent>();

/** The caller, or its parent if the caller is a shell. Null when that process is not this agent. */
function lookUp(host: Host, { controller }: Adapter, caller: number): CallingAgent | null {
  const parent = processInfo(caller);
  const info = parent && isShell(commandLine(caller)) ? processInfo(parent.parent) : parent;
  if (!info) return null;
  const argv = commandLine(info.pid);
  const role = controller.identify(argv);
  if (!role && controller.callingProcess?.(host.env) !== info.pid) return null;
  return { pid: info.pid, started: info.started, argv, isShared: role?.kind === 'shared' || undefined };
}

function remember(key: string, agent: CallingAgent): void {
  if (bySession.size >= SESSIONS_CACHED) bySession.clear();
  // A process that is not shared has one session at a time, so it has left any other.
  for (const [other, { pid }] of bySession) if (pid === agent.pid && !agent.isShared) bySession.delete(other);
  bySession.set(key, agent);
}

export function findCallingAgent(
  host: Host,
  adapter: Adapter,
  { trigger, anchor }: HookEvent,
  caller: number,
): CallingAgent | null {
  if (!platform.asksByProgram) return lookUp(host, adapter, caller);
  const key = `${anchor.agent} ${anchor.session}`;
  const cached = bySession.get(key);
  // A session can pass to another process only at its start or its end, so those events always look again.
  const isBoundary = trigger === 'session-start' || trigger === 'session-end';
  if (cached && !isBoundary && !hasEnded(cached.pid)) return cached;

  const found = lookUp(host, adapter, caller);
  bySession.delete(key);
  if (found && trigger !== 'session-end') remember(key, found);
  return found;
}
