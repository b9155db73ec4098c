import { UsageError } from '../../../base/errors.ts';
import { printable } from '../../../base/text.ts';
import { Project } from '../../../operations/index.ts';
import { describeStaged, whyUnstaged } from '../../wording/staged.ts';
import { changesJson, statLines } from '../change-format.ts';
import type { CommandSpec } from '../command.ts';

export const stage: CommandSpec<{ session?: string; dryRun?: boolean }> = {
  usage: 'stage [refs...]',
  summary: "Stage one agent's uncommitted lines in git, and nobody else's",
  details:
    "It takes the lines of those turns or steps, or else of the present conversation. No file is touched. Lines that cannot be parted from another author's are named, and the exit status is then 1.",
  examples: ['stage', 'stage --session 3f2a', 'stage k3f9 HEAD'],
  options(command) {
    command
      .option('--session <id>', 'the conversation whose lines to stage')
      .option('--dry-run', 'only say what would be staged');
  },
  async run({ host, out, args, options: { session, dryRun, json } }) {
    if (args.length > 0 && session !== undefined)
      throw new UsageError(
        'Name either turns and steps, or a conversation.',
        'Leave out the references, or --session.',
      );
    const project = Project.open(host);
    const works = [];
    for (const reference of args) works.push(await project.resolve(reference, 'work'));
    const conversation = works.length > 0 ? undefined : project.conversation(session);
    const staged = await (await project.reviews()).stage({ works, conversation, dryRun });
    const changes = changesJson(project, staged.changes);
    const left = staged.left.map((file) => ({ path: file.path, lines: file.lines ?? [], reason: whyUnstaged(file) }));
    if (json) out.json({ staged: changes, left });
    else
      out.print([
        ...(changes.length > 0 ? statLines(out, changes) : []),
        ...describeStaged(staged, dryRun).map(printable),
      ]);
    if (left.length > 0 && !dryRun) process.exitCode = 1;
  },
};
