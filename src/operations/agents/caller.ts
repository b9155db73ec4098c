// Whether a command was run from inside an agent, and by whom.
//
// Claude Code runs `!rewind-tui back` just as it runs the model's commands, and calls itself busy meanwhile. Only
// the hooks, and the agent's own records, tell the two apart.

import { adapterFor } from '../../adapters/agents/registry.ts';
import { ancestorProcesses, type ProcessId } from '../../base/processes.ts';
import { isMidTurn } from '../../model/conversations.ts';
import type { AgentProcess } from '../../store/live-agents.ts';
import type { SessionState } from '../../store/session-state.ts';

/** `inside` is the model, a hook, or anyone else that is not known to be the user. */
export type Caller = 'outside' | 'inside' | 'user-inside';

function isAncestor({ pid, started }: ProcessId): boolean {
  for (const ancestor of ancestorProcesses()) {
    if (ancestor.pid === pid) return ancestor.started === started;
  }
  return false;
}

function couldBeTyped(agent: AgentProcess, state: SessionState | undefined): boolean {
  if (agent.isShared || state?.steps.length) return false;
  const own = adapterFor(agent.agent).controller.runsTypedCommand?.(agent);
  // Where the agent does not say, a command that the model left in the background could be the caller.
  return own ?? !(state && (isMidTurn(state) || state.background));
}

/** The agent is doing nothing but wait for this very command, which the user has typed into it. */
export function waitsForThisCommand(agent: AgentProcess, state: SessionState | undefined): boolean {
  return !agent.background?.some(({ isSubagent }) => isSubagent) && couldBeTyped(agent, state) && isAncestor(agent);
}

export function callerOf(agent: AgentProcess, state: SessionState | undefined): Caller {
  if (!isAncestor(agent)) return 'outside';
  return couldBeTyped(agent, state) ? 'user-inside' : 'inside';
}
