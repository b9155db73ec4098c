// How the user gets onto the rewound session when the agent is not restarted: by a command inside the agent if there is
// one, and otherwise by `rewind-tui resume`.

import { adapterFor } from '../../adapters/agents/registry.ts';
import { copyForAgent } from '../../adapters/terminals/agent-terminal.ts';
import { leaveGreeting } from '../../store/greeting.ts';
import type { AgentProcess } from '../../store/live-agents.ts';
import type { RestartObstacle } from '../agents/live-sessions.ts';
import { destinationOf, type Resumable } from '../agents/resumable.ts';
import type { Context } from '../core/context.ts';
import type { Resumption } from './codes.ts';
import { promptReminder } from './greetings.ts';
import type { AgentPlan } from './plan.ts';
import type { ConversationPlan } from './plan-conversation.ts';
import { isInReach } from './plan-move.ts';

/** With these obstacles no command is offered, because there may be nobody to type it, or it would not be enough. */
const NO_SWITCH: readonly RestartObstacle['kind'][] = [
  'not-wanted',
  'headless',
  'in-app',
  'shared',
  'background',
  'open-elsewhere',
];

/** Whether a command inside the agent can take it to the rewound session. None takes it back out of a worktree. */
export function canSwitch(agent: AgentProcess, reason: RestartObstacle, plan: ConversationPlan): boolean {
  const { switchCommand } = adapterFor(agent.agent).controller;
  return !NO_SWITCH.includes(reason.kind) && switchCommand !== undefined && isInReach(agent, plan);
}

function switchCommand({ session }: Resumable): string | undefined {
  const { controller, conversations } = adapterFor(session.agent);
  if (conversations.stateOf(session) === 'resumable') return controller.switchCommand?.(session.session);
  return controller.clearCommand;
}

/** It puts the command, if there is one, on the clipboard. */
export function offerManualResume({ host, store }: Context, plan: AgentPlan | null, to: Resumable): Resumption {
  const { agent, session } = to.session;
  if (plan?.action !== 'leave') return { kind: 'not-restarted', agent };
  if (plan.reason?.kind === 'background') return { kind: 'in-background', agent, stopCommand: plan.reason.stopCommand };
  const way =
    plan.reason?.kind === 'in-app' && adapterFor(agent).controller.wayIntoApp?.(plan.reason.app, destinationOf(to));
  if (way) return { kind: 'open-in-app', agent, way };
  const command = plan.canSwitch ? switchCommand(to) : undefined;
  if (!command) return { kind: 'not-restarted', agent };
  leaveGreeting(store, session, to.prompt ? promptReminder(to.prompt) : undefined);
  return { kind: 'switch-inside', agent, command, copied: copyForAgent(host, plan.process, command) };
}
