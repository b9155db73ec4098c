// What became of the agent, and what the user has to do about it.

import { headline, shellLine } from '../../base/text.ts';
import {
  type AgentPlan,
  type Copied,
  describeLostAgent,
  describeRestartObstacle,
  type Resumption,
} from '../../operations/index.ts';

const COPIED: Readonly<Record<Copied, string>> = {
  clipboard: 'on the clipboard',
  'offered-to-terminal': 'on the clipboard, if the terminal allows that',
  'tmux-buffer': 'in the tmux buffer: paste it with prefix ]',
  'screen-buffer': 'in the screen buffer: paste it with C-a ]',
};

/** `label` is PANE, or among several windows WINDOW.PANE. It is null for an agent that was started by `rewind-tui run`. */
export function describeTerminal(label: string | null): string {
  if (label === null) return 'in its terminal';
  const [pane, window] = label.split('.').reverse();
  return window === undefined ? `in pane ${pane}` : `in pane ${pane} of window ${window}`;
}

/** For a plan that moves the conversation, and restarts nothing. */
export function describeManualResume(agent: Extract<AgentPlan, { action: 'leave' }> | null): string {
  if (!agent?.reason) return 'Afterwards run `rewind-tui resume`.';
  const why = `${agent.process.agent} is not restarted, because ${describeRestartObstacle(agent.reason)}.`;
  if (agent.canSwitch) return `${why} Afterwards one command inside it switches over.`;
  if (agent.reason.kind === 'in-app') return `${why} Afterwards you are told how to open the session there.`;
  if (agent.reason.kind === 'started-by-launcher')
    return `${why} Afterwards quit it, and start it that way again, on the new session.`;
  return `${why} Afterwards ${agent.reason.kind === 'background' ? 'do that,' : 'quit it'} and run \`rewind-tui resume\`.`;
}

function describeSwitch({ agent, command, copied }: Extract<Resumption, { kind: 'switch-inside' }>): string {
  const how = `To go on, type \`${command}\` in ${agent}${copied ? ` (${COPIED[copied]})` : ''}.`;
  return `${how} That keeps its present permission mode. To get its earlier settings back too, quit it and run \`rewind-tui resume\`.`;
}

export function describeResumption(resumption: Resumption): string {
  const { agent } = resumption;
  switch (resumption.kind) {
    case 'still-running':
      return `${agent} is still running on that session.`;
    case 'not-restarted':
      return `Quit ${agent} if it is running, and run \`rewind-tui resume\`.`;
    case 'switch-inside':
      return describeSwitch(resumption);
    case 'open-in-app':
      return `To go on, close that conversation in ${agent}, and ${resumption.way.includes('://') ? `open ${resumption.way}` : `run \`${resumption.way}\``}`;
    case 'in-background':
      return `${agent} is still running in the background. Stop it with \`${shellLine(resumption.stopCommand)}\`, and run \`rewind-tui resume\`.`;
    case 'digest-waits':
      return `\`rewind-tui resume\` starts ${agent} with a summary of that work filled in.`;
    case 'restart-failed':
    case 'move-failed':
      return describeLostAgent(resumption);
    case 'moved':
      return `${agent} is on that session${resumption.prompt === 'filled-in' ? ', with the prompt ready to edit' : ''}.`;
    case 'started-unseen':
      return `${agent} was started ${describeTerminal(resumption.pane)}, but has not been heard from. Look there: it may be asking something.`;
    case 'about-to-move':
      return `${agent} goes to that session as this command ends.`;
    case 'restarted': {
      const { pane, prompt, whyNotMoved } = resumption;
      const why = whyNotMoved ? ` It could not be moved as it ran: ${whyNotMoved}.` : '';
      return `${agent} is running again ${describeTerminal(pane)}${prompt === 'filled-in' ? ', with the prompt ready to edit' : ''}.${why}`;
    }
    case 'restarted-with-buffer': {
      const { copied, prompt } = resumption;
      const where = copied ? `is ${COPIED[copied]}.` : `was: ${headline(prompt, 200)}`;
      return `${agent} is running again ${describeTerminal(resumption.pane)}. The prompt ${where}`;
    }
  }
}
