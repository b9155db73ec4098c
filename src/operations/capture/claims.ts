// Who is at work in the project now, and so has a claim to what changes.

import { decodeTime } from 'ulid';
import { HOUR } from '../../base/durations.ts';
import { isRunning } from '../../base/processes.ts';
import type { Claim } from '../../model/attribution.ts';
import type { CheckpointId, ConversationId, SessionId } from '../../store/ids.ts';
import { knownAgents } from '../../store/live-agents.ts';
import type { Store } from '../../store/store.ts';
import type { OpenStep, SessionState } from '../../store/summary.ts';

/** For a step whose process is unknown. No tool call is given this long. */
const LONGEST_STEP = 2 * HOUR;

export function stepClaim(
  conversation: ConversationId,
  { id, turn, tool }: Pick<OpenStep, 'turn' | 'tool'> & { id?: CheckpointId },
): Claim {
  return { by: 'agent', conversation, turn, step: id, paths: tool.kind === 'shell' ? undefined : new Set(tool.paths) };
}

function claimsOf({ conversation, steps, turn, activity }: SessionState): Claim[] {
  const wholeTurn: Claim[] =
    turn?.coarse && activity === 'working' ? [{ by: 'agent', conversation, turn: turn.id }] : [];
  return [...wholeTurn, ...steps.map((step) => stepClaim(conversation, step))];
}

/** The claims that are open now. `speaking` is a session that is known to be alive. */
export function openClaims(store: Store, now: number, speaking?: SessionId): Claim[] {
  return store.summary().sessions.flatMap((state) => {
    const claims = claimsOf(state);
    const { session } = state.anchor;
    const since = claims.at(-1)?.step ?? claims.at(-1)?.turn;
    if (!since || session === speaking) return claims;
    const processes = knownAgents(store).filter((agent) => agent.session === session);
    const isAlive = processes.length > 0 ? processes.some(isRunning) : now - decodeTime(since) < LONGEST_STEP;
    return isAlive ? claims : claims.map((claim) => ({ ...claim, deadSession: session }));
  });
}
