// Where a hook event belongs: in which turn, and at which place in its conversation.

import type { Adapter } from '../../adapters/agents/adapter.ts';
import type { HookEvent } from '../../adapters/agents/events.ts';
import { asAutomaticPrompt } from '../../adapters/agents/events.ts';
import { unlessUnreadable } from '../../adapters/agents/unreadable.ts';
import { joinedTurn } from '../../model/boundaries.ts';
import { livePrompts } from '../../model/conversations.ts';
import type { Anchor } from '../../store/entries.ts';
import type { CheckpointId, ConversationId } from '../../store/ids.ts';
import type { OpenStep, SessionState } from '../../store/session-state.ts';
import { callKey } from '../../store/session-state.ts';
import type { Store } from '../../store/store.ts';

/** Adds what the payload does not say: the last message on disk, and what tells this event from an identical one. */
export function completeAnchor(
  adapter: Adapter,
  { anchor, trigger }: HookEvent,
  state: SessionState | undefined,
): Anchor {
  const message = anchor.message ?? unlessUnreadable(() => adapter.conversations.lastMessage(anchor));
  const isRunningTurn = anchor.promptId !== undefined && anchor.promptId === state?.turn?.promptId;
  if (trigger === 'prompt') return { ...anchor, message, queued: isRunningTurn || anchor.queued };
  const sameCalls = state?.calls?.filter((key) => key === callKey({ ...anchor, message })).length ?? 0;
  const ordinal = trigger === 'post-tool' ? sameCalls - 1 : sameCalls;
  return { ...anchor, message, ordinal: ordinal > 0 ? ordinal : undefined };
}

/** Hooks that are installed for both the user and the project deliver each event twice. */
export function isRepeat({ anchor }: HookEvent, state: SessionState | undefined): boolean {
  const hasId = (anchor.promptId ?? anchor.callId ?? anchor.hash ?? anchor.message) !== undefined;
  if (!state || anchor.at === 'after-message' || !hasId) return false;
  const last = state.anchor;
  return (
    last.at === anchor.at &&
    last.promptId === anchor.promptId &&
    last.callId === anchor.callId &&
    last.hash === anchor.hash
  );
}

/**
 * A step can begin a turn too: there is no prompt hook when the agent runs headless, after `!command`, or if it failed.
 */
export function beginsTurn(event: HookEvent, state: SessionState | undefined): boolean {
  const { trigger, anchor } = event;
  if (trigger === 'prompt') return event.prompt !== undefined;
  if (trigger !== 'pre-tool') return false;
  if (anchor.subagent) return runningTurn(event, state) === undefined;
  if (!state?.turn) return true;
  return anchor.promptId === undefined ? state.activity !== 'working' : anchor.promptId !== state.turn.promptId;
}

/** The session's running step for the call that an anchor names. */
export function openStepAt(state: SessionState | undefined, { callId, hash }: Anchor): OpenStep | undefined {
  return state?.steps.find(({ call }) => call === (callId ?? hash));
}

export function endedStep({ trigger, anchor }: HookEvent, state: SessionState | undefined): OpenStep | undefined {
  return trigger === 'post-tool' ? openStepAt(state, anchor) : undefined;
}

/** The event ends a step whose start and prompt were both missed, so it does not belong to the latest recorded turn. */
function endsUnseenStep(event: HookEvent, state: SessionState | undefined): boolean {
  const { promptId, subagent } = event.anchor;
  const latest = state?.turn?.promptId;
  if (subagent || promptId === undefined || latest === undefined || promptId === latest) return false;
  return event.trigger === 'post-tool' && !endedStep(event, state);
}

/** The turn that an event belongs to, when it does not begin one. */
export function runningTurn(event: HookEvent, state: SessionState | undefined): CheckpointId | undefined {
  const { trigger, anchor } = event;
  if (trigger === 'session-start' || trigger === 'session-end') return undefined;
  const turnOf = (key: string | undefined) => state?.turnsOf?.findLast(([known]) => known === key)?.[1];
  if (endsUnseenStep(event, state)) return turnOf(anchor.promptId);
  const started = anchor.subagent && (turnOf(anchor.subagent.id) ?? turnOf(anchor.promptId));
  return started ?? state?.turn?.id;
}

/**
 * A scheduled prompt reaches the hook just as a typed one does, so it is recognised by its hash and marked as
 * automatic.
 */
export function withoutScheduledText(event: HookEvent, state: SessionState | undefined): HookEvent {
  const isScheduled =
    event.trigger === 'prompt' && event.anchor.hash !== undefined && state?.scheduled?.includes(event.anchor.hash);
  return isScheduled ? asAutomaticPrompt(event, 'A scheduled prompt') : event;
}

function* anchorsOfPrompts(store: Store, conversation: ConversationId, except?: CheckpointId): Generator<Anchor> {
  for (const { id, anchor } of livePrompts(store, conversation)) if (anchor && id !== except) yield anchor;
}

/** The recorded turns that the agent's own rewind took out of the conversation, just before an event or its turn. */
export function droppedTurns(
  store: Store,
  adapter: Adapter,
  { anchor }: HookEvent,
  conversation: ConversationId,
  turn: CheckpointId | undefined,
): CheckpointId[] {
  const earlier = anchorsOfPrompts(store, conversation, turn);
  const wanted = [...(unlessUnreadable(() => adapter.conversations.droppedPrompts?.(anchor, earlier)) ?? [])];
  if (wanted.length === 0) return [];
  const dropped: CheckpointId[] = [];
  for (const prompt of livePrompts(store, conversation)) {
    const isSame = ({ promptId, hash }: Pick<Anchor, 'promptId' | 'hash'>) =>
      promptId === undefined ? hash === prompt.anchor?.hash : promptId === prompt.anchor?.promptId;
    const at = prompt.id === turn ? -1 : wanted.findIndex(isSame);
    if (at === -1) continue;
    dropped.push(joinedTurn(prompt)?.turn ?? prompt.id);
    wanted.splice(at, 1);
    if (wanted.length === 0) break;
  }
  return dropped;
}
