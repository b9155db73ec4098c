import { runBundle } from '../../../base/bundles.ts';
import { Refusal } from '../../../base/errors.ts';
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

export const review: CommandSpec = {
  usage: 'review',
  summary: 'Keep, reject or comment on each change since the last commit or review',
  details:
    'It opens the browser on the review. The reference `reviewed` names the files as the last whole review left them.',
  examples: ['review'],
  silent: true,
  async run({ host }) {
    if (!hasTerminal())
      throw new Refusal('unsupported', 'A review needs a terminal.', 'To print the changes: rewind-tui diff git:HEAD');
    await runBundle(host, 'browser', 'main', 'review');
  },
};
