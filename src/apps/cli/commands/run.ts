import { AGENT_NAMES, launchOf } from '../../../operations/index.ts';
import type { CommandSpec } from '../command.ts';
import { runAgent } from '../run-agent.ts';

export const run: CommandSpec = {
  usage: 'run <agent> [args...]',
  summary: 'Start an agent in this terminal, and again after a rewind',
  details:
    "No tmux is needed. The agent is a name or its program's path, and all that follows is passed to it. The exit status is the agent's.",
  examples: ['run claude', 'run codex "fix the login page"'],
  actions: AGENT_NAMES,
  silent: true,
  options: (command) => void command.passThroughOptions(),
  run({ host, out, args: [agent = '', ...args] }) {
    return runAgent(host, out, launchOf(host, agent, args));
  },
};
