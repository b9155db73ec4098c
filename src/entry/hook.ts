// A hook that no recorder has answered: `node hook.cjs AGENT [CALL]`. Without a call, the payload is on standard input.
import { runHook } from '../cli/run-hook.ts';
import { handleDirectly, takeOver } from '../recorder/fallback.ts';
import { realHost } from './real-host.ts';

const host = realHost(__filename);
const [agent = '', call] = process.argv.slice(2);

void runHook(host, agent, (hook) => (call ? takeOver(host, agent, hook.caller, call) : handleDirectly(host, hook)));
