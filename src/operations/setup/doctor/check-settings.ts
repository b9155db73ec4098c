// What the agents' settings show about the hooks. These checks are quick, so `status` makes them too.

import fs from 'node:fs';
import type { Adapter } from '../../../adapters/agents/adapter.ts';
import type { InstallScope, Obstacle } from '../../../adapters/agents/installer.ts';
import { dataFolder, type Host, tildePath } from '../../../base/host.ts';
import { hasHooks, scopesAt } from '../install.ts';
import { installLauncher, launcherFiles } from '../launcher.ts';
import type { Finding } from './finding.ts';

export const hooksCheck = ({ title }: Adapter): string => `${title} hooks`;
export const initCommand = (scope: InstallScope): string => `rewind-tui init${scope ? ' --scope project' : ''}`;

function describe(host: Host, obstacle: Obstacle): Omit<Finding, 'check'> {
  const name = (path: string) => tildePath(host, path);
  switch (obstacle.kind) {
    case 'turned-off':
      return {
        level: 'problem',
        message: `"${obstacle.setting}" in ${name(obstacle.file)} turns them off.`,
        advice: /managed|remote-settings|requirements/.test(obstacle.file)
          ? 'Ask whoever manages it. Until then, `rewind-tui start --watch` records the files alone.'
          : 'Remove that setting.',
      };
    case 'misdirected':
      return {
        level: 'problem',
        message: `The line in ${name(obstacle.file)} leads to ${name(obstacle.folder)}, but the data folder is ${name(dataFolder(host))}.`,
        advice: `Run \`${initCommand(obstacle.scope)}\`, or put XDG_DATA_HOME right.`,
      };
    case 'duplicated':
      return {
        level: 'warning',
        message: `The hook for ${obstacle.event} is listed twice, in ${obstacle.files.map(name).join(' and ')}, so an event may be recorded twice.`,
        advice: `Remove one${obstacle.files.length > 1 ? ', for instance by `rewind-tui uninstall --scope project`' : ''}.`,
      };
  }
}

/** The hooks are in the agent's usual folder, and a variable has it look in another. */
function checkMovedHome(host: Host, adapter: Adapter): Finding[] {
  const { installer } = adapter;
  const variable = installer.homeVariable;
  if (!variable || !host.env[variable]) return [];
  const usual = { ...host, env: { ...host.env, [variable]: undefined } };
  if (!installer.isInstalled(usual, null, () => {})) return [];
  const [from, to] = [usual, host].map((one) => tildePath(host, installer.homeFolder(one)));
  return [
    {
      check: hooksCheck(adapter),
      level: 'problem',
      message: `They are in ${from}, but ${variable} has moved the agent's folder to ${to}.`,
      advice: 'Run `rewind-tui init` with that variable set.',
    },
  ];
}

export function checkSettings(host: Host, adapter: Adapter, root: string | null): Finding[] {
  if (!hasHooks(host, adapter, root, () => {})) return checkMovedHome(host, adapter);
  const check = hooksCheck(adapter);
  const obstacles = adapter.installer.obstacles(host, scopesAt(root));
  const findings: Finding[] = obstacles.map((obstacle) => ({ check, ...describe(host, obstacle) }));
  const missing = Object.values(launcherFiles(host)).find((file) => !fs.existsSync(file));
  if (!missing) return findings;
  const message = `They need ${tildePath(host, missing)}, which is missing.`;
  return [
    ...findings,
    { check, level: 'problem', message, advice: 'Run `rewind-tui init`.', fix: () => installLauncher(host) },
  ];
}
