// Prompts that are typed while the agent is at work. Some agents run the hook as the prompt joins their queue, but the
// model gets it later, or never if it is taken back. So its turn begins only once the transcript shows that it has:
//
//   hook                       recorded
//   prompt "one", pre-tool     prompt "one", pre-tool
//   prompt "two"               a checkpoint in the turn of "one"
//   post-tool                  post-tool
//   pre-tool                   prompt "two", pre-tool
//
// Each step has a hook before it, so the files at that hook are those with which the model got the prompt.

import type { Adapter } from '../../adapters/agents/adapter.ts';
import type { PromptsReceived } from '../../adapters/agents/conversation-store.ts';
import { asAutomaticPrompt, type HookEvent } from '../../adapters/agents/events.ts';
import { unlessUnreadable } from '../../adapters/agents/unreadable.ts';
import { Timeline } from '../../model/timeline.ts';
import { type Anchor, sessionRefOf } from '../../store/entries.ts';
import type { SessionState } from '../../store/session-state.ts';
import type { Store } from '../../store/store.ts';
import { sessionState } from '../../store/summary.ts';
import type { ReceivedEvent } from '../agents/sender.ts';
import type { Context } from '../core/context.ts';
import { failuresInTurn } from './missed-prompts.ts';
import { isRepeat } from './place-event.ts';

/** In Claude Code a queued prompt has the running turn's id. The hooks of an accepted plan's turn have none at all. */
function joinsTurn({ promptId }: Anchor, { turn, activity }: SessionState): boolean {
  if (turn?.promptId === undefined) return false;
  return promptId === undefined ? activity === 'working' : promptId === turn.promptId;
}

/** The event as it is to be recorded: without its text, if it is a prompt that has only joined the queue. */
export function heldIfQueued(store: Store, { conversations }: Adapter, event: HookEvent): HookEvent {
  if (event.trigger !== 'prompt') return event;
  const { anchor, prompt } = event;
  if (prompt === undefined || !conversations.promptsReceived) return event;
  const state = sessionState(store.summary(), anchor.session);
  if (!state || !(event.isQueued ?? joinsTurn(anchor, state)) || isRepeat(event, state)) return event;
  return {
    ...asAutomaticPrompt(event, 'A prompt was queued'),
    anchor: {
      ...sessionRefOf(anchor),
      at: 'after-message',
      message: anchor.message,
      promptId: state.turn?.promptId,
      queued: true,
    },
  };
}

/** The prompts that have left the queue for the model since the session's last checkpoint, as events. */
export function dequeuedBefore(
  project: Context,
  { conversations }: Adapter,
  event: HookEvent,
): PromptsReceived<ReceivedEvent> {
  const state = sessionState(project.store.summary(), event.anchor.session);
  if (!state?.queue || !state.turn) return { prompts: [] };
  // If steps have gone unrecorded, no checkpoint can have the files as they were. The prompt stays part of the turn.
  if (state.turn.coarse || failuresInTurn(project, event, state).length > 0) return { prompts: [] };
  const { queue, turn, folder = event.cwd } = state;
  const { hash } = Timeline.of(project.store).find(turn.id)?.anchor ?? {};
  const since = { promptId: turn.promptId, hash, message: queue.after };
  const received = unlessUnreadable(() => conversations.promptsReceived?.(event, since)) ?? { prompts: [] };
  const prompts = received.prompts.map(
    ({ text, anchor }): ReceivedEvent => ({
      trigger: 'prompt',
      description: 'Prompt',
      prompt: text,
      anchor,
      cwd: folder,
      isLate: true,
    }),
  );
  return { prompts, upTo: received.upTo };
}
