import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { readIfFile } from '../files.ts';
import { configFolder, type Host } from '../host.ts';
import { isJsonObject, JsonDocument } from '../json-document.ts';
import { checked, SETTING_SCHEMAS } from './schemas.ts';
import { type Config, DEFAULTS, isSettingKey, isUserOnly, SETTING_KEYS, type SettingKey } from './settings.ts';

export type Scope = 'user' | 'project';
export type SettingSource = Scope | 'default' | 'CHECKPOINT_TIER';

export const userConfigFile = (host: Host): string => join(configFolder(host), 'config.json');
export const projectConfigFile = (root: string): string => join(root, '.rewind.json');

export interface LoadedConfig {
  readonly config: Config;
  readonly sources: Readonly<Partial<Record<SettingKey, SettingSource>>>;
  /** One for each key that was ignored. An unknown key is not an error, since a later version may know it. */
  readonly warnings: readonly string[];
}

function readSettings(document: JsonDocument, scope: Scope): { values: Partial<Config>; warnings: string[] } {
  const values: Record<string, unknown> = {};
  const warnings: string[] = [];
  const visit = (object: Record<string, unknown>, at: readonly string[]): void => {
    for (const [name, value] of Object.entries(object)) {
      const path = [...at, name];
      const key = path.join('.');
      if (isSettingKey(key)) {
        const allowed = scope === 'user' || !isUserOnly(key);
        if (allowed) values[key] = checked(SETTING_SCHEMAS[key](), value, document, path);
        else warnings.push(document.refuse(path, `"${key}" is ignored in a project's file`).message);
      } else if (SETTING_KEYS.some((known) => known.startsWith(`${key}.`))) {
        if (!isJsonObject(value)) throw document.refuse(path, `"${key}" must be an object, in { }`);
        visit(value, path);
      } else if (key !== '$schema') {
        warnings.push(document.refuse(path, `there is no setting "${key}"`).message);
      }
    }
  };
  visit(document.value, []);
  return { values, warnings };
}

/**
 * Looks for `"enabled": false` in a file that is broken, so that a mistake elsewhere in it does not turn recording on.
 */
function turnsOff(file: string): boolean {
  try {
    return parse(readIfFile(file)?.toString('utf8', 0, 65_536) ?? '')?.enabled === false;
  } catch {
    return false;
  }
}

/**
 * Defaults, then the user's file, then the project's, then `CHECKPOINT_TIER`. A broken file is an error, unless
 * `onBroken` is given: then it is reported there and left out, for a hook must go on recording.
 */
export function loadConfig(host: Host, root: string | null, onBroken?: (error: unknown) => void): LoadedConfig {
  const tier = host.env.CHECKPOINT_TIER;
  const layer = (source: Scope, file: string) => {
    try {
      return { source, ...readSettings(JsonDocument.read(file), source) };
    } catch (error) {
      if (!onBroken) throw error;
      onBroken(error);
      return { source, values: turnsOff(file) ? { enabled: false } : {}, warnings: [] };
    }
  };
  const layers = [
    layer('user', userConfigFile(host)),
    ...(root ? [layer('project', projectConfigFile(root))] : []),
    ...(tier ? [{ source: 'CHECKPOINT_TIER' as const, values: { tier }, warnings: [] }] : []),
  ];
  return {
    config: Object.assign({}, DEFAULTS, ...layers.map(({ values }) => values)),
    sources: Object.fromEntries(
      layers.flatMap(({ source, values }) => Object.keys(values).map((key) => [key, source])),
    ),
    warnings: layers.flatMap(({ warnings }) => warnings),
  };
}
