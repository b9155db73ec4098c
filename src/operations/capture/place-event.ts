// Where a hook event belongs: in which turn, and at which place in its conversation.

import type { Adapter } from '../../adapters/agents/adapter.ts';
import type { HookEvent } from '../../adapters/agents/events.ts';
import { livePrompts } from '../../model/conversations.ts';
import type { Anchor } from '../../store/entries.ts';
import type { CheckpointId, ConversationId } from '../../store/ids.ts';
import type { OpenStep, SessionState } from '../../store/session-state.ts';
import { callKey } from '../../store/session-state.ts';
import type { Store } from '../../store/store.ts';

export function completeAnchor(
  adapter: Adapter,
  { anchor, trigger }: HookEvent,
  state: SessionState | undefined,
): Anchor {
  const message = anchor.message ?? unlessUnreadable(() => adapter.conversations.lastMessage(anchor));
  const isRunningTurn = anchor.promptId !== undefined && anchor.promptId === state?.turn?.promptId;
  if (trigger === 'prompt') return { ...anchor, message, queued: isRunningTurn || undefined };
  const alike = state?.calls?.filter((key) => key === callKey({ ...anchor, message })).length ?? 0;
  const ordinal = trigger === 'post-tool' ? alike - 1 : alike;
  return { ...anchor, message, ordinal: ordinal > 0 ? ordinal : undefined };
}

/** Hooks that are installed for both the user and the project deliver each event twice. */
export function isRepeat({ anchor }: HookEvent, state: SessionState | undefined): boolean {
  if (
    !state ||
    anchor.at === 'after-message' ||
    (anchor.promptId ?? anchor.callId ?? anchor.hash ?? anchor.message) === undefined
  )
    return false;
  const last = state.anchor;
  return (
    last.at === anchor.at &&
    last.promptId === anchor.promptId &&
    last.callId === anchor.callId &&
    last.hash === anchor.hash
  );
}

/** A turn has no prompt hook when the agent runs headless, after `!command`, or when that hook failed. */
export function beginsTurn({ trigger, prompt, anchor }: HookEvent, state: SessionState | undefined): boolean {
  if (trigger === 'prompt') return prompt !== undefined;
  if (trigger !== 'pre-tool') return false;
  if (!state?.turn) return true;
  if (anchor.subagent) return false;
  return anchor.promptId === undefined ? state.activity !== 'working' : anchor.promptId !== state.turn.promptId;
}

export function endedStep({ trigger, anchor }: HookEvent, state: SessionState | undefined): OpenStep | undefined {
  const call = anchor.callId ?? anchor.hash;
  return trigger === 'post-tool' ? state?.steps.find((step) => step.call === call) : undefined;
}

/** The hooks for both the step's start and its prompt were lost, so the latest turn is not its own. */
function endsUnseenStep(event: HookEvent, state: SessionState | undefined): boolean {
  const { promptId, subagent } = event.anchor;
  const latest = state?.turn?.promptId;
  if (subagent || promptId === undefined || latest === undefined || promptId === latest) return false;
  return event.trigger === 'post-tool' && !endedStep(event, state);
}

/** The turn of an event that opens none. */
export function runningTurn(event: HookEvent, state: SessionState | undefined): CheckpointId | undefined {
  const { trigger, anchor } = event;
  if (trigger === 'session-start' || trigger === 'session-end') return undefined;
  const turnOf = (key: string | undefined) => state?.turnsOf?.find(([known]) => known === key)?.[1];
  if (endsUnseenStep(event, state)) return turnOf(anchor.promptId);
  const started = anchor.subagent && (turnOf(anchor.subagent.id) ?? turnOf(anchor.promptId));
  return started ?? state?.turn?.id;
}

/** A prompt that the agent had scheduled for itself reaches the hook just as a typed one does. */
export function withoutScheduledText(event: HookEvent, state: SessionState | undefined): HookEvent {
  const isScheduled =
    event.trigger === 'prompt' && event.anchor.hash !== undefined && state?.scheduled?.includes(event.anchor.hash);
  return isScheduled ? { ...event, prompt: undefined, description: 'A scheduled prompt' } : event;
}

function* anchorsOfPrompts(store: Store, conversation: ConversationId, except?: CheckpointId): Generator<Anchor> {
  for (const { id, anchor } of livePrompts(store, conversation)) if (anchor && id !== except) yield anchor;
}

/** The recorded turns that the agent's own rewind took out of the conversation, just before the turn that ends here. */
export function droppedTurns(
  store: Store,
  adapter: Adapter,
  { anchor }: HookEvent,
  conversation: ConversationId,
  turn: CheckpointId | undefined,
): CheckpointId[] {
  const earlier = anchorsOfPrompts(store, conversation, turn);
  const wanted = [...(unlessUnreadable(() => adapter.conversations.droppedPrompts?.(anchor, earlier)) ?? [])];
  const dropped: CheckpointId[] = [];
  for (const prompt of wanted.length > 0 ? livePrompts(store, conversation) : []) {
    const isSame = ({ promptId, hash }: Pick<Anchor, 'promptId' | 'hash'>) =>
      promptId === undefined ? hash === prompt.anchor?.hash : promptId === prompt.anchor?.promptId;
    const at = prompt.id === turn ? -1 : wanted.findIndex(isSame);
    if (at === -1) continue;
    dropped.push(prompt.id);
    wanted.splice(at, 1);
    if (wanted.length === 0) break;
  }
  return dropped;
}

/** The code is worth a checkpoint even when the transcript cannot be read. A rewind will say so. */
export function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
