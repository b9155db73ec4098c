import type { Environment } from '../../../base/host.ts';
import { runProgram } from '../../../base/programs.ts';
import { restartingController } from '../command-line/controller.ts';
import { type FlagSyntax, firstOperand } from '../command-line/flags.ts';
import type { Controller } from '../controller.ts';
import { settingSyntax, stricterMode } from './settings.ts';

const DAEMON =
  "it runs in Codex's shared daemon, which would go on with a turn (`rewind-tui run codex` or `codex --no-daemon` avoids that)";

const FLAGS: FlagSyntax = {
  switches: `--strict-config --yolo --full-auto --oss --approve-for-me --dangerously-bypass-approvals-and-sandbox
    --dangerously-bypass-hook-trust --worktree --search --no-alt-screen --no-daemon --last --all --include-non-interactive`,
  withValue:
    '-c --config --enable --disable -m --model --local-provider -p --profile -s --sandbox -C --cd --add-dir -a --ask-for-approval',
  withName: '--enable --disable -m --model --local-provider -s --sandbox -a --ask-for-approval',
  withValues: '-i --image',
  dropped: '-i --image -C --cd --worktree --last --all --include-non-interactive',
};

const restarting = restartingController({
  program: 'codex',
  programPattern: /(^|\/)codex(\.js)?$/,
  flags: FLAGS,
  settings: settingSyntax,
  isHeadless: (args) => args.some((word) => /^(exec|e|review|app-server|mcp-server)$/.test(word)),
  whyShared: (args) => (args.includes('app-server') ? DAEMON : null),
  sessionArguments: (session, isNew) => (isNew ? [] : ['resume', session]),
});

/** Its own help tells whether this version has a daemon, and which words are subcommands rather than a prompt. */
function flagsToStayStoppable([program = '', ...args]: readonly string[], env: Environment): string[] {
  if (args.some((word) => /^--(no-daemon|cloud|remote(=.*)?)$/.test(word))) return [];
  const help = runProgram(program, ['--help'], { env, timeout: 5000 }).stdout.toString();
  const subcommands = ['e', ...(help.match(/(?<=^ {2})[a-z][a-z-]*/gm) ?? [])];
  const operand = firstOperand(FLAGS, args) ?? '';
  const opensSession = operand === 'resume' || operand === 'fork' || !subcommands.includes(operand);
  return opensSession && help.includes('--no-daemon') ? ['--no-daemon'] : [];
}

export const controller: Controller = { ...restarting, startsSilently: true, stricterMode, flagsToStayStoppable };
