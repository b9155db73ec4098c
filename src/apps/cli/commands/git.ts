import { Refusal, UsageError } from '../../../base/errors.ts';
import { runProgram } from '../../../base/programs.ts';
import { printableLines } from '../../../base/text.ts';
import { openProject } from '../../../operations/context.ts';
import { storeGitOptions } from '../../../store/store-git.ts';
import type { CommandSpec } from '../command.ts';

const READING = `log show reflog diff blame grep shortlog whatchanged ls-tree cat-file rev-list rev-parse show-ref
  for-each-ref show-branch archive fsck count-objects`.split(/\s+/);
/** Git takes any unique start of a long option. */
const WRITES = /^(--(ou|op|lo|exe|rem)|-O)/;

function checkReadOnly([command = '', ...rest]: readonly string[]): void {
  const isSafe =
    READING.includes(command) &&
    !rest.some((word) => WRITES.test(word) || (command === 'archive' && word.startsWith('-o'))) &&
    !(command === 'reflog' && rest.some((word) => /^(expire|delete|drop|write)$/.test(word)));
  if (!isSafe)
    throw new UsageError(
      '`rewind-tui git` only reads the store.',
      `It takes these, with no option that writes or runs anything: ${READING.join(', ')}.`,
    );
}

export const git: CommandSpec = {
  usage: 'git <args...>',
  summary: 'Read the history of the work with git',
  details: 'Each turn is a commit of the files and the conversation, and each commit is a reference for `restore`.',
  examples: ['git log --all --graph --oneline', 'git show HEAD', 'git reflog'],
  silent: true,
  options: (command) => void command.passThroughOptions(),
  async run({ host, out, args: [command = '', ...rest] }) {
    checkReadOnly([command, ...rest]);
    const project = openProject(host);
    if (!project.config['history.enabled'])
      throw new Refusal('The readable history is turned off.', 'Run `rewind-tui config set history.enabled true`.');
    await (await import('../../../operations/inspect/git-history/update.ts')).updateHistory(project);
    const settings = ['log.decorate=short', `color.ui=${out.isColoured ? 'always' : 'never'}`].flatMap((pair) => [
      '-c',
      pair,
    ]);
    const options = storeGitOptions(host, project.store);
    const { status, stdout, stderr } = runProgram('git', [...settings, command, ...rest], {
      ...options,
      env: { ...options.env, TZ: host.env.TZ },
    });
    // On a terminal, colours pass and all else is only shown.
    if (process.stdout.isTTY) out.page(printableLines(stdout.toString()).replace(/\^\[(\[[0-9;]*m)/g, '\x1b$1'));
    else process.stdout.write(stdout);
    if (stderr) process.stderr.write(printableLines(`${stderr}\n`));
    process.exitCode = status === 0 ? 0 : 1;
  },
};
