import { runBundle } from '../../../base/bundles.ts';
import type { CommandSpec } from '../command.ts';
import { log } from './log.ts';

const hasTerminal = (): boolean => process.stdin.isTTY && process.stdout.isTTY;

/** What runs when no command is named. */
export const browse: CommandSpec = {
  usage: '',
  summary: 'Open the timeline browser',
  examples: [],
  async run(invocation) {
    if (!hasTerminal() || invocation.options.json) return log.run(invocation);
    await runBundle(invocation.host, 'browser', 'main');
  },
};
