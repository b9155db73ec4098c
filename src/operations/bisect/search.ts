// Which states to try, and in what order.
//
// Code is often broken in mid-turn and mended before the turn ends, so a plain binary search would stop at the wrong
// step. With `|` for the end of a turn:
//
//   pass | fail pass | fail pass FAIL fail | fail |
//
// The ends of turns are searched first. Then the guilty turn is read from its end backwards, to find the capitals.

export type Verdict = 'pass' | 'fail' | 'skip';

/** States are known by their place on the line. */
export interface Trials {
  /** It runs the command only for a state that has not been tried. */
  verdict(state: number): Promise<Verdict>;
  known(state: number): Verdict | undefined;
  failAlike(a: number, b: number): boolean;
}

export interface Range {
  readonly good: number;
  readonly bad: number;
}

/** A turn with more states than this is halved first. */
const LONGEST_WALK = 8;
/** Each try goes this many times as far back as the last. */
const STRIDE = 4;

export const between = ({ good, bad }: Range): number[] =>
  Array.from({ length: bad - good - 1 }, (_, index) => good + 1 + index);

/** The untried state that is furthest from any tried one. Age is on a log scale, which favours recent states. */
function leastKnown(trials: Trials, oldestFirst: readonly number[]): number | undefined {
  const ages = oldestFirst.map((state, index) => ({ state, age: Math.log(oldestFirst.length - index + STRIDE) }));
  const tried = ages.filter(({ state }) => trials.known(state));
  let best: { state?: number; distance: number } = { distance: 0 };
  for (const { state, age } of ages) {
    const distance = tried.reduce((least, other) => Math.min(least, Math.abs(other.age - age)), Infinity);
    if (distance > best.distance) best = { state, distance };
  }
  return best.state;
}

/** Looks among `earlier`, which is oldest first, for a recent state that passes. */
export async function findGood(trials: Trials, earlier: readonly number[]): Promise<number | undefined> {
  for (let back = 1; ; back *= STRIDE) {
    const state = earlier.at(-Math.min(back, earlier.length));
    if (state !== undefined && (await trials.verdict(state)) === 'pass') return state;
    if (back >= earlier.length) break;
  }
  // The oldest states may fail only because the test had not been written yet, or needed other dependencies.
  for (let tries = 0; tries < 4 + 2 * Math.log2(earlier.length); tries++) {
    const state = leastKnown(trials, earlier);
    if (state === undefined || (await trials.verdict(state)) === 'pass') return state;
  }
  return undefined;
}

export async function halve(trials: Trials, range: Range, isEligible: (state: number) => boolean): Promise<Range> {
  let { good, bad } = range;
  for (;;) {
    const open = between({ good, bad }).filter((state) => isEligible(state) && trials.known(state) !== 'skip');
    const middle = open[open.length >> 1];
    if (middle === undefined) return { good, bad };
    const verdict = await trials.verdict(middle);
    if (verdict === 'pass') good = middle;
    if (verdict === 'fail') bad = middle;
  }
}

async function walkBack(trials: Trials, range: Range): Promise<Range> {
  let { bad } = range;
  for (const state of between(range).reverse()) {
    const verdict = await trials.verdict(state);
    if (verdict === 'pass') return { good: state, bad };
    if (verdict === 'fail') bad = state;
  }
  return { good: range.good, bad };
}

/** Narrows one turn to the step from which it stays broken. */
export async function findStep(trials: Trials, turn: Range): Promise<Range> {
  if (between(turn).length <= LONGEST_WALK) return walkBack(trials, turn);
  const found = await halve(trials, turn, () => true);
  return trials.failAlike(found.bad, turn.bad) ? found : walkBack(trials, { good: found.good, bad: turn.bad });
}
