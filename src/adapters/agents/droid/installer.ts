import fs from 'node:fs';
import { join, resolve } from 'node:path';
import type { Host } from '../../../base/host.ts';
import { JsonDocument } from '../../../base/json-document.ts';
import { hookTableInstaller } from '../hooks/hook-table.ts';
import { isTrue, readSettings, turnedOffBy } from '../hooks/obstacles.ts';
import type { InstallScope, Obstacle } from '../installer.ts';
import { TOOL_MATCHER } from './events.ts';

const TOOL_EVENTS = ['PreToolUse', 'PostToolUse'];
const EVENTS = ['SessionStart', 'UserPromptSubmit', ...TOOL_EVENTS, 'Stop', 'PreCompact', 'SessionEnd'];

const MANAGED_SETTINGS = ['/etc/factory/settings.json', '/Library/Application Support/Factory/settings.json'];

export const homeFolder = ({ env, home, cwd }: Host): string =>
  resolve(cwd, env.FACTORY_HOME_OVERRIDE || home, '.factory');

/** The switch is in a table of hooks, beside the events. The tables go from the one that counts most to the least. */
function turnedOff(host: Host, project: string | null): Obstacle[] {
  const managed = MANAGED_SETTINGS.map((file) => ({ file, path: ['hooks'] }));
  const own = [...(project ? [project] : []), null].flatMap((scope) => Object.values(filesAt(host, scope)));
  const deciding = [...managed, ...own]
    .map(({ file, path }) => ({ file, path: [...path, 'hooksDisabled'] }))
    .find(({ file, path }) => readSettings(file)?.get(path) !== undefined);
  return [
    ...(deciding ? turnedOffBy([deciding.file], deciding.path, isTrue) : []),
    ...turnedOffBy(MANAGED_SETTINGS, ['allowManagedHooksOnly'], isTrue),
  ];
}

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
  homeVariable: 'FACTORY_HOME_OVERRIDE',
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
  turnedOff,
  whenSilent: 'Restart Droid, and review the hooks in `/hooks`.',
  nextStep: 'Restart Droid. If it asks, review the new hooks in /hooks.',
});
