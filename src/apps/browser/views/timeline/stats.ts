// Which rows' line counts to ask for, and which to keep.

import type { Browser } from '../../browser.ts';
import type { ChangeSource } from '../../documents/spec.ts';
import type { StateUpdate } from '../../fetcher.ts';
import { layoutOf } from '../../layout.ts';
import type { Stats } from '../../queries/changes.ts';
import { mayHaveLost, rowSource } from '../../reader/sources.ts';
import type { State } from '../../state.ts';

/** Rows off the screen are counted a few at a time, so that a preview never waits long behind them. */
const COUNTED_AHEAD = 4;

function sourcesBetween({ list, filter }: State, from: number, to: number): ChangeSource[] {
  return list.entries
    .slice(Math.max(0, from), to)
    .flatMap((entry) =>
      'row' in entry && (entry.row.spans.length > 0 || mayHaveLost(entry.row)) ? [rowSource(entry.row, filter)] : [],
    );
}

/** Those of the rows on the screen, and of a screenful on each side. */
function nearbySources(state: State, height: number): ChangeSource[] {
  return sourcesBetween(state, state.listTop - height, state.listTop + height * 2);
}

function sourcesToCount(state: State, height: number, nearby: readonly ChangeSource[]): ChangeSource[] {
  const isMissing = ({ key }: ChangeSource) => !state.stats.has(key);
  const visible = sourcesBetween(state, state.listTop, state.listTop + height).filter(isMissing);
  return visible.length > 0 ? visible : nearby.filter(isMissing).slice(0, COUNTED_AHEAD);
}

function receiveStats(
  state: State,
  nearby: readonly ChangeSource[],
  asked: readonly ChangeSource[],
  found: readonly Stats[],
): Partial<State> {
  const fresh = new Map(asked.map(({ key }, index) => [key, found[index]]));
  const stats = new Map<string, Stats>();
  for (const { key } of nearby) {
    const known = fresh.get(key) ?? state.stats.get(key);
    if (known) stats.set(key, known);
  }
  return { stats };
}

export function askForStats({ state, ask }: Browser): Promise<StateUpdate> | undefined {
  const height = layoutOf(state).list?.height;
  if (state.views.length > 0 || !height) return undefined;
  const nearby = nearbySources(state, height);
  const wanted = sourcesToCount(state, height, nearby);
  if (wanted.length === 0) return undefined;
  return ask('stats', wanted).then((found) => (current) => receiveStats(current, nearby, wanted, found));
}
