import type * as z from 'zod/mini';
import type { SETTING_SCHEMAS } from './schemas.ts';

export type SettingKey = keyof typeof SETTING_SCHEMAS;

/** Every setting, by its dotted name. */
export type Config = { readonly [Key in SettingKey]: z.infer<ReturnType<(typeof SETTING_SCHEMAS)[Key]>> };

export const DEFAULTS: Config = {
  enabled: true,
  tier: 'balanced',
  criticalFiles: [
    'package.json',
    'requirements.txt',
    'Dockerfile',
    'docker-compose.yml',
    'tsconfig.json',
    '*.config.{js,ts}',
  ],
  riskyPatterns: [
    'refactor all',
    'delete.*files',
    'migrate all',
    'convert all',
    'rewrite.*all',
    '\\b(refactor|delete|remove|drop|migrate|convert|rewrite|rename|replace|upgrade|reformat|move|port)\\b.{0,40}\\b(all|every|everything|everywhere|entire|whole|across)\\b',
    '\\b(wipe|purge|nuke|restructure|reorgani[sz]e|rip out)\\b',
    'from scratch|start over|rm -rf|reset --hard|git clean|force.push',
  ],
  'limits.fileMegabytes': 25,
  'limits.projectFiles': 200_000,
  'limits.projectMegabytes': 4096,
  'limits.payloadMegabytes': 64,
  'private.enabled': true,
  'private.fileMegabytes': 25,
  'private.megabytes': 200,
  'private.files': 5000,
  'git.megabytes': 1024,
  'retention.checkpoints': 1000,
  'retention.days': 30,
  'retention.megabytes': 2048,
  'retention.alwaysDays': 7,
  'retention.safetyDays': 30,
  'history.enabled': true,
  'notes.enabled': true,
  'sync.origin': '',
  contextThresholds: [70, 85],
  'recorder.enabled': true,
  'recorder.idleSeconds': 1800,
  'recorder.debounceMilliseconds': 300,
  'recorder.rescanSeconds': 300,
  'browser.theme': 'default',
  'browser.ascii': false,
  'browser.mouse': false,
  'browser.keys': {},
};

export const SETTING_KEYS = Object.keys(DEFAULTS) as readonly SettingKey[];
export const isSettingKey = (key: string): key is SettingKey => Object.hasOwn(DEFAULTS, key);

/**
 * Settings that a project's `.rewind.json` may not set. That file arrives with a clone, so someone else may have
 * written it, and it must not rebind the user's keys, delete their history or choose their name for a sync.
 */
export const isUserOnly = (key: SettingKey): boolean => /^(browser|retention|sync)\./.test(key);

export const MEGABYTE = 1024 * 1024;
