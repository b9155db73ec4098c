// How commands ended, and a turn's last test or build among them.

import type { Call, Utterance } from '../../adapters/agents/turn.ts';
import { headline } from '../../base/text.ts';
import { type Check, checkIn } from '../../model/checks.ts';
import type { Step, Turn } from '../../model/work.ts';
import { takenAt, toolOf } from '../../store/checkpoint-facts.ts';
import type { CheckpointId } from '../../store/ids.ts';
import type { Transcripts } from '../core/transcripts.ts';

export interface CheckOutcome {
  readonly step: CheckpointId;
  readonly kind: Check['kind'];
  readonly command: string;
  /** `masked` is a command whose status is that of something after it. */
  readonly result: 'passed' | 'failed' | 'masked' | 'unknown';
  readonly exit: number | null;
  /** In milliseconds. */
  readonly duration: number | null;
}

export type CommandResult = 'passed' | 'failed' | 'unknown';

/** What the journal knows of one command. */
export interface CommandRun {
  readonly step: CheckpointId;
  readonly callId: string | undefined;
  readonly command: string;
  readonly check: Check | undefined;
  /** A hook has told of its end. */
  readonly isClosed: boolean;
  readonly isInBackground: boolean;
  readonly exit: number | undefined;
  readonly duration: number | undefined;
}

export function commandRunOf({ start, closing }: Step): CommandRun | undefined {
  const { id, anchor } = start;
  const tool = toolOf(start);
  if (tool?.kind !== 'shell') return undefined;
  const command = tool.command ?? tool.detail;
  return {
    step: id,
    callId: anchor?.callId,
    command,
    check: checkIn(command),
    isClosed: closing !== undefined,
    isInBackground: toolOf(closing ?? start)?.background === true,
    exit: takenAt(closing, 'post-tool')?.exit,
    duration: takenAt(closing, 'post-tool')?.duration,
  };
}

export function callOf(said: readonly Utterance[] | null, { callId, command }: CommandRun): Call | undefined {
  const calls = said?.filter((one) => one.type === 'call') ?? [];
  const byId = callId === undefined ? undefined : calls.find(({ id }) => id === callId);
  return byId ?? calls.findLast(({ detail }) => headline(detail, 60) === headline(command, 60));
}

/** Undefined when only the transcript can tell: Codex's hook gives no status, and Droid sends none for a failure. */
export function recordedResult({ exit, isInBackground }: CommandRun): CommandResult | undefined {
  if (isInBackground) return 'unknown';
  if (exit === undefined) return undefined;
  return exit === 0 ? 'passed' : 'failed';
}

export function resultInTranscript(said: readonly Utterance[] | null, run: CommandRun): CommandResult {
  const result = callOf(said, run)?.result;
  if (!result) return 'unknown';
  // A call that was refused has failed too, but it never ran.
  if (!run.isClosed) return result.failed && /\bexit(ed with)? code\b/i.test(result.text) ? 'failed' : 'unknown';
  return result.failed ? 'failed' : 'passed';
}

export function lastCheckIn(transcripts: Transcripts, turn: Turn): CheckOutcome | undefined {
  for (const step of turn.steps.toReversed()) {
    const run = step.rewound === turn.rewound ? commandRunOf(step) : undefined;
    if (!run?.check) continue;
    const { anchor } = turn.start;
    const { check, command, exit = null, duration = null } = run;
    const result =
      check.isMasked && !run.isInBackground
        ? 'masked'
        : (recordedResult(run) ?? resultInTranscript(anchor ? transcripts.turnAt(anchor) : null, run));
    return { step: run.step, kind: check.kind, command, result, exit, duration };
  }
  return undefined;
}
