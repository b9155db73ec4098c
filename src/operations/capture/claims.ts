// Who is at work in the project now, and so has a claim to what changes.

import { decodeTime } from 'ulid';
import { HOUR, SECOND } from '../../base/durations.ts';
import { isRunning } from '../../base/processes.ts';
import { lastName } from '../../base/project-paths.ts';
import type { Claim } from '../../model/attribution.ts';
import type { ToolCall } from '../../store/entries.ts';
import type { CheckpointId, ConversationId, SessionId } from '../../store/ids.ts';
import { type AgentProcess, knownAgents } from '../../store/live-agents.ts';
import type { OpenStep, SessionState } from '../../store/session-state.ts';
import type { Store } from '../../store/store.ts';
import { changeTime } from './change-time.ts';

/** A step whose process is unknown counts as dead after this long. No agent lets a tool call run for longer. */
const LONGEST_STEP = 2 * HOUR;
/** About how long an agent takes to start our hook once its tool has returned. */
const HOOK_DELAY = 150;
/** Files that changed within this time before a background command's end was reported are taken for its results. */
const LAST_MOMENTS = 3 * SECOND;

/** The hook that is being recorded. */
interface CurrentHook {
  /** The session that sent it, which is therefore alive. */
  readonly session?: SessionId;
  /** It may be the first from a process that has resumed the session, and then the old process's steps are dead. */
  readonly mayBeFirst?: boolean;
  /** The step that it ends, with the time at which that began to run, if the agent reports it. */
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
function mentionsFile({ detail }: ToolCall, path: string): boolean {
  return detail.split(/[\s'"<>|;&()=]+/).some((word) => word !== '' && lastName(word) === lastName(path));
}

/** A step that waited for permission owns only what changed after it began to run. Earlier changes are the user's. */
function claimsOfStep(store: Store, conversation: ConversationId, step: OpenStep, { ends }: CurrentHook): Claim[] {
  const claim = stepClaim(conversation, step);
  if (!step.isWaiting) return [claim];
  // The step has not ended. An edit takes no time, so it cannot have begun, but a command may be running by now.
  if (ends?.step !== step.id) return claim.paths ? [] : [{ ...claim, isDoubtful: true }];
  const { ranFrom } = ends;
  if (claim.paths || ranFrom === undefined) return [claim];
  const asked = decodeTime(step.id);
  const changedWhileWaiting = (path: string) => {
    const time = changeTime(store.project, path);
    // The files in a folder that was renamed keep a time from before the step.
    return time >= asked && time < ranFrom - HOOK_DELAY;
  };
  return [{ ...claim, only: (path) => mentionsFile(step.tool, path) || !changedWhileWaiting(path) }];
}

/**
 * A background command runs while the user works. So it claims for certain only the files that it names and those that
 * changed just before its end. Any other change is in doubt.
 */
function claimsOfBackground(store: Store, state: SessionState, now: number, hook: CurrentHook): Claim[] {
  const isReported = hook.reportsJob === true && hook.session === state.anchor.session;
  const isRecent = (path: string) => isReported && now - changeTime(store.project, path) < LAST_MOMENTS;
  return (state.background ?? []).flatMap((step) => {
    const claim = { ...stepClaim(state.conversation, step), isWeak: true };
    return [
      { ...claim, isDoubtful: true },
      { ...claim, only: (path) => mentionsFile(step.tool, path) || isRecent(path) },
    ];
  });
}

function claimsOf(store: Store, state: SessionState, now: number, hook: CurrentHook): Claim[] {
  const { conversation, steps, turn, activity } = state;
  const wholeTurn: Claim[] =
    turn?.coarse && activity === 'working' ? [{ by: 'agent', conversation, turn: turn.id }] : [];
  return [
    ...claimsOfBackground(store, state, now, hook),
    ...wholeTurn,
    ...steps.flatMap((step) => claimsOfStep(store, conversation, step, hook)),
  ];
}

/** The claims that are open now. Those of an agent that has died are marked with `deadSession`. */
export function openClaims(store: Store, now: number, hook: CurrentHook = {}): Claim[] {
  return store.summary().sessions.flatMap((state) => {
    const claims = claimsOf(store, state, now, hook);
    const { session } = state.anchor;
    const since = claims.at(-1)?.step ?? claims.at(-1)?.turn;
    if (!since || (session === hook.session && !hook.mayBeFirst)) return claims;
    const processes = knownAgents(store).filter((agent) => agent.session === session);
    const began = decodeTime(since);
    const runsIt = (agent: AgentProcess) => (agent.since ?? 0) <= began && isRunning(agent);
    const isAlive = processes.length > 0 ? processes.some(runsIt) : now - began < LONGEST_STEP;
    return isAlive ? claims : claims.map((claim) => ({ ...claim, deadSession: session }));
  });
}
