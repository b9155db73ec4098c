// A turn that goes on in another place than it began in. Its part there starts with a checkpoint of its own, which names
// the turn and stores no prompt.

import type { HookEvent } from '../../adapters/agents/events.ts';
import type { Tier } from '../../base/config/tiers.ts';
import { Timeline } from '../../model/timeline.ts';
import type { Anchor, TurnElsewhere } from '../../store/entries.ts';
import type { SessionId } from '../../store/ids.ts';
import { JOINED } from '../../store/journal-line.ts';
import type { Store } from '../../store/store.ts';
import { conversationOf, sessionState } from '../../store/summary.ts';
import { type SnapshotOptions, takeSnapshot } from '../core/take-snapshot.ts';
import type { Transaction } from '../core/transaction.ts';
import { appendCheckpoint, newCheckpointId } from './checkpoint.ts';
import { openClaims } from './claims.ts';
import type { Elsewhere } from './follow-agent.ts';
import { isCoarse } from './policy.ts';

/** The turn that an event belongs to, with its session's state where it began. */
export interface TurnToJoin extends TurnElsewhere {
  readonly anchor: Anchor;
  readonly isOver: boolean;
}

/** Null if the event's turn began here, has come here already, or is not known. */
export function turnToJoin(store: Store, { trigger, anchor }: HookEvent): TurnToJoin | null {
  if (trigger !== 'pre-tool' && trigger !== 'post-tool' && trigger !== 'stop') return null;
  const lineage = Timeline.of(store).lineage;
  const tip = lineage.tipOfSession(anchor.session);
  const opened = tip && lineage.turn(tip.turn);
  const local = sessionState(store.summary(), anchor.session)?.turn;
  if (!opened || opened.id === (local?.joins?.turn ?? local?.id)) return null;

  const origin = store.holderOf({ turn: opened.id, project: opened.project });
  const state = origin && origin !== store ? sessionState(origin.summary(), anchor.session) : undefined;
  if (!origin || state?.turn?.id !== opened.id) return null;
  if (!anchor.subagent && anchor.promptId !== undefined && anchor.promptId !== state.turn.promptId) return null;
  const start = Timeline.of(origin).find(opened.id)?.anchor;
  const isOver = anchor.subagent !== undefined && state.activity !== 'working';
  return start ? { turn: opened.id, project: origin.project, anchor: start, isOver } : null;
}

export function recordJoining(
  project: Transaction,
  event: HookEvent,
  tier: Tier,
  { elsewhere, ...options }: SnapshotOptions & { readonly elsewhere: Elsewhere },
): void {
  const { host, store } = project;
  // Another hook of the same turn may have had the lock first.
  const joined = turnToJoin(store, event);
  if (!joined) return;
  const { turn, anchor, isOver } = joined;
  const id = newCheckpointId(project);
  appendCheckpoint(
    project,
    takeSnapshot(project, options),
    openClaims(store, host.now(), { session: anchor.session }),
    {
      id,
      trigger: 'prompt',
      major: true,
      description: JOINED,
      anchor,
      conversation: conversationOf(store.summary(), anchor.session),
      turn: id,
      joins: { turn, project: joined.project },
      order: elsewhere.order,
      tip: { turn, before: elsewhere.order + 1 },
      coarse: isCoarse(tier) || undefined,
      isOver: isOver || undefined,
      isFirstVisit: elsewhere.isFirstVisit,
      settings: event.settings,
      folder: event.cwd || undefined,
    },
  );
}

/** For a turn whose end had no hook, as after an interrupt, once the next has begun in another place. */
export function recordLeaving(project: Transaction, session: SessionId, options: SnapshotOptions): void {
  const { host, store } = project;
  appendCheckpoint(project, takeSnapshot(project, options), openClaims(store, host.now(), { session }), {
    trigger: 'watch',
    major: false,
    description: 'The agent has gone on elsewhere',
    lapsed: [session],
  });
}
