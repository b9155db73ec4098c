import { restartingController } from '../command-line/controller.ts';
import { type FlagSyntax, firstOperand } from '../command-line/flags.ts';
import type { Controller } from '../controller.ts';
import { pluginSwitcher } from '../plugins/switcher.ts';

const FLAGS: FlagSyntax = {
  switches: '--auto -c --continue --fork --mdns --mini --no-replay --print-logs --pure --standalone',
  withValue:
    '--agent --hostname --log-level --mdns-domain -m --model --port --prompt --replay-limit --server -s --session',
  withName: '--agent --hostname --log-level -m --model --port',
  withValues: '--cors',
  dropped: '-c --continue --fork --prompt -s --session',
};

const runsOneOf = (args: readonly string[], commands: readonly string[]): boolean =>
  commands.includes(firstOperand(FLAGS, args) ?? '');

/** Only `rewind-tui resume` starts it. */
const commandLine = restartingController({
  program: 'opencode',
  programPattern: /(^|\/)\.?opencode2?(\.exe)?$/,
  flags: FLAGS,
  isHeadless: (args) => runsOneOf(args, ['run', 'acp', 'github']),
  sessionArguments: (session, isNew) => (isNew ? [] : ['--session', session]),
});

export const controller: Controller = {
  ...commandLine,
  // A server outlives its windows and serves many, so it is the window that counts as the agent.
  identify: (argv) => (runsOneOf(argv.slice(1), ['serve', 'web']) ? null : commandLine.identify(argv)),
  switcher: pluginSwitcher,
};
