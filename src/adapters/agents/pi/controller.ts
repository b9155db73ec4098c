import { restartingController } from '../command-line/controller.ts';
import type { Controller } from '../controller.ts';
import { pluginSwitcher } from '../plugins/switcher.ts';

/** Only `rewind-tui resume` starts it. */
const commandLine = restartingController({
  program: 'pi',
  programPattern: /(^|\/)pi(-rpc)?$/,
  flags: {
    switches: `-a --approve -na --no-approve -c --continue -r --resume -nt --no-tools -nbt --no-builtin-tools -ne
      --no-extensions -ns --no-skills -np --no-prompt-templates -nc --no-context-files --no-mcp --no-session --no-themes
      --offline --verbose`,
    withValue: `--agent-dir --api-key --append-system-prompt -e --extension -xt --exclude-tools --fork --mode --model
      --models -n --name --prompt-template --provider --session --session-dir --session-id --skill --system-prompt
      --theme --thinking -t --tools --tui-mode --use-theme`,
    withName: '--model --provider --thinking --tui-mode',
    withValues: '',
    dropped: '-c --continue -r --resume --session --session-id --fork --no-session -n --name',
  },
  isHeadless: (args) => args.some((word) => /^(-p|--print|--mode)$/.test(word)),
  sessionArguments: (session, isNew) => [isNew ? '--session-id' : '--session', session],
});

export const controller: Controller = {
  ...commandLine,
  hidesItsFlags: true,
  switcher: pluginSwitcher,
  callingSession: (env) => env.PI_SESSION_ID,
};
