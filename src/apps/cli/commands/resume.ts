import { Refusal } from '../../../base/errors.ts';
import { childProcess } from '../../../base/programs.ts';
import { printableLines, shellLine } from '../../../base/text.ts';
import { Project } from '../../../operations/project.ts';
import type { CommandSpec } from '../command.ts';

export const resume: CommandSpec<{ dryRun?: boolean }> = {
  usage: 'resume [session]',
  summary: 'Start the agent here, on a conversation: by default the one last rewound',
  details:
    'It gets the flags, mode, model and folder that it had, and the undone prompt, unsent. In tmux a rewind does this by itself.',
  examples: ['resume', 'resume 3f9a12c4'],
  options: (command) => void command.option('--dry-run', 'print the command instead of running it; so does --json'),
  run({ host, out, args: [session], options }) {
    const { argv, cwd, prompt, prefilled } = Project.open(host).resumeLaunch(session);
    if (options.json) return out.json({ command: argv, cwd, prompt });
    if (options.dryRun) return out.print([printableLines(shellLine(argv))]);
    if (prompt && !prefilled) out.print(['The undone prompt was:', printableLines(prompt), ''], process.stderr);
    // Ctrl-c is for the agent, which shares the terminal.
    process.on('SIGINT', () => {});
    const [program = '', ...args] = argv;
    const { status, error } = childProcess().spawnSync(program, args, {
      cwd,
      env: { ...host.env, PWD: cwd },
      stdio: 'inherit',
    });
    if (error)
      throw new Refusal(
        'agent-failed',
        `${program} could not be started: ${error.message}`,
        'Check that it is on your PATH.',
      );
    process.exitCode = status ?? 1;
  },
};
