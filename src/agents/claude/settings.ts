import { join, resolve } from 'node:path';
import type { Host } from '../../system/host.ts';
import { runProgram } from '../../system/programs.ts';
import type { HookSettings } from '../adapter.ts';
import { TOOL_MATCHER } from './events.ts';

const TOOL_EVENTS = ['PreToolUse', 'PostToolUse', 'PostToolUseFailure'];
const OTHER_EVENTS = ['SessionStart', 'UserPromptSubmit', 'Stop', 'PreCompact', 'SessionEnd'];

/** An event that a version does not know raises a dialog at every start. These are known to be in `TESTED_VERSION`. */
const RECENT_EVENTS = ['StopFailure', 'Interrupt'];
const TESTED_VERSION = '2.1.358';

function isOlderThanTested(host: Host): boolean {
  const printed = runProgram('claude', ['--version'], { env: host.env, timeout: 5000 }).stdout.toString();
  const version = /\d+\.\d+\.\d+/.exec(printed)?.[0];
  return version !== undefined && version.localeCompare(TESTED_VERSION, 'en', { numeric: true }) < 0;
}

export function homeFolder({ env, home, cwd }: Host): string {
  return env.CLAUDE_CONFIG_DIR ? resolve(cwd, env.CLAUDE_CONFIG_DIR) : join(home, '.claude');
}

function settingsFile(host: Host, project: string | null): string {
  return join(project ? join(project, '.claude') : homeFolder(host), 'settings.json');
}

export const settings: HookSettings = {
  homeFolder,
  tables: (host, project) => [{ file: settingsFile(host, project), path: ['hooks'] }],
  slots: (host, project) =>
    [...OTHER_EVENTS, ...TOOL_EVENTS, ...(isOlderThanTested(host) ? [] : RECENT_EVENTS)].map((event) => ({
      file: settingsFile(host, project),
      path: ['hooks', event],
      matcher: TOOL_EVENTS.includes(event) ? TOOL_MATCHER : undefined,
    })),
  timeout: 10,
  nextStep: 'Nothing more to do: running sessions pick up the hooks within seconds.',
};
