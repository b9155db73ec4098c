// Which of a turn's steps are listed, and how its commands ended.
import { type CommandResult, type Followed, type Row, recordedResult } from '../../../../operations/index.ts';
import { pinsOn } from './labels.ts';

/** What the query thread has found out about a turn's steps, by their keys. */
export interface TurnDetails {
  readonly version: string;
  /** For the commands whose hooks did not say. */
  readonly results: ReadonlyMap<string, CommandResult>;
  /** How many lines each changed. */
  readonly sizes: ReadonlyMap<string, number>;
}

export interface StepFacts {
  readonly timeline: Followed;
  readonly details: ReadonlyMap<string, TurnDetails>;
}

/** A turn with no more changing steps than this shows them all. */
export const FEW_STEPS = 6;
/** The smaller steps together have at most this share of a turn's lines. */
const FOLDED_SHARE = 0.25;
const LARGEST_FOLDED = 20;

export const isInProgress = ({ timeline }: Pick<StepFacts, 'timeline'>, { kind, checkpoint }: Row): boolean =>
  !!checkpoint &&
  timeline.agents.some(({ turn, steps }) => (kind === 'turn' ? turn === checkpoint.id : steps.includes(checkpoint.id)));

export function resultOf({ details }: StepFacts, turn: Row, { run, key }: Row): CommandResult {
  return (run && recordedResult(run)) ?? details.get(turn.key)?.results.get(key) ?? 'unknown';
}

const lastCheckOf = (turn: Row): Row | undefined =>
  turn.steps.findLast(({ run, rewound }) => run?.check && rewound === turn.rewound);

/** In `npm test | tail` the exit status is that of `tail`, so the result of such a check is unknown. */
export function checkResult(known: StepFacts, turn: Row, step = lastCheckOf(turn)): CommandResult {
  return step?.run?.check && !step.run.check.isMasked ? resultOf(known, turn, step) : 'unknown';
}

/** These have a row whether or not they changed anything. */
export function mustShow(known: StepFacts, turn: Row, step: Row): boolean {
  if (isInProgress(known, step) || resultOf(known, turn, step) === 'failed' || step === lastCheckOf(turn)) return true;
  return step.rewound !== turn.rewound ? step.spans.length > 0 : pinsOn(step, known.timeline.pins).length > 0;
}

/**
 * The steps to sum up in one row: the smallest, up to `FOLDED_SHARE` of the lines. It is empty until the sizes have
 * been fetched.
 */
export function smallerSteps(known: StepFacts, turn: Row, steps: readonly Row[]): Set<Row> {
  const sizes = known.details.get(turn.key)?.sizes;
  const changing = steps.filter(({ spans }) => spans.length > 0);
  if (!sizes || changing.length <= FEW_STEPS) return new Set();
  const sizeOf = ({ key }: Row) => sizes.get(key) ?? Infinity;
  let allowance = FOLDED_SHARE * changing.reduce((total, { key }) => total + (sizes.get(key) ?? 0), 0);
  const smaller = new Set<Row>();
  for (const step of changing.filter((one) => sizeOf(one) <= LARGEST_FOLDED).sort((a, b) => sizeOf(a) - sizeOf(b))) {
    if (mustShow(known, turn, step) || (step === changing.at(-1) && isInProgress(known, turn))) continue;
    allowance -= sizeOf(step);
    if (allowance >= 0) smaller.add(step);
  }
  return smaller.size > 1 ? smaller : new Set();
}
