import { runBundle } from '../../../base/bundles.ts';
import { Refusal } from '../../../base/errors.ts';
import { Project } from '../../../operations/index.ts';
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

export const review: CommandSpec<{ base?: string }> = {
  usage: 'review',
  summary: 'Keep, reject or comment on each change that you have not reviewed or committed',
  details:
    'It opens the browser on the review. The reference `reviewed` names the files as the last whole review left them.',
  examples: ['review', 'review --base main'],
  silent: true,
  options(command) {
    command.option(
      '--base <ref>',
      'show all that differs from a checkpoint, or from where HEAD parted from a git branch',
    );
  },
  async run({ host, options: { base } }) {
    if (!hasTerminal()) {
      const hint =
        base === undefined ? 'the changes: rewind-tui diff git:HEAD' : 'changes, see `rewind-tui diff --help`.';
      throw new Refusal('unsupported', 'A review needs a terminal.', `To print ${hint}`);
    }
    if (base !== undefined) await (await Project.open(host).reviews()).checkBase(base);
    await runBundle(host, 'browser', 'main', base ?? '');
  },
};
