// How a turn's last test or build command ended.

import { headline } from '../../base/text.ts';
import { type Check, checkIn } from '../../model/checks.ts';
import type { Step, Turn } from '../../model/work.ts';
import type { CheckpointId } from '../../store/ids.ts';
import type { Transcripts } from './transcripts.ts';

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

const commandOf = ({ start: { tool } }: Step): string =>
  (tool?.kind === 'shell' && (tool.command ?? tool.detail)) || '';

/** Codex's hook gives no status, and Droid sends no hook for a command that fails. */
function resultInTranscript(transcripts: Transcripts, turn: Turn, step: Step): CheckOutcome['result'] {
  const said = turn.start.anchor && transcripts.turnAt(turn.start.anchor);
  const call = said?.findLast(
    (one) => one.type === 'call' && headline(one.detail, 60) === headline(commandOf(step), 60),
  );
  const result = call?.type === 'call' ? call.result : undefined;
  if (!result) return 'unknown';
  // A call that was refused has failed too, but it never ran.
  if (!step.closing) return result.failed && /\bexit(ed with)? code\b/i.test(result.text) ? 'failed' : 'unknown';
  return result.failed ? 'failed' : 'passed';
}

function resultOf(transcripts: Transcripts, turn: Turn, step: Step, { isMasked }: Check): CheckOutcome['result'] {
  const { exit, tool } = step.closing ?? step.start;
  if (tool?.background) return 'unknown';
  if (isMasked) return 'masked';
  if (exit === undefined) return resultInTranscript(transcripts, turn, step);
  return exit === 0 ? 'passed' : 'failed';
}

export function lastCheckIn(transcripts: Transcripts, turn: Turn): CheckOutcome | undefined {
  for (const step of turn.steps.toReversed()) {
    const check = step.rewound === turn.rewound ? checkIn(commandOf(step)) : undefined;
    if (!check) continue;
    const { exit = null, duration = null } = step.closing ?? {};
    const result = resultOf(transcripts, turn, step, check);
    return { step: step.start.id, kind: check.kind, command: commandOf(step), result, exit, duration };
  }
  return undefined;
}
