import { parse } from 'jsonc-parser';
import { Refusal } from '../errors.ts';
import type { Host } from '../host.ts';
import { JsonDocument } from '../json-document.ts';
import { SETTING_SCHEMAS } from './schemas.ts';
import { DEFAULTS, isSettingKey, SETTING_KEYS, type SettingKey } from './settings.ts';
import { loadTier } from './tiers.ts';

export function settingKey(text: string): SettingKey {
  if (isSettingKey(text)) return text;
  const near = SETTING_KEYS.find((key) => key.toLowerCase().includes(text.toLowerCase()));
  const hint = near ? `Did you mean "${near}"?` : 'Run `rewind-tui config list` to see them all.';
  throw new Refusal('not-found', `There is no setting "${text}".`, hint);
}

/** Reads a value as typed on the command line: bare for text, JSON for everything else. */
export function parseSetting(host: Host, key: SettingKey, typed: string): unknown {
  const errors: Parameters<typeof parse>[1] = [];
  const value: unknown = typeof DEFAULTS[key] === 'string' ? typed : parse(typed, errors);
  const result = SETTING_SCHEMAS[key]().safeParse(errors.length > 0 ? typed : value);
  if (!result.success) {
    const example = `For example: rewind-tui config set ${key} '${exampleOf(key)}'`;
    throw new Refusal('invalid', `"${key}" must be ${result.error.issues[0]?.message}.`, example);
  }
  if (key === 'tier') loadTier(host, typed);
  return result.data;
}

function exampleOf(key: SettingKey): string {
  const value = DEFAULTS[key];
  return typeof value === 'string' ? value : JSON.stringify(Array.isArray(value) ? value.slice(0, 2) : value);
}

/** Returns the file's document with one setting changed. The caller saves it. */
export function withSetting(file: string, key: SettingKey, value: unknown): JsonDocument {
  const document = JsonDocument.read(file);
  const path = document.get([key]) === undefined ? key.split('.') : [key];
  return JSON.stringify(document.get(path)) === JSON.stringify(value) ? document : document.set(path, value);
}
