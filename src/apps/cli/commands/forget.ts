import { count, listPaths, printable } from '../../../base/text.ts';
import { type Forgetting, Project } from '../../../operations/index.ts';
import type { CommandSpec } from '../command.ts';
import { confirm } from '../confirm.ts';

function whatMayRemain({ capturedAgain, hasConversations, hasShared }: Forgetting): string[] {
  const places = [
    "copies under other names, and your git commits and the store's copies of them",
    ...(hasConversations
      ? ["prompts, commands and replies, in the agent's transcripts and in the store's copies"]
      : []),
    ...(hasShared ? ['what `sync` has sent and `publish` has committed'] : []),
  ];
  const again = `${listPaths(capturedAgain)} will be captured again at the next checkpoint, unless you name it in .rewindignore.`;
  return [
    'These may still quote it:',
    ...places.map((place) => `  ${place}`),
    ...(capturedAgain.length > 0 ? [again] : []),
  ];
}

export const forget: CommandSpec<{ yes?: boolean; dryRun?: boolean }> = {
  usage: 'forget <paths...>',
  summary: 'Take files out of every checkpoint, for good',
  details:
    'The checkpoints and your own files stay. It cannot be undone. To keep a file from being captured again, name it in .rewindignore first.',
  examples: ['forget .env', 'forget dumps/ --dry-run'],
  options: (command) =>
    void command.option('--dry-run', 'say what would go, and change nothing').option('-y, --yes', 'do not ask'),
  async run({ host, out, args, options }) {
    const project = Project.open(host);
    const what = ({ paths, checkpoints }: Forgetting) =>
      `${listPaths(paths)} out of ${count(checkpoints, 'checkpoint')}`;
    const result = await project.forget(project.paths(args), async (foreseen) => {
      if (options.dryRun) return false;
      if (!options.yes) out.tell(`This takes ${what(foreseen)}. It cannot be undone.`);
      await confirm(options);
      return true;
    });
    if (options.json) return out.json(result);
    out.print([`${options.dryRun ? 'Would take' : 'Took'} ${what(result)}.`, ...whatMayRemain(result)].map(printable));
  },
};
