// Which events are captured, and which checkpoints are major. Pure: all that it knows is passed in.

import picomatch from 'picomatch';
import type { HookEvent } from '../../adapters/agents/events.ts';
import type { Config } from '../../base/config/settings.ts';
import type { Tier } from '../../base/config/tiers.ts';
import { SECOND } from '../../base/durations.ts';
import type { ToolCall, Trigger } from '../../store/entries.ts';

export interface EditFacts {
  readonly paths: readonly string[];
  /** How many characters it changes. */
  readonly size: number;
  readonly createsFile: boolean;
}

/** The times of the session's earlier edits, and of the latest that was major. */
export interface RecentEdits {
  readonly edits: readonly number[];
  readonly majorEdit?: number;
}

const includes = (list: readonly string[], word: string): boolean => list.includes(word);

export function captures(tier: Tier, trigger: HookEvent['trigger'], tool?: ToolCall['kind']): boolean {
  if (trigger === 'own-rewind') return true;
  return includes(tier.captures, tool === 'question' ? 'edit' : (tool ?? trigger));
}

/** A tier that skips some steps cannot say which step made a change. So each turn owns all that changes during it. */
export const isCoarse = (tier: Tier): boolean =>
  !['write', 'edit', 'shell'].every((kind) => includes(tier.captures, kind));

export const isAlwaysMajor = (tier: Tier, occasion: Trigger | HookEvent['trigger'] | 'shell-change'): boolean =>
  includes(tier.alwaysMajor, occasion);

/** A pattern without a slash is for a file's name, in any folder. */
function isCritical(path: string, patterns: readonly string[]): boolean {
  return patterns.some((pattern) => picomatch.isMatch(path, pattern, { dot: true, basename: !pattern.includes('/') }));
}

export function isMajorEdit(edit: EditFacts, recent: RecentEdits, tier: Tier, config: Config, now: number): boolean {
  if (edit.createsFile && tier.alwaysMajor.includes('new-file')) return true;
  const rules = tier.edits;
  if (!rules || edit.paths.length === 0 || (edit.size === 0 && !edit.createsFile)) return false;
  const isWithin = (time: number | undefined, seconds: number) =>
    time !== undefined && Math.abs(now - time) < seconds * SECOND;
  if (isWithin(recent.majorEdit, rules.cooldownSeconds)) return false;
  return (
    edit.size >= rules.minCharacters ||
    rules.everyFileCritical ||
    recent.edits.filter((time) => isWithin(time, rules.batchSeconds)).length + 1 >= rules.batchSize ||
    edit.paths.some((path) => isCritical(path, config.criticalFiles))
  );
}

const PROMPT_EXAMINED = 2000;

export function isRisky(prompt: string, tier: Tier, config: Config): boolean {
  const text = prompt.slice(0, PROMPT_EXAMINED);
  return tier.flagRiskyPrompts && config.riskyPatterns.some((pattern) => new RegExp(pattern, 'i').test(text));
}

/** The length of what differs between two texts, once their common start and end are set aside. */
export function changeSize(before: string, after: string): number {
  const shorter = Math.min(before.length, after.length);
  let start = 0;
  while (start < shorter && before[start] === after[start]) start++;
  let end = 0;
  while (end < shorter - start && before[before.length - 1 - end] === after[after.length - 1 - end]) end++;
  return Math.max(before.length, after.length) - start - end;
}
