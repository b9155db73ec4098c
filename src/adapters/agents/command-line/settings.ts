// Turns the settings that an agent is to have into flags, in the place of those that it was started with.

import type { AgentSettings } from '../../../store/entries.ts';

export interface SettingFlags {
  /** The flags, separated by spaces, that would contradict `words`. */
  readonly replaces: string;
  readonly words: readonly string[];
}

/** Each function is given the value and the agent's present arguments. It returns null for a value that has no flag. */
export type SettingSyntax = {
  readonly [Name in keyof AgentSettings]: (value: string, args: readonly string[]) => SettingFlags | null;
};

/** A value comes from the journal, which may have come from another machine, so it must not be able to act as a flag. */
const PLAIN_VALUE = /^\w[\w.:/@[\]-]{0,199}$/;

export function flagsForSettings(
  syntax: SettingSyntax,
  settings: AgentSettings,
  args: readonly string[],
): SettingFlags {
  const chosen = (['mode', 'model', 'effort'] as const).flatMap((name) => {
    const value = settings[name];
    if (value === undefined || !PLAIN_VALUE.test(value)) return [];
    return syntax[name]?.(value, args) ?? [];
  });
  return { replaces: chosen.map(({ replaces }) => replaces).join(' '), words: chosen.flatMap(({ words }) => words) };
}

/**
 * Compares modes by a list that has the strictest first. Nothing is known of what a mode outside the list allows, so
 * `asking`, the mode in which the agent asks before it acts, stands in for it.
 */
export function stricterOf(modes: readonly string[], asking: string): (a: string, b: string) => string {
  const known = (mode: string) => (modes.includes(mode) ? mode : asking);
  return (a, b) => {
    if (a === b) return a;
    return modes.indexOf(known(a)) <= modes.indexOf(known(b)) ? known(a) : known(b);
  };
}
