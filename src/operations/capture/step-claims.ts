// What one step claims of the changes that happen while it is open.
//
// Hooks say when a step begins and ends, but not which process wrote a file. So a claim is narrowed by all else that is
// known: what kind of command it is, when it really ran, and when each file changed.

import { decodeTime } from 'ulid';
import type { CallRun } from '../../adapters/agents/conversation-store.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import { unlessUnreadable } from '../../adapters/agents/unreadable.ts';
import { lastName } from '../../base/project-paths.ts';
import { waitNow } from '../../base/waiting.ts';
import type { Claim } from '../../model/attribution.ts';
import { checkingsIn, redirectsIn } from '../../model/checks.ts';
import { filesWrittenBy } from '../../model/written-files.ts';
import type { ToolCall } from '../../store/entries.ts';
import type { CheckpointId, ConversationId } from '../../store/ids.ts';
import type { OpenStep, SessionState } from '../../store/session-state.ts';
import type { Store } from '../../store/store.ts';
import { isByproduct } from '../diff/generated.ts';
import { isLockfile } from '../diff/lockfiles.ts';
import { CLOCK_TICK, changeTime } from './change-time.ts';

/** About how long an agent takes to start our hook once its tool has returned. */
export const HOOK_DELAY = 150;
/** The same on a busy machine. It is allowed for where the command names the file. */
const LONG_HOOK_DELAY = 2000;

/** The hook that follows a refusal may run this long before the agent has written the refusal down. */
const TRANSCRIPT_DELAY = 500;

export function stepClaim(
  conversation: ConversationId,
  { id, turn, tool }: Pick<OpenStep, 'turn' | 'tool'> & { id?: CheckpointId },
): Claim {
  const paths = tool.kind === 'shell' ? undefined : new Set(tool.paths);
  const { movesHead, git } = tool;
  return {
    by: 'agent',
    conversation,
    turn,
    step: id,
    paths,
    movesHead,
    git,
    command: git && (tool.command ?? tool.detail),
  };
}

/** Whether a command has a file's name as a word of its own, or as the end of a path. */
export function mentionsFile({ detail, command = detail }: ToolCall, path: string): boolean {
  return command.split(/[\s'"<>|;&()=]+/).some((word) => word !== '' && lastName(word) === lastName(path));
}

/** A file that a command is told to write, or a new one that it names. Any other that it names it may only read. */
export function isOutputOf(store: Store, tool: ToolCall, path: string): boolean {
  if (!mentionsFile(tool, path)) return false;
  const { head } = store.summary();
  const isNew = !head || !store.snapshots.view(head).file(path);
  return isNew || filesWrittenBy(tool.command ?? tool.detail).some((name) => lastName(name) === lastName(path));
}

/** Whether a step would change a file. A command that only tests, lints or reads changes few. */
export function wouldChange(tool: ToolCall, state: SessionState | undefined, path: string): boolean {
  if (!tool.onlyChecks || state?.turn?.named?.includes(path)) return true;
  const line = tool.command ?? tool.detail;
  if ((isByproduct(path) || isLockfile(path)) && checkingsIn(line).some((kind) => kind !== 'reads')) return true;
  return redirectsIn(line).some((target) => lastName(target) === lastName(path));
}

/** A file changed while the step ran, while it certainly did not, or at a time of which that is not known. */
type Timing = 'during' | 'before' | 'unknown';

/** For a step whose end is being recorded. `ranFrom` is when it began to run, if the agent reports that. */
function timingOfEnded(store: Store, step: OpenStep, ranFrom: number | undefined): (path: string) => Timing {
  if (!step.isWaiting || ranFrom === undefined) return () => 'during';
  return (path) => {
    const time = changeTime(store.project, path);
    // The files in a folder that was renamed keep a time from before the step.
    const delay = mentionsFile(step.tool, path) ? LONG_HOOK_DELAY : HOOK_DELAY;
    return time >= decodeTime(step.id) && time < ranFrom - delay ? 'before' : 'during';
  };
}

/** For any other step. It may be running, or have been refused or interrupted with no hook to say so. */
function timingOfOpen(
  store: Store,
  { anchor }: SessionState,
  step: OpenStep,
  isOver: boolean,
): (path: string) => Timing {
  const announced = decodeTime(step.id);
  const read = () => adapterFor(anchor.agent).conversations.runOf?.(anchor, step.callId, announced);
  const isUnanswered = (found: CallRun | undefined) => found && found.from === undefined && found.until === undefined;
  const readOutcome = () => {
    if (isOver && step.isWaiting) waitNow(() => !isUnanswered(read()), TRANSCRIPT_DELAY, 10);
    return read();
  };
  let run: CallRun | undefined;
  return (path) => {
    // A subagent's calls are in a transcript of its own.
    run ??= (step.subagent ? undefined : unlessUnreadable(readOutcome)) ?? {};
    const { from = step.isWaiting ? undefined : 0, until = Infinity } = run;
    if (from === undefined) return isByproduct(path) ? 'during' : 'unknown';
    const time = changeTime(store.project, path);
    if (from === Infinity || (step.isWaiting && time >= announced && time < from - CLOCK_TICK)) return 'before';
    return time > until + CLOCK_TICK && !isByproduct(path) ? 'unknown' : 'during';
  };
}

export interface StepEnd {
  readonly step: CheckpointId;
  /** When it began to run, if the agent reports it. */
  readonly ranFrom: number | undefined;
}

/** `ends` is the step whose end is being recorded, and `isOver` says that the end of this step's turn is. */
export function claimsOfStep(
  store: Store,
  state: SessionState,
  step: OpenStep,
  ends: StepEnd | undefined,
  isOver: boolean,
): Claim[] {
  const claim = stepClaim(state.conversation, step);
  const isEnding = ends?.step === step.id;
  // An edit takes no time. So one that waits for permission has not begun, and one that ends has written its files.
  if (claim.paths && step.isWaiting && !isEnding) return [];
  if (claim.paths && isEnding) return [claim];
  const timing = isEnding ? timingOfEnded(store, step, ends.ranFrom) : timingOfOpen(store, state, step, isOver);
  return [
    { ...claim, isDoubtful: true, isWeak: step.tool.onlyChecks, only: (path) => timing(path) !== 'before' },
    { ...claim, only: (path) => timing(path) === 'during' && wouldChange(step.tool, state, path) },
  ];
}
