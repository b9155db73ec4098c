// The agents that are running in a project: what each is doing, and whether it can be stopped and started again.

import type { App } from '../../adapters/agents/controller.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import type { TerminalObstacle } from '../../adapters/terminals/agent-terminal.ts';
import { findTerminal } from '../../adapters/terminals/agent-terminal.ts';
import type { AgentTerminal, RestartTerminal } from '../../adapters/terminals/terminal.ts';
import type { Host } from '../../base/host.ts';
import { commandLine, descriptorNamedBy } from '../../base/processes.ts';
import { isMidTurn } from '../../model/conversations.ts';
import type { ConversationId } from '../../store/ids.ts';
import { type AgentProcess, agentsAround } from '../../store/live-agents.ts';
import type { SessionState } from '../../store/session-state.ts';
import type { Store } from '../../store/store.ts';
import { conversationOf, sessionState } from '../../store/summary.ts';
import { blockedTurnOf } from './blocked-prompt.ts';
import { waitsForThisCommand } from './caller.ts';

export interface LiveSession {
  readonly process: AgentProcess;
  readonly conversation: ConversationId;
  /** The place that it is in now. */
  readonly project: string;
  /** The agent's own status is used where it has one, because a turn can end without any hook being sent. */
  readonly working: boolean;
  /** It is in mid-turn, and needs an answer. Where only the hooks tell, this lasts until the step has ended. */
  readonly isWaiting: boolean;
  readonly state: SessionState | undefined;
}

export function liveSessions(store: Store): LiveSession[] {
  return agentsAround(store).map(({ process, home }) => {
    const summary = home.summary();
    const state = sessionState(summary, process.session);
    const own = adapterFor(process.agent).controller.activity?.(process, process.pid);
    const isBusy = own !== 'idle' && !waitsForThisCommand(process, state);
    const working = own ? isBusy : state !== undefined && isMidTurn(state) && !blockedTurnOf(state);
    const hasAsked = own ? own === 'waiting' : state?.steps.some((step) => step.isWaiting) === true;
    return {
      process,
      project: home.project,
      working,
      isWaiting: working && hasAsked,
      state,
      conversation: conversationOf(summary, process.session),
    };
  });
}

/** Why an agent is not stopped and started again. */
export type RestartObstacle =
  | TerminalObstacle
  | { readonly kind: 'not-wanted' }
  | { readonly kind: 'other-program'; readonly agent: string }
  | { readonly kind: 'headless' }
  | { readonly kind: 'in-app'; readonly app: App }
  | { readonly kind: 'shared'; readonly explanation: string }
  /** The agent's own service runs it, and would start it again. */
  | { readonly kind: 'background'; readonly stopCommand: readonly string[] }
  | { readonly kind: 'plugin-not-listening' }
  | { readonly kind: 'inexact-flags' }
  /** An argument such as `<(…)`. */
  | { readonly kind: 'piped-argument' }
  | { readonly kind: 'open-elsewhere' };

export type Restartability<Terminal = AgentTerminal> =
  | { readonly canRestart: true; readonly terminal: Terminal }
  | { readonly canRestart: false; readonly obstacle: RestartObstacle };

function processObstacle(session: LiveSession, all: readonly LiveSession[]): RestartObstacle | null {
  const { agent, pid, argv, hasLostFlags } = session.process;
  const { controller } = adapterFor(agent);
  const stopCommand = controller.backgroundStopCommand?.(session.process, pid);
  if (stopCommand) return { kind: 'background', stopCommand };
  const app = controller.appOf?.(session.process, pid);
  if (app) return { kind: 'in-app', app };
  const role = controller.identify(commandLine(pid));
  if (!role) return { kind: 'other-program', agent };
  if (role.kind !== 'interactive') return role;
  if (hasLostFlags) return { kind: 'inexact-flags' };
  if (argv.some((word) => descriptorNamedBy(word) !== null)) return { kind: 'piped-argument' };
  return openElsewhere(session, all);
}

function openElsewhere(session: LiveSession, all: readonly LiveSession[]): RestartObstacle | null {
  const isOpen = all.some((other) => other !== session && other.conversation === session.conversation);
  return isOpen ? { kind: 'open-elsewhere' } : null;
}

/** Whether we can stop a live session and resume it. If that is in any doubt, the answer is no. */
export function canBeRestarted(
  host: Host,
  session: LiveSession,
  all: readonly LiveSession[],
): Restartability<RestartTerminal> {
  const result = processObstacle(session, all) ?? findTerminal(host, session.process);
  return result.kind === 'found'
    ? { canRestart: true, terminal: result.terminal }
    : { canRestart: false, obstacle: result };
}

/** The same, but an agent that takes orders is moved as it runs. */
export function restartability(host: Host, session: LiveSession, all: readonly LiveSession[]): Restartability {
  const { process } = session;
  const { switcher, backgroundStopCommand } = adapterFor(process.agent).controller;
  // The service behind a background session would not know of the move, and would start it again on the old session.
  if (!switcher?.isListening(host, process) || backgroundStopCommand?.(process, process.pid)) {
    if (!switcher || switcher.isOptional) return canBeRestarted(host, session, all);
    return { canRestart: false, obstacle: { kind: 'plugin-not-listening' } };
  }
  const obstacle = openElsewhere(session, all);
  return obstacle ? { canRestart: false, obstacle } : { canRestart: true, terminal: { kind: 'plugin', label: null } };
}
