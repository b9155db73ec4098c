import { join, resolve } from 'node:path';
import type { Host } from '../../../base/host.ts';
import { runProgram } from '../../../base/programs.ts';
import type { HookTable } from '../hooks/hook-table.ts';
import { hookTableInstaller, singleFileLayout, unmatched } from '../hooks/hook-table.ts';
import { TOOL_MATCHER } from './events.ts';

/** An event that a version does not know raises a dialog at every start. These are known to be in `TESTED_VERSION`. */
const RECENT_EVENTS = { ...unmatched('StopFailure Interrupt'), PermissionRequest: TOOL_MATCHER };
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

const MANAGED_SETTINGS = [
  '/etc/claude-code/managed-settings.json',
  '/Library/Application Support/ClaudeCode/managed-settings.json',
];

/** An agent that has moved to another project keeps the settings of the folder that it was started in. */
function otherTables({ env }: Host, project: string): HookTable[] {
  const files = [join(project, '.claude/settings.local.json'), ...MANAGED_SETTINGS];
  const start = env.CLAUDE_PROJECT_DIR;
  if (start && start !== project)
    files.push(join(start, '.claude/settings.json'), join(start, '.claude/settings.local.json'));
  return files.map((file) => ({ file, path: ['hooks'] }));
}

export const installer = hookTableInstaller({
  agent: 'claude',
  ...singleFileLayout({ homeFolder, folder: '.claude', file: 'settings.json', events }),
  homeVariable: 'CLAUDE_CONFIG_DIR',
  noteEvents: { 'session-start': 'SessionStart', prompt: 'UserPromptSubmit' },
  releasedMatcher: 'Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell|mcp__.*',
  permissionEvent: 'PermissionRequest',
  afterEdits: { events: ['PostToolUse', 'PostToolBatch'], tools: ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'] },
  otherTables,
  timeout: 10,
  disablingSetting: 'disableAllHooks',
  nextStep: 'Nothing more to do: running sessions pick up the hooks within seconds.',
});
