import { join } from 'node:path';
import { restartingController } from '../command-line/controller.ts';
import type { Controller } from '../controller.ts';
import { readJsonObject } from '../payload.ts';
import { settingSyntax, stricterMode } from './settings.ts';

const restarting = restartingController({
  program: 'claude',
  programPattern: /(^|\/)(claude(\.exe)?|claude-code\/cli\.js|claude\/versions\/[^/]+)$/,
  flags: {
    switches: `--allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --bare --brief --chrome -c
      --continue --dangerously-skip-permissions --disable-slash-commands --exclude-dynamic-system-prompt-sections
      --fork-session --ide --no-chrome --restricted --safe-mode --strict-mcp-config --tmux --verbose`,
    withValue: `--agent --agents --append-system-prompt --append-system-prompt-file --autocompact --debug-file --effort
      --environment --fallback-model --model -n --name --permission-mode --plugin-dir --plugin-url --prefill
      --remote-control-session-name-prefix --resume-session-at --session-id --setting-sources --settings
      --system-prompt --system-prompt-file --system-prompt-snapshot`,
    withValues:
      '--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools --file --mcp-config --tools',
    dropped: `-c --continue -r --resume --resume-session-at --session-id --fork-session --from-pr --teleport --prefill
      -w --worktree --tmux --file`,
  },
  settings: settingSyntax,
  freeTextFlags: /system-prompt/,
  isHeadless: (args) => args.some((word) => /^(-p|--print|--bg|--background|--(in|out)put-format(=.*)?)$/.test(word)),
  sessionArguments: (session, isNew) => [isNew ? '--session-id' : '--resume', session],
  prefillArguments: (prompt) => [`--prefill=${prompt}`],
});

export const controller: Controller = {
  ...restarting,
  stricterMode,
  switchCommand: (session) => `/resume ${session}`,
  callingProcess: (env) => Number(env.CLAUDE_PID) || undefined,
  callingSession: (env) => env.CLAUDE_CODE_SESSION_ID,
  activity({ transcript }, pid) {
    const status = readJsonObject(join(transcript, '../../../sessions', `${pid}.json`))?.status;
    // `shell` is an agent at rest with a command in the background.
    if (status === 'idle' || status === 'shell') return 'idle';
    return status === 'busy' || status === 'waiting' ? 'working' : null;
  },
};
