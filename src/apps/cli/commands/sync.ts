import { count, printable } from '../../../base/text.ts';
import { Project } from '../../../operations/project.ts';
import type { CommandSpec } from '../command.ts';
import { confirm } from '../confirm.ts';

const LEAVES = `With --with-conversation these leave this machine, for all who can read that remote: every prompt, reply, command and description, this project's path, and whole transcripts. Those hold whatever the agent read or printed. Lines of private text files are hidden; other secrets are not.`;

export const sync: CommandSpec<{ withConversation?: boolean; yes?: boolean }> = {
  usage: 'sync [remote]',
  summary: 'Exchange checkpoints with other machines, through a git remote',
  details:
    'By default only code, times, branch names and pins are sent. What arrives shows as ORIGIN/branch, and changes no file.',
  examples: ['sync', 'sync git@example.com:me/shop-timeline.git --with-conversation'],
  options: (command) =>
    void command.option('--with-conversation', 'send prompts and transcripts too').option('-y, --yes', 'do not ask'),
  async run({ host, out, args: [named], options }) {
    const sharing = await Project.openOrCreate(host).sharing();
    const result = await sharing.sync(named, options.withConversation === true, async () => {
      if (!options.withConversation) return;
      out.tell(LEAVES);
      await confirm(options);
    });
    for (const { origin, reason } of result.refused) out.tell(`Nothing was taken from ${origin}: ${reason}.`);
    if (result.refused.length > 0) process.exitCode = 1;
    if (result.received.some(({ origin }) => origin === result.origin))
      out.tell(
        `Another copy has synced as ${result.origin} too. If it is still in use, give each its own sync.origin, or their branches will be mixed.`,
      );
    if (options.json) return out.json(result);
    const received = result.received.map(({ origin, checkpoints }) => `${checkpoints} from ${origin}`).join(', ');
    out.print([
      printable(`Sent ${count(result.sent, 'checkpoint')} as ${result.origin}, and received ${received || 'none'}.`),
    ]);
  },
};
