import { splitCommand } from '../../adapters/agents/flags.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import { findSeat, type Seat } from '../../adapters/terminals/seat.ts';
import type { Host } from '../../base/host.ts';
import { commandLine, HAS_EXACT_COMMAND_LINES } from '../../base/processes.ts';
import { type AgentProcess, liveAgents } from '../../store/live-agents.ts';
import type { Store } from '../../store/store.ts';
import { conversationOf, sessionState } from '../../store/summary.ts';

export interface LiveSession {
  readonly process: AgentProcess;
  readonly conversation: string;
  readonly working: boolean;
}

export function liveSessions(store: Store): LiveSession[] {
  const summary = store.summary();
  return liveAgents(store).map((process) => {
    const state = sessionState(summary, process.session);
    const own = adapterFor(process.agent).launch.activity?.(process, process.pid);
    const working = own ? own === 'working' : state?.activity === 'working' || !!state?.steps.length;
    return { process, working, conversation: conversationOf(summary, process.session) };
  });
}

/** Where a live session can be stopped and resumed by us, or why it cannot. In any doubt, it cannot. */
export function seatOf(host: Host, session: LiveSession, all: readonly LiveSession[]): Seat | string {
  const { launch, name } = adapterFor(session.process.agent);
  const command = splitCommand(launch, commandLine(session.process.pid));
  if (!command) return `its command is not ${name}`;
  if (launch.isHeadless(command.args)) return launch.whyShared?.(command.args) ?? 'it runs headless';
  if (!HAS_EXACT_COMMAND_LINES && command.args.some((word) => word.includes('system-prompt'))) {
    return 'its flags cannot be read back exactly on this system';
  }
  if (all.some((other) => other !== session && other.conversation === session.conversation)) {
    return 'another process has the same conversation open';
  }
  return findSeat(host, session.process);
}
