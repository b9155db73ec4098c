import fs from 'node:fs';
import { Option } from 'commander';
import { parseSetting, settingKey, withSetting } from '../../../base/config/edit.ts';
import { loadConfig, projectConfigFile, type Scope, userConfigFile } from '../../../base/config/load.ts';
import type { Config } from '../../../base/config/settings.ts';
import { isSettingKey, isUserOnly, SETTING_KEYS } from '../../../base/config/settings.ts';
import { Refusal } from '../../../base/errors.ts';
import { tildePath } from '../../../base/host.ts';
import { JsonDocument } from '../../../base/json-document.ts';
import { printable } from '../../../base/text.ts';
import { findProject, projectAt } from '../../../store/locations.ts';
import { parseUserKeys } from '../../browser/keys/commands.ts';
import { loadTheme } from '../../browser/theme/load-theme.ts';
import { withActions } from '../actions.ts';
import type { CommandSpec, Invocation } from '../command.ts';

type Call = Invocation<{ scope?: Scope }>;

const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

function list({ host, out, options }: Call): void {
  const { config, sources, warnings } = loadConfig(host, findProject(host, host.cwd));
  for (const warning of warnings) out.tell(warning);
  if (options.json) out.json(config);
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
  const scope = options.scope ?? (key === 'enabled' ? 'project' : 'user');
  if (scope === 'project' && isSettingKey(key) && isUserOnly(key))
    throw new Refusal('invalid', `"${key}" cannot be set for a project.`, 'Leave out --scope.');
  return { scope, file: scope === 'project' ? projectConfigFile(projectAt(host, host.cwd)) : userConfigFile(host) };
}

function unset(call: Call, name: string): void {
  // A mistyped key that is in a file can be removed too.
  const isStray = (file: string) =>
    [[name], name.split('.')].some((path) => JsonDocument.read(file).get(path) !== undefined);
  const key = isSettingKey(name) || isStray(fileFor(call, name).file) ? name : settingKey(name);
  const { file } = fileFor(call, key);
  if (fs.existsSync(file)) JsonDocument.read(file).remove([key]).remove(key.split('.')).save();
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
  if (source && source !== scope && source !== 'user')
    out.tell(`Here it is overridden by ${source === 'project' ? '.rewind.json' : source}.`);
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
    '`set` writes your own file, except that `enabled` is set for this project.',
  ),
  summary: 'Read or change settings',
  examples: ['config list', 'config set tier aggressive', 'config set enabled false'],
  options: (command) =>
    void command.addOption(new Option('--scope <scope>', 'which file `set` writes').choices(['user', 'project'])),
};
