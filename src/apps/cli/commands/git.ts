import { printableLines } from '../../../base/text.ts';
import { Project } from '../../../operations/index.ts';
import type { CommandSpec } from '../command.ts';

export const git: CommandSpec = {
  usage: 'git <args...>',
  summary: 'Read the history of the work with git',
  details: 'Each turn is a commit of the files and the conversation, and each commit is a reference for `restore`.',
  examples: ['git log --all --graph --oneline', 'git show HEAD', 'git reflog'],
  silent: true,
  options: (command) => void command.passThroughOptions(),
  async run({ host, out, args }) {
    const { status, stdout, stderr } = await Project.open(host).readHistory(args, out.isColoured);
    // On a terminal, control characters are spelled out, and then git's colour codes are put back.
    if (process.stdout.isTTY) out.page(printableLines(stdout.toString()).replace(/\^\[(\[[0-9;]*m)/g, '\x1b$1'));
    else process.stdout.write(stdout);
    if (stderr) process.stderr.write(printableLines(`${stderr}\n`));
    process.exitCode = status === 0 ? 0 : 1;
  },
};
