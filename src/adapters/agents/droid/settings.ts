import fs from 'node:fs';
import { join } from 'node:path';
import type { Host } from '../../../base/host.ts';
import type { HookSettings } from '../adapter.ts';
import { TOOL_MATCHER } from './events.ts';

const TOOL_EVENTS = ['PreToolUse', 'PostToolUse'];
const EVENTS = ['SessionStart', 'UserPromptSubmit', ...TOOL_EVENTS, 'Stop', 'PreCompact', 'SessionEnd'];

export const homeFolder = (host: Host): string => join(host.home, '.factory');

function filesAt(host: Host, project: string | null) {
  const folder = project ? join(project, '.factory') : homeFolder(host);
  return {
    current: { file: join(folder, 'hooks.json'), path: [] },
    legacy: { file: join(folder, 'hooks/hooks.json'), path: [] },
    general: { file: join(folder, 'settings.json'), path: ['hooks'] },
  };
}

export const settings: HookSettings = {
  homeFolder,
  tables: (host, project) => Object.values(filesAt(host, project)),
  // `hooks.json` overrides `settings.json` event by event, and its mere presence switches the legacy file off. So each
  // event goes into the file that supplies it now.
  slots(host, project, read) {
    const { current, legacy, general } = filesAt(host, project);
    const main = !fs.existsSync(current.file) && fs.existsSync(legacy.file) ? legacy : current;
    return EVENTS.map((event) => {
      const { file, path } = [main, general].find((table) => read(table.file).get([...table.path, event])) ?? main;
      return { file, path: [...path, event], matcher: TOOL_EVENTS.includes(event) ? TOOL_MATCHER : undefined };
    });
  },
  timeout: 10,
  nextStep: 'Restart Droid. If it asks, review the new hooks in /hooks.',
};
