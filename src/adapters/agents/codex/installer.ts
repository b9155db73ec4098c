import { join, resolve } from 'node:path';
import type { Host } from '../../../base/host.ts';
import { hookTableInstaller, singleFileLayout, unmatched } from '../hooks/hook-table.ts';

export const homeFolder = ({ env, home, cwd }: Host): string =>
  env.CODEX_HOME ? resolve(cwd, env.CODEX_HOME) : join(home, '.codex');

export const installer = hookTableInstaller({
  agent: 'codex',
  // Codex trusts a hook by its place in the list, which is why ours only ever go at the end.
  ...singleFileLayout({
    homeFolder,
    folder: '.codex',
    file: 'hooks.json',
    events: () =>
      unmatched('SessionStart UserPromptSubmit PreToolUse PostToolUse Stop Interrupt PreCompact SessionEnd'),
  }),
  homeVariable: 'CODEX_HOME',
  timeout: 10,
  nextStep:
    'Start Codex, and trust the hooks when it asks you to review them: until then it skips them. Use `codex --no-daemon` for rewinds to restart it.',
});
