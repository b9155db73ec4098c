import fs from 'node:fs';
import { join } from 'node:path';
import type { Host } from '../../../base/host.ts';
import { JsonDocument } from '../../../base/json-document.ts';
import { hookTableInstaller } from '../hooks/hook-table.ts';
import type { InstallScope } from '../installer.ts';
import { TOOL_MATCHER } from './events.ts';

const TOOL_EVENTS = ['PreToolUse', 'PostToolUse'];
const EVENTS = ['SessionStart', 'UserPromptSubmit', ...TOOL_EVENTS, 'Stop', 'PreCompact', 'SessionEnd'];

export const homeFolder = (host: Host): string => join(host.home, '.factory');

function filesAt(host: Host, scope: InstallScope) {
  const folder = scope ? join(scope, '.factory') : homeFolder(host);
  return {
    current: { file: join(folder, 'hooks.json'), path: [] },
    legacy: { file: join(folder, 'hooks/hooks.json'), path: [] },
    general: { file: join(folder, 'settings.json'), path: ['hooks'] },
  };
}

export const installer = hookTableInstaller({
  agent: 'droid',
  homeFolder,
  tables: (host, scope) => Object.values(filesAt(host, scope)),
  // `hooks.json` overrides `settings.json` event by event, and its mere presence switches the legacy file off. So each
  // event goes into the file that supplies it now.
  slots(host, scope) {
    const { current, legacy, general } = filesAt(host, scope);
    const main = !fs.existsSync(current.file) && fs.existsSync(legacy.file) ? legacy : current;
    return EVENTS.map((event) => {
      const { file, path } =
        [main, general].find((table) => JsonDocument.read(table.file).get([...table.path, event])) ?? main;
      return { file, path: [...path, event], matcher: TOOL_EVENTS.includes(event) ? TOOL_MATCHER : undefined };
    });
  },
  noteEvents: { 'session-start': 'SessionStart', prompt: 'UserPromptSubmit' },
  afterEdits: { events: ['PostToolUse'], tools: ['Create', 'Edit', 'ApplyPatch'] },
  timeout: 10,
  disablingSetting: 'hooksDisabled',
  nextStep: 'Restart Droid. If it asks, review the new hooks in /hooks.',
});
