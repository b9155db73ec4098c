import { restartingController } from '../command-line/controller.ts';
import type { Controller } from '../controller.ts';

const restarting = restartingController({
  program: 'gemini',
  programPattern: /(^|\/)gemini(\.js)?$/,
  flags: {
    switches: '-d --debug --skip-trust -s --sandbox -y --yolo --screen-reader --raw-output --accept-raw-output-risk',
    withValue: '-m --model -i --prompt-interactive --approval-mode --session-file --session-id',
    withName: '-m --model --approval-mode',
    withValues:
      '--policy --admin-policy --allowed-mcp-server-names --allowed-tools -e --extensions --include-directories',
    dropped: '-i --prompt-interactive -w --worktree -r --resume --session-file --session-id',
  },
  isHeadless: (args) => args.some((word) => /^(-p|--prompt(=.*)?|--(experimental-)?acp)$/.test(word)),
  sessionArguments: (session, isNew) => [isNew ? '--session-id' : '--resume', session],
});

export const controller: Controller = { ...restarting, startsSlowly: true };
