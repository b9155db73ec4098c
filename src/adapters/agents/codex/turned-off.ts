// The settings in Codex's config.toml that turn hooks off: the feature as a whole, or one hook, as `/hooks` does it.

import { join } from 'node:path';
import { readText } from '../../../base/git-folders.ts';
import type { InstalledHook } from '../hooks/hook-layout.ts';
import type { Obstacle } from '../installer.ts';

/** An administrator's file, which overrides the others. */
const REQUIREMENTS = '/etc/codex/requirements.toml';
const MANAGED_ONLY = 'allow_managed_hooks_only';

/** Every `key = true` or `false`, in a table or an inline table, by its whole dotted name without quotes. */
function booleansIn(file: string): Map<string, boolean> {
  const booleans = new Map<string, boolean>();
  let table = '';
  for (const line of (readText(file) ?? '').replace(/["']/g, '').split('\n')) {
    const header = /^\s*\[+\s*(.*?)\s*\]+\s*(#.*)?$/.exec(line.trimEnd());
    const flag = /^\s*([^#=]+?)\s*=\s*(true|false)\b/.exec(line);
    const [, name, members = ''] = /^\s*([^#=]+?)\s*=\s*\{(.*)\}/.exec(line) ?? [];
    for (const [, key, value] of members.matchAll(/([\w-]+)\s*=\s*(true|false)\b/g))
      booleans.set(`${table}${name}.${key}`, value === 'true');
    if (header) table = `${header[1]}.`;
    else if (flag) booleans.set(`${table}${flag[1]}`, flag[2] === 'true');
  }
  return booleans;
}

function stateSetting({ file, event, position }: InstalledHook): string {
  const label = event.replace(/\B[A-Z]/g, '_$&').toLowerCase();
  return `hooks.state.${[file, label, ...position].join(':')}.enabled`;
}

export function turnedOff(home: string, project: string | null, hooks: readonly InstalledHook[]): Obstacle[] {
  const folders = ['/etc/codex', home, ...(project ? [join(project, '.codex')] : [])];
  const files = [...folders.map((folder) => join(folder, 'config.toml')), REQUIREMENTS];
  const configs = files.map((file) => ({ file, booleans: booleansIn(file) }));
  if (configs.at(-1)?.booleans.get(MANAGED_ONLY))
    return [{ kind: 'turned-off', file: REQUIREMENTS, setting: MANAGED_ONLY }];
  for (const setting of ['features.hooks', 'features.codex_hooks', ...hooks.map(stateSetting)]) {
    const last = configs.findLast(({ booleans }) => booleans.has(setting));
    if (last?.booleans.get(setting) === false) return [{ kind: 'turned-off', file: last.file, setting }];
  }
  return [];
}
