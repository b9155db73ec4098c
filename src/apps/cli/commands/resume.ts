import { printableLines, shellLine } from '../../../base/text.ts';
import { Project } from '../../../operations/index.ts';
import type { CommandSpec } from '../command.ts';
import { runAgent } from '../run-agent.ts';

export const resume: CommandSpec<{ dryRun?: boolean }> = {
  usage: 'resume [session]',
  summary: 'Start the agent here, on a conversation: by default the one last rewound',
  details:
    'It gets the flags, mode, model and folder that it had, and the undone prompt, unsent. It runs as under `run`, so the next rewind restarts it by itself.',
  examples: ['resume', 'resume 3f9a12c4'],
  options: (command) => void command.option('--dry-run', 'print the command instead of running it; so does --json'),
  run({ host, out, args: [session], options }) {
    const { agent, argv, cwd, prompt, prefilled, hasLostFlags } = Project.open(host).resumeLaunch(session);
    if (hasLostFlags)
      out.tell(
        `This system does not tell the flags of ${agent} exactly, so they are left out. \`rewind-tui run\` keeps them.`,
      );
    if (options.json) return out.json({ command: argv, cwd, prompt });
    if (options.dryRun) return out.print([printableLines(shellLine(argv))]);
    if (prompt && !prefilled) out.print(['The undone prompt was:', printableLines(prompt), ''], process.stderr);
    return runAgent(host, out, { agent, argv, cwd });
  },
};
