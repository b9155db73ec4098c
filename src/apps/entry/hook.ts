// A hook that no recorder has answered: `node hook.js AGENT [CALL [notes]]`. Without a call, the payload is on standard input.

import type { Host } from '../../base/host.ts';
import { runHook } from '../cli/run-hook.ts';
import { handleDirectly, takeOver } from '../recorder/fallback.ts';

/** The line that may print keeps the agent's standard output here. */
const AGENT_OUTPUT = 9;

export function main(host: Host): Promise<never> {
  const [agent = '', call, notes] = process.argv.slice(2);
  const output = notes === 'notes' ? AGENT_OUTPUT : null;
  return runHook(host, agent, output, (hook) => (call ? takeOver(host, hook, call) : handleDirectly(host, hook)));
}
