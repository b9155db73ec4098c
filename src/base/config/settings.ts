import type * as z from 'zod/mini';
import type { SETTING_SCHEMAS } from './schemas.ts';

export type SettingKey = keyof typeof SETTING_SCHEMAS;

/** Every setting, by its dotted name. */
export type Settings = { readonly [Key in SettingKey]: z.infer<ReturnType<(typeof SETTING_SCHEMAS)[Key]>> };

export interface Config extends Settings {
  /** The settings that someone has given. A few mean more then than their default does. */
  readonly chosen: readonly string[];
}

export const DEFAULTS: Settings = {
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
  'limits.fileMegabytes': 256,
  'limits.projectFiles': 200_000,
  'limits.projectMegabytes': 4096,
  'limits.payloadMegabytes': 64,
  'private.enabled': true,
  'private.fileMegabytes': 256,
  'private.megabytes': 1024,
  'private.files': 5000,
  'git.megabytes': 1024,
  'retention.checkpoints': 1000,
  'retention.days': 30,
  'retention.megabytes': 2048,
  'retention.totalMegabytes': 10_240,
  'retention.alwaysDays': 7,
  'retention.safetyDays': 30,
  'history.enabled': true,
  'notes.enabled': true,
  'notes.flags': true,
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

/** Settings that say what may be recorded. A project's file may lower what the user has chosen, and never raise it. */
export const isOptOut = (key: string): boolean => /(^|\.)enabled$|^(private|limits|git|notes)\./.test(key);

export const MEGABYTE = 1024 * 1024;

/** The most that git should be handed as one file. */
export const LARGEST_IN_TREE = 25 * MEGABYTE;

/** A larger file is kept in pieces beside the tree, up to the limit. A limit that has been chosen is the tree's own. */
export function largestInTree(config: Config): number {
  return config.chosen.includes('limits.fileMegabytes') ? config['limits.fileMegabytes'] * MEGABYTE : LARGEST_IN_TREE;
}
