import { join, resolve } from 'node:path';
import type { Host } from '../../../base/host.ts';
import { singleFileLayout, unmatched } from '../hooks/hook-layout.ts';
import { isOurCommand } from '../hooks/hook-line.ts';
import { hookTableInstaller } from '../hooks/hook-table.ts';
import { turnedOffBy } from '../hooks/obstacles.ts';
import type { Obstacle } from '../installer.ts';
import { TOOL_MATCHER } from './events.ts';

const SYSTEM_FOLDERS = ['/etc/gemini-cli', '/Library/Application Support/GeminiCli'];

export const homeFolder = ({ env, home, cwd }: Host): string => resolve(cwd, env.GEMINI_CLI_HOME || home, '.gemini');

function turnedOff(host: Host, project: string | null): Obstacle[] {
  const system = (name: string, moved: string | undefined) =>
    moved ? [moved] : SYSTEM_FOLDERS.map((folder) => join(folder, name));
  const files = [
    ...system('system-defaults.json', host.env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH),
    join(homeFolder(host), 'settings.json'),
    ...(project ? [join(project, '.gemini/settings.json')] : []),
    ...system('settings.json', host.env.GEMINI_CLI_SYSTEM_SETTINGS_PATH),
  ];
  const namesOurs = (value: unknown) => Array.isArray(value) && value.some(isOurCommand);
  return [
    ...turnedOffBy(files, ['hooksConfig', 'enabled'], (value) => value === false),
    // Gemini joins these lists from all the files, so each file is checked alone.
    ...files.flatMap((file) => turnedOffBy([file], ['hooksConfig', 'disabled'], namesOurs)),
  ];
}

export const installer = hookTableInstaller({
  agent: 'gemini',
  ...singleFileLayout({
    homeFolder,
    folder: '.gemini',
    file: 'settings.json',
    events: () => ({
      ...unmatched('SessionStart BeforeAgent Notification AfterAgent SessionEnd'),
      PreCompress: 'manual',
      BeforeTool: TOOL_MATCHER,
      AfterTool: TOOL_MATCHER,
    }),
  }),
  noteEvents: { 'session-start': 'SessionStart', prompt: 'BeforeAgent' },
  permissionEvent: 'Notification',
  afterEdits: { events: ['AfterTool'], tools: ['write_file', 'replace'] },
  homeVariable: 'GEMINI_CLI_HOME',
  timeout: 10_000,
  turnedOff,
  mergesEqualHooks: true,
  whenSilent: 'Restart Gemini CLI, tell it to trust this folder, and see `/hooks`.',
  nextStep: 'Restart Gemini CLI. It runs hooks only in folders that you have told it to trust.',
});
