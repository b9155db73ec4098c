// Who is at work in the project now, and so has a claim to what changes.

import { decodeTime } from 'ulid';
import { HOUR, SECOND } from '../../base/durations.ts';
import { isRunning } from '../../base/processes.ts';
import type { Claim } from '../../model/attribution.ts';
import type { SessionId } from '../../store/ids.ts';
import { type AgentProcess, knownAgents } from '../../store/live-agents.ts';
import type { SessionState } from '../../store/session-state.ts';
import type { Store } from '../../store/store.ts';
import { isByproduct } from '../diff/generated.ts';
import { changeTime } from './change-time.ts';
import { claimsOfStep, isOutputOf, mentionsFile, type StepEnd, stepClaim, wouldChange } from './step-claims.ts';

/** A step whose process is unknown counts as dead after this long. No agent lets a tool call run for longer. */
const LONGEST_STEP = 2 * HOUR;
/** A file that a step names, and that changed within this time of its start, is its work even if its agent has died. */
const FIRST_MOMENTS = 10 * SECOND;
/** Files that changed within this time before a background command's end was reported are taken for its results. */
const LAST_MOMENTS = 3 * SECOND;

/** The hook that is being recorded. */
interface CurrentHook {
  /** The session that sent it, which is therefore alive. */
  readonly session?: SessionId;
  /** It may be the first from a process that has resumed the session, and then the old process's steps are dead. */
  readonly mayBeFirst?: boolean;
  readonly ends?: StepEnd;
  readonly endsTurn?: boolean;
  /** The agent is telling itself that a background command has ended. */
  readonly reportsJob?: boolean;
}

/**
 * A background command runs while the user works. So it claims for certain only its outputs, byproducts, and the
 * files that changed just before its end. Any other change is in doubt.
 */
function claimsOfBackground(store: Store, state: SessionState, now: number, hook: CurrentHook): Claim[] {
  const isReported = hook.reportsJob === true && hook.session === state.anchor.session;
  const isRecent = (path: string) => isReported && now - changeTime(store.project, path) < LAST_MOMENTS;
  return (state.background ?? []).flatMap((step) => {
    const claim = { ...stepClaim(state.conversation, step), isWeak: true };
    const isLikely = (path: string) => isOutputOf(store, step.tool, path) || isByproduct(path) || isRecent(path);
    return [
      { ...claim, isDoubtful: true },
      { ...claim, only: (path) => isLikely(path) && wouldChange(step.tool, state, path) },
    ];
  });
}

function claimsOf(store: Store, state: SessionState, now: number, hook: CurrentHook): Claim[] {
  const { conversation, steps, turn, activity } = state;
  const isOver = hook.endsTurn === true && hook.session === state.anchor.session;
  const wholeTurn: Claim[] =
    turn?.coarse && activity === 'working' ? [{ by: 'agent', conversation, turn: turn.id }] : [];
  return [
    ...claimsOfBackground(store, state, now, hook),
    ...wholeTurn,
    ...steps.flatMap((step) => claimsOfStep(store, state, step, hook.ends, isOver)),
  ];
}

/** What a step certainly did, although its agent died at some unknown moment. */
function claimsOfDead(store: Store, state: SessionState): Claim[] {
  return state.steps
    .filter(({ isWaiting, tool }) => !isWaiting && !tool.onlyChecks)
    .map((step) => {
      const isEarly = (path: string) => changeTime(store.project, path) - decodeTime(step.id) < FIRST_MOMENTS;
      const isNamed = (path: string) => step.tool.kind !== 'shell' || mentionsFile(step.tool, path);
      const only = (path: string) => isByproduct(path) || (isNamed(path) && isEarly(path));
      return { ...stepClaim(state.conversation, step), only };
    });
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
    if (isAlive) return claims;
    return [...claims.map((claim) => ({ ...claim, deadSession: session })), ...claimsOfDead(store, state)];
  });
}
