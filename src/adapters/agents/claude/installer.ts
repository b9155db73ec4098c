import { join, resolve } from 'node:path';
import { listFolder } from '../../../base/files.ts';
import type { Host } from '../../../base/host.ts';
import { runProgram } from '../../../base/programs.ts';
import { isOlderVersion } from '../../../base/versions.ts';
import { type HookTable, singleFileLayout, unmatched } from '../hooks/hook-layout.ts';
import { hookTableInstaller } from '../hooks/hook-table.ts';
import { isTrue, turnedOffBy } from '../hooks/obstacles.ts';
import { areCurrent, planRemoval, planWriting } from '../hooks/owned-file.ts';
import type { Installer, Obstacle } from '../installer.ts';
import { TOOL_MATCHER } from './events.ts';
import { modFiles } from './mod-files.ts';

/** An event that a version does not know raises a dialog at every start. These are known to be in `TESTED_VERSION`. */
const RECENT_EVENTS = { ...unmatched('StopFailure Interrupt'), PermissionRequest: TOOL_MATCHER };
const TESTED_VERSION = '2.1.358';

function isOlderThanTested(host: Host): boolean {
  const printed = runProgram('claude', ['--version'], { env: host.env, timeout: 5000 }).stdout.toString();
  const version = /\d+\.\d+\.\d+/.exec(printed)?.[0];
  return version !== undefined && isOlderVersion(version, TESTED_VERSION);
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

const MANAGED_FOLDERS = ['/etc/claude-code', '/Library/Application Support/ClaudeCode'];
const MANAGED_SETTINGS = MANAGED_FOLDERS.map((folder) => join(folder, 'managed-settings.json'));

function turnedOff(host: Host, project: string | null): Obstacle[] {
  const additions = MANAGED_FOLDERS.map((folder) => join(folder, 'managed-settings.d')).flatMap((folder) =>
    listFolder(folder)
      .filter((name) => name.endsWith('.json'))
      .sort()
      .map((name) => join(folder, name)),
  );
  const managed = [...MANAGED_SETTINGS, ...additions, join(homeFolder(host), 'remote-settings.json')];
  const inProject = project
    ? ['settings.json', 'settings.local.json'].map((name) => join(project, '.claude', name))
    : [];
  const coversHooks = (value: unknown) => value === true || (Array.isArray(value) && value.includes('hooks'));
  return [
    ...turnedOffBy([join(homeFolder(host), 'settings.json'), ...inProject, ...managed], ['disableAllHooks'], isTrue),
    ...turnedOffBy(managed, ['allowManagedHooksOnly'], isTrue),
    ...turnedOffBy(managed, ['strictPluginOnlyCustomization'], coversHooks),
  ];
}

/** An agent that has moved to another project keeps the settings of the folder that it was started in. */
function otherTables({ env }: Host, project: string): HookTable[] {
  const files = [join(project, '.claude/settings.local.json'), ...MANAGED_SETTINGS];
  const start = env.CLAUDE_PROJECT_DIR;
  if (start && start !== project)
    files.push(join(start, '.claude/settings.json'), join(start, '.claude/settings.local.json'));
  return files.map((file) => ({ file, path: ['hooks'] }));
}

const hooks = hookTableInstaller({
  agent: 'claude',
  ...singleFileLayout({ homeFolder, folder: '.claude', file: 'settings.json', events }),
  homeVariable: 'CLAUDE_CONFIG_DIR',
  noteEvents: { 'session-start': 'SessionStart', prompt: 'UserPromptSubmit' },
  permissionEvent: 'PermissionRequest',
  afterEdits: { events: ['PostToolUse', 'PostToolBatch'], tools: ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'] },
  otherTables,
  timeout: 10,
  turnedOff,
  mergesEqualHooks: true,
  whenSilent: 'See `/hooks` in Claude Code. `--bare` and `--setting-sources` can leave hooks out.',
  nextStep: 'Running sessions pick up the hooks within seconds. For `/back` in one, type `/reload-plugins` there.',
});

const mod = modFiles(homeFolder);

export const installer: Installer = {
  ...hooks,
  planInstall: (host, scope) => [...hooks.planInstall(host, scope), ...planWriting(mod, host, scope)],
  planUninstall: (host, scope, originOf) => [
    ...planRemoval(mod, host, scope, originOf),
    ...hooks.planUninstall(host, scope, originOf),
  ],
  hasMod: (host, scope) => areCurrent(mod, host, scope),
};
