// Our hook records a prompt while the user's own hooks may still block it. The next hook takes such a turn out again.
// Until then it is in the journal, and only the transcript shows that the model never got it.

import { adapterFor } from '../../adapters/agents/registry.ts';
import { unlessUnreadable } from '../../adapters/agents/unreadable.ts';
import { waitNow } from '../../base/waiting.ts';
import type { CheckpointId, ConversationId } from '../../store/ids.ts';
import type { SessionState } from '../../store/session-state.ts';
import type { Store } from '../../store/store.ts';
import { currentSession, sessionState } from '../../store/summary.ts';
import { homeOf } from '../../store/visits.ts';

/** In milliseconds: how late an agent may write its transcript. */
const WRITE_LAG = 1000;

/** A session's latest turn, if that was blocked. With `isExpected`, it waits for the transcript to say so. */
export function blockedTurnOf({ anchor, turn, activity }: SessionState, isExpected = false): CheckpointId | undefined {
  if (!turn || activity !== 'working' || anchor.at !== 'before-prompt' || anchor.queued) return undefined;
  const { conversations } = adapterFor(anchor.agent);
  const wasBlocked = () => unlessUnreadable(() => conversations.wasBlocked?.(anchor));
  return waitNow(wasBlocked, isExpected ? WRITE_LAG : 0, 20) ? turn.id : undefined;
}

export function blockedTurnIn(store: Store, conversation: ConversationId): CheckpointId | undefined {
  const summary = homeOf(store, conversation).summary();
  const session = currentSession(summary, conversation);
  const state = session && sessionState(summary, session.session);
  return state && blockedTurnOf(state);
}
