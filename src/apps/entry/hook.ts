// A hook that no recorder has answered: `node hook.js AGENT [CALL]`. Without a call, the payload is on standard input.

import type { Host } from '../../base/host.ts';
import { runHook } from '../cli/run-hook.ts';
import { handleDirectly, takeOver } from '../recorder/fallback.ts';

export function main(host: Host): Promise<never> {
  const [agent = '', call] = process.argv.slice(2);
  return runHook(host, agent, (hook) => (call ? takeOver(host, agent, hook.caller, call) : handleDirectly(host, hook)));
}
