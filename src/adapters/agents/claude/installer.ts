import { join, resolve } from 'node:path';
import type { Host } from '../../../base/host.ts';
import { runProgram } from '../../../base/programs.ts';
import { hookTableInstaller, singleFileLayout, unmatched } from '../hooks/hook-table.ts';
import { TOOL_MATCHER } from './events.ts';

/** An event that a version does not know raises a dialog at every start. These are known to be in `TESTED_VERSION`. */
const RECENT_EVENTS = unmatched('StopFailure Interrupt');
const TESTED_VERSION = '2.1.358';

function isOlderThanTested(host: Host): boolean {
  const printed = runProgram('claude', ['--version'], { env: host.env, timeout: 5000 }).stdout.toString();
  const version = /\d+\.\d+\.\d+/.exec(printed)?.[0];
  return version !== undefined && version.localeCompare(TESTED_VERSION, 'en', { numeric: true }) < 0;
}

export function homeFolder({ env, home, cwd }: Host): string {
  return env.CLAUDE_CONFIG_DIR ? resolve(cwd, env.CLAUDE_CONFIG_DIR) : join(home, '.claude');
}

const events = (host: Host) => ({
  ...unmatched('SessionStart UserPromptSubmit Stop PreCompact SessionEnd'),
  PreToolUse: TOOL_MATCHER,
  PostToolUse: TOOL_MATCHER,
  PostToolUseFailure: TOOL_MATCHER,
  ...(isOlderThanTested(host) ? {} : RECENT_EVENTS),
});

export const installer = hookTableInstaller({
  agent: 'claude',
  ...singleFileLayout({ homeFolder, folder: '.claude', file: 'settings.json', events }),
  homeVariable: 'CLAUDE_CONFIG_DIR',
  timeout: 10,
  disablingSetting: 'disableAllHooks',
  nextStep: 'Nothing more to do: running sessions pick up the hooks within seconds.',
});
