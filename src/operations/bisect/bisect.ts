// Finds the step after which a command began to fail.

import { Refusal } from '../../base/errors.ts';
import { type State, statesUpTo } from '../../model/states.ts';
import { Timeline } from '../../model/timeline.ts';
import { type Change, changesBetween } from '../../store/changes.ts';
import { authorsOf } from '../../store/checkpoint-facts.ts';
import type { Authorship, Checkpoint } from '../../store/entries.ts';
import type { Store } from '../../store/store.ts';
import { checkpointOfNow } from '../capture/save.ts';
import type { Context } from '../core/context.ts';
import { changedLockfiles } from '../diff/lockfiles.ts';
import type { Run } from './run-command.ts';
import { ScratchCopy } from './scratch-copy.ts';
import { between, findGood, findStep, halve, type Range } from './search.ts';
import { type Command, CommandTrials } from './trials.ts';

export interface BisectRequest extends Command {
  readonly good?: Checkpoint;
  /** Without it, the files as they are now. */
  readonly bad?: Checkpoint;
}

export interface Suspect {
  /** The checkpoint just before the agent's step. For any other change, the one that recorded it. */
  readonly step: Checkpoint;
  readonly turn: Checkpoint | undefined;
  /** Everyone who changed files between the two states, the one that `step` stands for first. */
  readonly by: readonly Authorship['by'][];
  /** A checkpoint with the files as they were just before. */
  readonly before: Checkpoint;
  readonly changes: Change[];
}

export type Finding =
  /** `untried` counts the later states of its turn that were taken to fail too. */
  | { readonly kind: 'found'; readonly culprit: Suspect; readonly run: Run | undefined; readonly untried: number }
  /** The states in between were skipped. */
  | { readonly kind: 'one-of'; readonly suspects: readonly Suspect[] }
  | { readonly kind: 'bad-does-not-fail' | 'good-does-not-pass'; readonly run: Run | undefined }
  | { readonly kind: 'never-passed'; readonly run: Run | undefined; readonly states: number; readonly untried: number }
  | { readonly kind: 'inconsistent'; readonly checkpoint: Checkpoint };

export interface Bisected {
  readonly finding: Finding;
  readonly runs: number;
  /**
   * The lockfiles that were different in a state that was tried. That state ran with today's dependencies all the same.
   */
  readonly lockfiles: readonly string[];
}

function suspectAt(store: Store, trials: CommandTrials, state: number): Suspect {
  const earlier = trials.checkpoint(state - 1);
  const recorded = trials.checkpoint(state);
  const authors = authorsOf(recorded) ?? [];
  const agent = authors.find(({ by }) => by === 'agent');
  const step = Timeline.of(store).find(agent?.step ?? agent?.turn) ?? recorded;
  // A parent on another branch, or from before a rewind, has other files.
  const parent = Timeline.of(store).find(recorded.parent);
  return {
    step,
    turn: Timeline.of(store).find(agent?.turn),
    by: [...new Set([...(agent ? [agent] : []), ...authors].map(({ by }) => by))],
    before: parent?.tree === earlier.tree ? parent : earlier,
    changes: changesBetween(store, earlier, recorded),
  };
}

async function conclude(store: Store, trials: CommandTrials, turn: Range): Promise<Finding> {
  const { good, bad } = await findStep(trials, turn);
  // The same state twice in a row also exposes a command that passes every other time.
  for (const state of trials.latest === good ? [good, bad] : [bad, good])
    if (!(await trials.repeatsItself(state))) return { kind: 'inconsistent', checkpoint: trials.checkpoint(state) };
  const skipped = between({ good, bad });
  if (skipped.length > 0)
    return { kind: 'one-of', suspects: [...skipped, bad].map((state) => suspectAt(store, trials, state)) };
  const untried = between({ good: bad, bad: turn.bad }).filter((state) => !trials.known(state)).length;
  return { kind: 'found', culprit: suspectAt(store, trials, bad), run: trials.result(bad), untried };
}

async function search(
  store: Store,
  trials: CommandTrials,
  states: readonly State[],
  hasGood: boolean,
): Promise<Finding> {
  const bad = states.length - 1;
  if ((await trials.verdict(bad)) !== 'fail') return { kind: 'bad-does-not-fail', run: trials.result(bad) };
  if (hasGood && (await trials.verdict(0)) !== 'pass') return { kind: 'good-does-not-pass', run: trials.result(0) };
  const isBetweenTurns = (state: number) => state === 0 || states[state]?.isBetweenTurns === true;
  const earlier = between({ good: -1, bad });
  const isUntried = (state: number) => !trials.known(state);
  // A test may have been written and broken within the last turn.
  const lastTurn = earlier.slice(earlier.findLastIndex(isBetweenTurns) + 1);
  const good = hasGood
    ? 0
    : ((await findGood(trials, earlier.filter(isBetweenTurns))) ?? (await findGood(trials, lastTurn)));
  if (good === undefined) {
    const untried = earlier.filter(isUntried).length;
    return { kind: 'never-passed', run: trials.result(bad), states: states.length, untried };
  }
  const firstKnownBad = between({ good, bad }).find((state) => isBetweenTurns(state) && trials.known(state) === 'fail');
  return conclude(store, trials, await halve(trials, { good, bad: firstKnownBad ?? bad }, isBetweenTurns));
}

export async function bisect(project: Context, request: BisectRequest): Promise<Bisected> {
  const { host, store } = project;
  const now = await checkpointOfNow(project);
  const states = statesUpTo(store, request.bad ?? now, request.good);
  if (request.good && states.length < 2)
    throw new Refusal(
      'invalid',
      'No change leads from the good checkpoint to the bad one.',
      'The good one is the older.',
    );
  const copy = new ScratchCopy(project, now);
  try {
    request.onProgress({ kind: 'copying', dependencies: copy.dependencies, missing: copy.missing });
    await copy.addDependencies(request.signal);
    const trials = new CommandTrials(host, copy, states, request);
    const finding = await search(store, trials, states, request.good !== undefined);
    const tried = copy.dependencies.length > 0 ? states.filter((_, state) => trials.known(state)) : [];
    const lockfiles = tried.flatMap(({ checkpoint }) => changedLockfiles(changesBetween(store, checkpoint, now)));
    return { finding, runs: trials.runs, lockfiles: [...new Set(lockfiles)] };
  } catch (error) {
    if (request.signal.aborted) throw new Refusal('interrupted', 'Interrupted. The scratch copy has been removed.');
    throw error;
  } finally {
    copy.remove();
  }
}
