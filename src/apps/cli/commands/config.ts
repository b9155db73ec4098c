import fs from 'node:fs';
import { Option } from 'commander';
import { parseSetting, settingKey, withSetting } from '../../../base/config/edit.ts';
import {
  loadConfig,
  localConfigFiles,
  projectConfigFile,
  type Scope,
  userConfigFile,
} from '../../../base/config/load.ts';
import type { Config } from '../../../base/config/settings.ts';
import { isSettingKey, isUserOnly, SETTING_KEYS, type SettingKey } from '../../../base/config/settings.ts';
import { Refusal } from '../../../base/errors.ts';
import { tildePath } from '../../../base/host.ts';
import { JsonDocument } from '../../../base/json-document.ts';
import { printable } from '../../../base/text.ts';
import { findProject, projectAt } from '../../../operations/index.ts';
import { parseUserKeys } from '../../browser/keys/commands.ts';
import { loadTheme } from '../../browser/theme/load-theme.ts';
import { withActions } from '../actions.ts';
import type { CommandSpec, Invocation } from '../command.ts';

type Call = Invocation<{ scope?: Scope }>;

const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

const OVERRIDERS: Readonly<Record<string, string>> = {
  user: 'your own settings',
  project: '.rewind.json',
  local: 'your settings for this project',
};

function list({ host, out, options }: Call): void {
  const { config, sources, warnings } = loadConfig(host, findProject(host, host.cwd));
  for (const warning of warnings) out.tell(warning);
  if (options.json) out.json(Object.fromEntries(SETTING_KEYS.map((key) => [key, config[key]])));
  else
    out.print(
      SETTING_KEYS.map(
        (key) =>
          `${key} = ${printable(asText(config[key]))}${sources[key] ? out.style('dim', `  (${sources[key]})`) : ''}`,
      ),
    );
}

function get({ host, out, options }: Call, name: string): void {
  const value = loadConfig(host, findProject(host, host.cwd)).config[settingKey(name)];
  if (options.json) out.json(value);
  else out.print([printable(asText(value))]);
}

function fileFor({ host, options }: Call, key: string): { scope: Scope; file: string } {
  const scope = options.scope ?? (key === 'enabled' ? 'local' : 'user');
  if (scope !== 'user' && isSettingKey(key) && isUserOnly(key))
    throw new Refusal('invalid', `"${key}" cannot be set for a project.`, 'Leave out --scope.');
  if (scope === 'user') return { scope, file: userConfigFile(host) };
  const root = projectAt(host, host.cwd);
  return { scope, file: (scope === 'local' && localConfigFiles(host, root).at(-1)) || projectConfigFile(root) };
}

function unset(call: Call, name: string): void {
  // A mistyped key that is in a file can be removed too.
  const isStray = (file: string) =>
    [[name], name.split('.')].some((path) => JsonDocument.read(file).get(path) !== undefined);
  const key = isSettingKey(name) || isStray(fileFor(call, name).file) ? name : settingKey(name);
  const { scope, file } = fileFor(call, key);
  // It may have been set before the folder became a repository.
  const files = scope === 'local' ? localConfigFiles(call.host, projectAt(call.host, call.host.cwd)).slice(0, 1) : [];
  for (const each of [file, ...files].filter((path) => fs.existsSync(path)))
    JsonDocument.read(each).remove([key]).remove(key.split('.')).save();
  const source = loadConfig(call.host, findProject(call.host, call.host.cwd), () => {}).sources[key as SettingKey];
  if (source === 'project') call.out.tell('It is still set in .rewind.json. For that file, add --scope project.');
  if (call.options.json) call.out.json({ key, file });
  else call.out.print([printable(`${key} is not set in ${tildePath(call.host, file)}.`)]);
}

function set(call: Call, name: string, typed: string): void {
  const { host, out, options } = call;
  const key = settingKey(name);
  const value = parseSetting(host, key, typed);
  // Either of these refuses what would keep the browser from opening.
  if (key === 'browser.theme') loadTheme(host, typed);
  if (key === 'browser.keys') parseUserKeys(value as Config[typeof key]);
  const { scope, file } = fileFor(call, key);
  withSetting(file, key, value).save();
  const source = loadConfig(host, findProject(host, host.cwd), () => {}).sources[key];
  if (source && source !== scope) out.tell(`Here it is overridden by ${OVERRIDERS[source] ?? source}.`);
  if (options.json) out.json({ key, value, file });
  else out.print([printable(`Set ${key} to ${asText(value)} in ${tildePath(host, file)}.`)]);
}

export const config: CommandSpec<{ scope?: Scope }> = {
  ...withActions<Call['options']>(
    'config',
    {
      list: { words: '', run: list },
      get: { words: 'KEY', run: get },
      set: { words: 'KEY VALUE', run: set },
      unset: { words: 'KEY', run: unset },
    },
    '`set` writes your own file, except that `enabled` is set for this project alone, in a file that git does not commit.',
  ),
  summary: 'Read or change settings',
  examples: ['config list', 'config set tier aggressive', 'config set enabled false'],
  options: (command) =>
    void command.addOption(
      new Option('--scope <scope>', 'which file `set` writes').choices(['user', 'project', 'local']),
    ),
};
