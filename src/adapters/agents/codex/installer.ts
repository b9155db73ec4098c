import { join, resolve } from 'node:path';
import type { Host } from '../../../base/host.ts';
import { singleFileLayout, unmatched } from '../hooks/hook-layout.ts';
import { hookTableInstaller } from '../hooks/hook-table.ts';
import { turnedOff } from './turned-off.ts';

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
      unmatched(
        'SessionStart UserPromptSubmit PreToolUse PermissionRequest PostToolUse Stop Interrupt PreCompact SessionEnd',
      ),
  }),
  homeVariable: 'CODEX_HOME',
  noteEvents: { 'session-start': 'SessionStart', prompt: 'UserPromptSubmit' },
  permissionEvent: 'PermissionRequest',
  afterEdits: { events: ['PostToolUse'], tools: ['apply_patch', 'Edit', 'Write'] },
  timeout: 10,
  // More than this raises a warning at every start.
  longestTimeouts: { SessionEnd: 3, Interrupt: 3 },
  turnedOff: (host, project, hooks) => turnedOff(homeFolder(host), project, hooks),
  whenSilent: 'Codex skips hooks until you have trusted them: start it, and review them in `/hooks`.',
  nextStepAfterUpgrade:
    'Codex will ask for your trust again, since it trusts a hook only as it was. Start it, and review the hooks: until then it skips the changed ones, and records no prompts.',
  nextStep:
    'Start Codex, and trust the hooks when it asks you to review them: until then it skips them. Use `codex --no-daemon` for rewinds to restart it.',
});
