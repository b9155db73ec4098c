import { basename, join } from 'node:path';
import { restartingController } from '../command-line/controller.ts';
import type { Controller } from '../controller.ts';
import { objectOf, readJsonObject } from '../payload.ts';
import { settingSyntax, stricterMode } from './settings.ts';

const restarting = restartingController({
  program: 'copilot',
  programPattern: /(^|\/)copilot$/,
  flags: {
    switches: `--allow-all --allow-all-mcp-server-instructions --allow-all-paths --allow-all-tools --allow-all-urls
      --assisted-approval --autopilot --banner --continue --disable-builtin-mcps --disable-client-telemetry
      --disallow-temp-dir --enable-all-github-mcp-tools --experimental --fleet --no-ask-user --no-auto-update
      --no-bash-env --no-color --no-custom-instructions --no-experimental --no-mouse --no-remote --no-remote-export
      --plain-diff --plan --remote --remote-export --screen-reader --yolo`,
    withValue: `-C -i --interactive -n --name --add-dir --add-github-mcp-tool --add-github-mcp-toolset
      --additional-mcp-config --agent --auto-tier --context --disable-mcp-server --enable-mcp-server --log-dir
      --log-level --max-ai-credits --max-autopilot-continues --mcp-github-auth --mode --model --plugin-dir
      --reasoning-effort --session-id --stream --usage-output-file`,
    withName: '--context --log-level --mode --model --reasoning-effort --stream',
    withValues: '--allow-tool --allow-url --available-tools --deny-tool --deny-url --excluded-tools --secret-env-vars',
    dropped: '-C -i --interactive --fleet -n --name -r --resume --continue --connect --session-id -w --worktree',
  },
  settings: settingSyntax,
  isHeadless: (args) =>
    args.some((word) => /^(-p|--(prompt|environment-host)(=.*)?|--acp|--server|--headless)$/.test(word)),
  sessionArguments: (session, isNew) => [isNew ? '--session-id' : '--resume', session],
});

export const controller: Controller = {
  ...restarting,
  // The npm package's launcher is not the agent. Ending it would leave its native child running on the terminal.
  identify: (argv) => (basename(argv[0] ?? '') === 'copilot' ? restarting.identify(argv) : null),
  startsSilently: true,
  stricterMode,
  switchCommand: (session) => `/resume ${session}`,
  clearCommand: '/clear',
  // No hook reports that the user has cancelled a turn, so Copilot's own record of its open sessions is read.
  activity({ session, transcript }) {
    const { working } = objectOf(readJsonObject(join(transcript, '../../../open-sessions-state.json'))?.[session]);
    if (typeof working !== 'boolean') return null;
    return working ? 'working' : 'idle';
  },
};
