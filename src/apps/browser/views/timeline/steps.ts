// Which of a turn's steps are listed, and how its commands ended.
import {
  type CommandResult,
  type Flag,
  type Followed,
  type ReadResult,
  type Row,
  recordedResult,
  type TurnReport,
} from '../../../../operations/index.ts';
import { pinsOn } from './labels.ts';

/** What the query thread has found out about a turn's steps, by their keys. */
export interface TurnDetails {
  readonly version: string;
  /** For the commands whose hooks did not say. */
  readonly results: ReadonlyMap<string, ReadResult>;
  readonly report: TurnReport;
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
  return (run && recordedResult(run)) ?? details.get(turn.key)?.results.get(key)?.result ?? 'unknown';
}

const lastCheckOf = (turn: Row): Row | undefined =>
  turn.steps.findLast(({ run, rewound }) => run?.check && rewound === turn.rewound);

/** Of a turn, or of one of its steps. */
export function flagsOn({ details }: Pick<StepFacts, 'details'>, turn: Row, row: Row): Flag[] {
  const flags = details.get(turn.key)?.report.flags ?? [];
  return flags.filter(({ step }) => row === turn || (step === row.checkpoint?.id && !row.commit));
}

/** Of a step, or without one of a turn's last test or build. Tests that passed on other code say nothing of the turn. */
export function checkResult(known: StepFacts, turn: Row, own?: Row): CommandResult {
  const step = own ?? lastCheckOf(turn);
  const result = step?.run?.check ? resultOf(known, turn, step) : 'unknown';
  const isStale = !own && flagsOn(known, turn, turn).some(({ kind }) => kind === 'tests-stale');
  return isStale && result === 'passed' ? 'unknown' : result;
}

/** That is where an agent mends the code, or else the test. */
function isEditAfterFailure(known: StepFacts, turn: Row, step: Row): boolean {
  if (step.spans.length === 0) return false;
  const earlier = turn.steps
    .slice(0, turn.steps.indexOf(step))
    .findLast(({ spans, run }) => spans.length > 0 || run?.check);
  return !!earlier && checkResult(known, turn, earlier) === 'failed';
}

/** These have a row whether or not they changed anything. */
export function mustShow(known: StepFacts, turn: Row, step: Row): boolean {
  if (isInProgress(known, step) || resultOf(known, turn, step) === 'failed' || step === lastCheckOf(turn)) return true;
  if (flagsOn(known, turn, step).length > 0 || isEditAfterFailure(known, turn, step)) return true;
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
