// How a turn's commands ended, and what is left of its words after a rewind into it.

import type { Call, Utterance } from '../../adapters/agents/turn.ts';
import { headline } from '../../base/text.ts';
import { type Check, checkIn } from '../../model/checks.ts';
import { resultPrintedIn } from '../../model/test-summaries.ts';
import type { Step, Turn } from '../../model/work.ts';
import { takenAt, toolOf } from '../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import type { Transcripts } from '../core/transcripts.ts';

export interface CheckOutcome {
  readonly step: CheckpointId;
  readonly kind: Check['kind'];
  readonly command: string;
  /** `masked` is a command whose status is that of something after it, and whose output does not tell either. */
  readonly result: 'passed' | 'failed' | 'masked' | 'unknown';
  readonly exit: number | null;
  /** In milliseconds. */
  readonly duration: number | null;
  /** How many tests failed, if the output had to be read and said so. */
  readonly failures?: number;
}

export type CommandResult = 'passed' | 'failed' | 'unknown';

/** What finds a step's call in the transcript. For an edit, `command` is the path. */
export interface CallName {
  readonly callId: string | undefined;
  readonly command: string;
}

export const callNameOf = (start: Checkpoint): CallName => ({
  callId: start.anchor?.callId,
  command: toolOf(start)?.command ?? toolOf(start)?.detail ?? '',
});

/** What the journal knows of one command. */
export interface CommandRun extends CallName {
  readonly step: CheckpointId;
  readonly check: Check | undefined;
  /** A hook has told of its end. */
  readonly isClosed: boolean;
  readonly isInBackground: boolean;
  readonly exit: number | undefined;
  readonly duration: number | undefined;
}

export function commandRunOf({ start, closing }: Step): CommandRun | undefined {
  if (toolOf(start)?.kind !== 'shell') return undefined;
  const name = callNameOf(start);
  return {
    ...name,
    step: start.id,
    check: checkIn(name.command),
    isClosed: closing !== undefined,
    isInBackground: toolOf(closing ?? start)?.background === true,
    exit: takenAt(closing, 'post-tool')?.exit,
    duration: takenAt(closing, 'post-tool')?.duration,
  };
}

export function callOf(said: readonly Utterance[] | null, { callId, command }: CallName): Call | undefined {
  const calls = said?.filter((one) => one.type === 'call') ?? [];
  const byId = callId === undefined ? undefined : calls.find(({ id }) => id === callId);
  return byId ?? calls.findLast(({ detail }) => headline(detail, 60) === headline(command, 60));
}

/**
 * Undefined when only the transcript can tell: Codex's hook gives no status, Droid sends none for a failure, and that of
 * `npm test | tail` is not the tests'.
 */
export function recordedResult({ exit, isInBackground, check }: CommandRun): CommandResult | undefined {
  if (isInBackground) return 'unknown';
  if (exit === undefined || check?.isMasked) return undefined;
  return exit === 0 ? 'passed' : 'failed';
}

export interface ReadResult {
  readonly result: CommandResult;
  readonly failures?: number;
}

export function resultInTranscript(said: readonly Utterance[] | null, run: CommandRun): ReadResult {
  const result = callOf(said, run)?.result;
  if (!result) return { result: 'unknown' };
  if (run.check?.isMasked) return resultPrintedIn(result.text) ?? { result: 'unknown' };
  // A call that was refused has failed too, but it never ran.
  const hasRun = run.isClosed || (result.failed && /\bexit(ed with)? code\b/i.test(result.text));
  if (!hasRun) return { result: 'unknown' };
  return { result: result.failed ? 'failed' : 'passed' };
}

/** A turn's tests and builds, oldest first. */
export function checksIn(transcripts: Transcripts, turn: Turn): CheckOutcome[] {
  const { anchor } = turn.start;
  let said: Utterance[] | null | undefined;
  const read = (run: CommandRun): ReadResult => {
    if (said === undefined) said = anchor ? transcripts.turnAt(anchor) : null;
    return resultInTranscript(said, run);
  };
  return turn.steps.flatMap((step) => {
    const run = step.rewound === turn.rewound ? commandRunOf(step) : undefined;
    if (!run?.check) return [];
    const { check, command, exit = null, duration = null } = run;
    const recorded = recordedResult(run);
    const { result, failures } = recorded ? { result: recorded, failures: undefined } : read(run);
    const isMasked = result === 'unknown' && check.isMasked && !run.isInBackground;
    return {
      step: run.step,
      kind: check.kind,
      command,
      result: isMasked ? 'masked' : result,
      exit,
      duration,
      failures,
    };
  });
}

/** Where a rewind has cut a turn: before the call of a step, or else just before its last words. */
export type TurnCut = CallName | 'reply';

export function cutOf({ isCut, steps }: Turn): TurnCut | undefined {
  const first = isCut ? steps.find(({ rewound }) => rewound) : undefined;
  if (first) return callNameOf(first.start);
  return isCut ? 'reply' : undefined;
}

/** How many of a turn's utterances are still part of the conversation. */
export function lengthKept(said: readonly Utterance[], cut: TurnCut | undefined): number {
  if (!cut) return said.length;
  const call = cut === 'reply' ? undefined : callOf(said, cut);
  return call ? said.indexOf(call) : said.findLastIndex(({ type }) => type !== 'reply') + 1;
}
