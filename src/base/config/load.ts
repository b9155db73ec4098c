import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { decodeText } from '../decode.ts';
import { readIfFile } from '../files.ts';
import { repositoryAt } from '../git-folders.ts';
import { configFolder, type Host } from '../host.ts';
import { isJsonObject, JsonDocument } from '../json-document.ts';
import { checked, SETTING_SCHEMAS } from './schemas.ts';
import {
  type Config,
  DEFAULTS,
  isOptOut,
  isSettingKey,
  isUserOnly,
  SETTING_KEYS,
  type SettingKey,
} from './settings.ts';

/** `project` is the file that a repository may bring with it. `local` is the user's own for one project. */
export type Scope = 'user' | 'project' | 'local';
export type SettingSource = Scope | 'default' | 'CHECKPOINT_TIER';

export const userConfigFile = (host: Host): string => join(configFolder(host), 'config.json');
export const projectConfigFile = (root: string): string => join(root, '.rewind.json');

/**
 * The last is the one to write. In a repository it lies in `.git`, where it is never committed and moves with the project.
 * A linked worktree has its own, and the main one's too.
 */
export function localConfigFiles(host: Host, root: string): string[] {
  const repository = repositoryAt(root);
  const folders = new Set(repository ? [repository.commonFolder, repository.gitFolder] : []);
  return [configFileByPath(host, root), ...[...folders].map((folder) => join(folder, 'rewind-tui.json'))];
}

const configFileByPath = (host: Host, root: string): string =>
  join(configFolder(host), 'projects', `${createHash('sha1').update(root).digest('hex')}.json`);

/** The settings of a folder that has no repository follow it to a new path, unless that has its own. */
export function moveLocalConfig(host: Host, from: string, to: string): void {
  const [old, moved] = [configFileByPath(host, from), configFileByPath(host, to)];
  if (fs.existsSync(old) && !fs.existsSync(moved)) fs.renameSync(old, moved);
}

export interface LoadedConfig {
  readonly config: Config;
  readonly sources: Readonly<Partial<Record<SettingKey, SettingSource>>>;
  /** One for each key that was ignored. An unknown key is not an error, since a later version may know it. */
  readonly warnings: readonly string[];
}

type Values = Record<string, unknown>;

function readSettings(document: JsonDocument, scope: Scope): { values: Values; warnings: string[] } {
  const values: Values = {};
  const warnings: string[] = [];
  const visit = (object: Values, at: readonly string[]): void => {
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

/** The parser passes over a missing comma or brace, but not a word that has the wrong quotes, or none. */
function withQuotes(text: string): string {
  return text
    .replace(/['‘’“”]/g, '"')
    .replace(/"[^"\n]*"|\/\/.*|\b([a-z][\w.]*)/gi, (all, word?: string) => (word ? `"${word}"` : all))
    .replace(/enabled"\s*[:=]?/g, 'enabled":');
}

/** The opt-outs that can be made out in a settings file, however broken it is. */
export function optOutsIn(bytes: Buffer): Values {
  const found: Values = {};
  const visit = (value: unknown, key: string): void => {
    if (isJsonObject(value)) {
      for (const [name, inner] of Object.entries(value)) visit(inner, key ? `${key}.${name}` : name);
    } else if (/^(false|no|off|0)$/i.test(String(value)) && [key, `${key}.enabled`].some(isSwitch)) {
      found[isSwitch(key) ? key : `${key}.enabled`] = false;
    } else if (isSettingKey(key) && isOptOut(key) && SETTING_SCHEMAS[key]().safeParse(value).success) {
      found[key] = value;
    }
  };
  visit(parse(withQuotes(decodeText(bytes.subarray(0, 65_536))?.replace(/^\ufeff/, '') ?? '')), '');
  return found;
}

const isSwitch = (key: string): boolean => isSettingKey(key) && key.endsWith('enabled');

function readLayer(scope: Scope, file: string, onBroken?: (error: unknown) => void) {
  try {
    return readSettings(JsonDocument.read(file), scope);
  } catch (error) {
    if (!onBroken) throw error;
    onBroken(error);
  }
  try {
    return { values: optOutsIn(readIfFile(file) ?? Buffer.alloc(0)), warnings: [] };
  } catch {
    // Nothing can be read, so it may have said anything.
    return { values: { 'private.enabled': false }, warnings: [] };
  }
}

/**
 * Defaults, then the user's file, the project's, the user's for this project, and `CHECKPOINT_TIER`. A broken file is an
 * error, unless `onBroken` is given: then it is reported there and only its opt-outs count, for a hook must go on recording.
 */
export function loadConfig(host: Host, root: string | null, onBroken?: (error: unknown) => void): LoadedConfig {
  const values: Values = {};
  const sources: Record<string, SettingSource> = {};
  const warnings: string[] = [];
  const add = (scope: Scope, file: string): void => {
    const layer = readLayer(scope, file, onBroken);
    warnings.push(...layer.warnings);
    for (const [key, value] of Object.entries(layer.values)) {
      const isOverruled = scope === 'project' && isOptOut(key) && Number(value) > Number(values[key] ?? Infinity);
      if (isOverruled) warnings.push(`${file}: "${key}" is ignored, since your own settings allow less.`);
      else [values[key], sources[key]] = [value, scope];
    }
  };
  add('user', userConfigFile(host));
  if (root) add('project', projectConfigFile(root));
  for (const file of root ? localConfigFiles(host, root) : []) add('local', file);
  if (host.env.CHECKPOINT_TIER) [values.tier, sources.tier] = [host.env.CHECKPOINT_TIER, 'CHECKPOINT_TIER'];
  return { config: { ...DEFAULTS, ...values, chosen: Object.keys(values) }, sources, warnings };
}
