// The files in which the user says what must not be recorded. Taking an opt-out away would have the next hook record
// that, so an operation does so only if the user names the file.

import { optOutsIn } from '../../../base/config/load.ts';
import { lastName } from '../../../base/project-paths.ts';
import type { Change } from '../../../store/changes.ts';
import { ownRulesIn } from '../../../store/ignore-rules.ts';
import type { Store } from '../../../store/store.ts';

function barsIn(bytes: Buffer): { bars: string[]; exceptions: string[] } {
  const rules = ownRulesIn(bytes)
    .split(/\r?\n/)
    .filter((rule) => !/^\s*(#|$)/.test(rule));
  return {
    bars: rules.filter((rule) => !rule.startsWith('!')),
    exceptions: rules.filter((rule) => rule.startsWith('!')),
  };
}

export function dropsOptOut(store: Store, { path, before, after }: Change): boolean {
  const name = lastName(path);
  if (!before || (name !== '.rewindignore' && path !== '.rewind.json')) return false;
  const [now, then] = [store.content(before), after ? store.content(after) : Buffer.alloc(0)];
  if (name === '.rewind.json') {
    const kept = optOutsIn(then);
    return Object.entries(optOutsIn(now)).some(([key, value]) => value === false && kept[key] !== false);
  }
  const [present, planned] = [barsIn(now), barsIn(then)];
  const isLifted = planned.exceptions.some((rule) => !present.exceptions.includes(rule));
  return present.bars.some((rule) => isLifted || !planned.bars.includes(rule));
}
