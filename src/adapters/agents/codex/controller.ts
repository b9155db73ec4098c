import { restartingController } from '../command-line/controller.ts';
import type { Controller } from '../controller.ts';
import { settingSyntax, stricterMode } from './settings.ts';

const DAEMON = "it runs in Codex's shared daemon, which would go on with a turn (`codex --no-daemon` avoids that)";

const restarting = restartingController({
  program: 'codex',
  programPattern: /(^|\/)codex(\.js)?$/,
  flags: {
    switches: `--strict-config --yolo --full-auto --oss --approve-for-me --dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust
        --worktree --search --no-alt-screen --no-daemon --last --all --include-non-interactive`,
    withValue:
      '-c --config --enable --disable -m --model --local-provider -p --profile -s --sandbox -C --cd --add-dir -a --ask-for-approval',
    withValues: '-i --image',
    dropped: '-i --image -C --cd --worktree --last --all --include-non-interactive',
  },
  settings: settingSyntax,
  isHeadless: (args) => args.some((word) => /^(exec|e|review|app-server|mcp-server)$/.test(word)),
  whyShared: (args) => (args.includes('app-server') ? DAEMON : null),
  sessionArguments: (session, isNew) => (isNew ? [] : ['resume', session]),
});

export const controller: Controller = { ...restarting, startsSilently: true, stricterMode };
