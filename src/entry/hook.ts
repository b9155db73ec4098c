// The direct path of a hook: `node hook.cjs AGENT`, with the payload on standard input.
import { runHook } from '../cli/run-hook.ts';
import { realHost } from './real-host.ts';

void runHook(realHost(__filename), process.argv[2] ?? '');
