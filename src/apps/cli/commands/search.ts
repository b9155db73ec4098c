import { Project } from '../../../operations/index.ts';
import { printCheckpoints } from '../checkpoint-format.ts';
import type { CommandSpec } from '../command.ts';
import { wholeNumber } from '../command.ts';

export const search: CommandSpec<{ n?: number }> = {
  usage: 'search <words...>',
  summary: 'Find checkpoints by prompt, reply, command, description, tag or path',
  details: 'Every word must match. The best matches come first, and among equals the newest.',
  examples: ['search rate limit', 'search login.ts -n 5'],
  options: (command) => void command.option('-n <count>', 'list at most this many (default: 20)', wholeNumber),
  run({ host, out, args, options }) {
    const project = Project.open(host);
    printCheckpoints(
      { host, out, options },
      project,
      project.search(args.join(' ')).slice(0, options.n ?? 20),
      'Nothing matches.',
    );
  },
};
