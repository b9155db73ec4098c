// Who is at work in the project now, and so has a claim to what changes.

import { decodeTime } from 'ulid';
import { HOUR, SECOND } from '../../base/durations.ts';
import { isRunning } from '../../base/processes.ts';
import { lastName } from '../../base/project-paths.ts';
import type { Claim } from '../../model/attribution.ts';
import type { ToolCall } from '../../store/entries.ts';
import type { CheckpointId, ConversationId, SessionId } from '../../store/ids.ts';
import { knownAgents } from '../../store/live-agents.ts';
import type { OpenStep, SessionState } from '../../store/session-state.ts';
import type { Store } from '../../store/store.ts';
import { changeTime } from './change-time.ts';

/** For a step whose process is unknown. No tool call is given this long. */
const LONGEST_STEP = 2 * HOUR;
/** About how long an agent takes to start our hook once its tool has returned. */
const HOOK_DELAY = 150;
/** So long before a background command was reported to have ended, it was writing its results. */
const LAST_MOMENTS = 3 * SECOND;

/** The hook that is being recorded. */
export interface Speaker {
  /** Its session, if the hook shows that what that session had going on is still alive. */
  readonly session?: SessionId;
  /** The step that it ends, with the time at which that began to run, if the agent tells. */
  readonly ends?: { readonly step: CheckpointId; readonly ranFrom: number | undefined };
  /** The agent is telling itself that a background command has ended. */
  readonly reportsJob?: boolean;
}

export function stepClaim(
  conversation: ConversationId,
  { id, turn, tool }: Pick<OpenStep, 'turn' | 'tool'> & { id?: CheckpointId },
): Claim {
  const paths = tool.kind === 'shell' ? undefined : new Set(tool.paths);
  return { by: 'agent', conversation, turn, step: id, paths, movesHead: tool.movesHead };
}

/** Whether a command has a file's name as a word of its own, or as the end of a path. */
function names({ detail }: ToolCall, path: string): boolean {
  return detail.split(/[\s'"<>|;&()=]+/).some((word) => word !== '' && lastName(word) === lastName(path));
}

/** A step that had to be allowed owns only what changed once it really ran. */
function claimsOfStep(store: Store, conversation: ConversationId, step: OpenStep, { ends }: Speaker): Claim[] {
  const claim = stepClaim(conversation, step);
  if (!step.isWaiting) return [claim];
  // An edit is over at once, so one that has not ended has not begun. A command may be running by now.
  if (ends?.step !== step.id) return claim.paths ? [] : [{ ...claim, isDoubtful: true }];
  const { ranFrom } = ends;
  if (claim.paths || ranFrom === undefined) return [claim];
  const asked = decodeTime(step.id);
  const changedWhileWaiting = (path: string) => {
    const time = changeTime(store.project, path);
    // The files in a folder that was renamed keep a time from before the step.
    return time >= asked && time < ranFrom - HOOK_DELAY;
  };
  return [{ ...claim, only: (path) => names(step.tool, path) || !changedWhileWaiting(path) }];
}

/** A background command runs while the user works, so it is sure only of what it names, and of its last moments. */
function claimsOfBackground(store: Store, state: SessionState, now: number, speaker: Speaker): Claim[] {
  const isReported = speaker.reportsJob === true && speaker.session === state.anchor.session;
  const isRecent = (path: string) => isReported && now - changeTime(store.project, path) < LAST_MOMENTS;
  return (state.background ?? []).flatMap((step) => {
    const claim = { ...stepClaim(state.conversation, step), isWeak: true };
    return [
      { ...claim, isDoubtful: true },
      { ...claim, only: (path) => names(step.tool, path) || isRecent(path) },
    ];
  });
}

function claimsOf(store: Store, state: SessionState, now: number, speaker: Speaker): Claim[] {
  const { conversation, steps, turn, activity } = state;
  const wholeTurn: Claim[] =
    turn?.coarse && activity === 'working' ? [{ by: 'agent', conversation, turn: turn.id }] : [];
  return [
    ...claimsOfBackground(store, state, now, speaker),
    ...wholeTurn,
    ...steps.flatMap((step) => claimsOfStep(store, conversation, step, speaker)),
  ];
}

/** The claims that are open now. */
export function openClaims(store: Store, now: number, speaker: Speaker = {}): Claim[] {
  return store.summary().sessions.flatMap((state) => {
    const claims = claimsOf(store, state, now, speaker);
    const { session } = state.anchor;
    const since = claims.at(-1)?.step ?? claims.at(-1)?.turn;
    if (!since || session === speaker.session) return claims;
    const processes = knownAgents(store).filter((agent) => agent.session === session);
    const isAlive = processes.length > 0 ? processes.some(isRunning) : now - decodeTime(since) < LONGEST_STEP;
    return isAlive ? claims : claims.map((claim) => ({ ...claim, deadSession: session }));
  });
}
