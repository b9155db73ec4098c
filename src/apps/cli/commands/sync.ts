import { count, listPaths, printable } from '../../../base/text.ts';
import { type FirstSync, Project } from '../../../operations/index.ts';
import { describeStillPrivate } from '../../wording/private.ts';
import type { CommandSpec } from '../command.ts';
import { confirm } from '../confirm.ts';

const CONVERSATION_WARNING = `With --with-conversation these leave this machine, for all who can read that remote: every prompt, reply, command and description, this project's path, and whole transcripts. Those hold whatever the agent read or printed. Credentials, and what it read from private files, are hidden. Anything else that is confidential is not.`;

function describeFirst({ address, checkpoints, since }: FirstSync): string {
  return `This is the first sync with ${address}. All who can read it get the files of ${count(checkpoints, 'checkpoint')} since ${since.slice(0, 10)}, also those that were never committed or have been deleted, with times, branch names and pins. Ignored files stay here.`;
}

export const sync: CommandSpec<{ withConversation?: boolean; resend?: boolean; yes?: boolean }> = {
  usage: 'sync [remote]',
  summary: 'Exchange checkpoints with other machines, through a git remote',
  details:
    'By default only code, times, branch names and pins are sent. What arrives shows as ORIGIN/branch, and changes no file.',
  examples: ['sync', 'sync git@example.com:me/shop-timeline.git --with-conversation'],
  options: (command) =>
    void command
      .option('--with-conversation', 'send prompts and transcripts too')
      .option('--resend', 'send again what has been deleted from the remote')
      .option('-y, --yes', 'do not ask'),
  async run({ host, out, args: [named], options }) {
    const sharing = await Project.openOrCreate(host).sharing();
    const request = { withConversation: options.withConversation === true, resend: options.resend === true };
    const result = await sharing.sync(named, request, async (first) => {
      if (first) out.tell(describeFirst(first));
      if (options.withConversation) out.tell(CONVERSATION_WARNING);
      // A script that syncs code alone has always gone ahead without --yes.
      if (options.withConversation || (first && process.stdin.isTTY)) await confirm(options);
    });
    for (const { origin, reason } of result.refused) out.tell(`Nothing was taken from ${origin}: ${reason}.`);
    if (result.withdrawn)
      out.tell(
        `Nothing was sent, because what this machine sent before has been deleted from refs/rewind-tui/${result.origin} there. To send it all again, add --resend.`,
      );
    if (result.withheld.length > 0)
      out.tell(`The versions of these files that hold a credential were not sent: ${listPaths(result.withheld)}.`);
    if (result.stillPrivate.length > 0) out.tell(describeStillPrivate(result.stillPrivate));
    if (result.refused.length > 0 || result.withdrawn) process.exitCode = 1;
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
