// Whether a conversation has had the project to itself since a checkpoint.
//
// A session that began after this one had ended is later work on the same line. One that was open at the same time was
// working beside it. A session whose start was not recorded is taken to have been working beside it too.

import { SECOND } from '../base/durations.ts';
import { localOf } from '../store/checkpoint-facts.ts';
import type { Checkpoint } from '../store/entries.ts';
import type { ConversationId, SessionId } from '../store/ids.ts';
import { isFromAgent } from './boundaries.ts';

/** An agent that is told to open another session may start that one just before it ends its last. */
function isHandover(start: Checkpoint, next: Checkpoint | undefined): boolean {
  if (!start.anchor?.message || next?.trigger !== 'session-end') return false;
  return Date.parse(next.time) - Date.parse(start.time) < 2 * SECOND;
}

/** The conversations that certainly came after the owner, or between two of its runs. `checkpoints` are oldest first. */
export function laterConversations(
  checkpoints: readonly Checkpoint[],
  owner: ConversationId | undefined,
): Set<ConversationId> {
  const [first] = checkpoints;
  const open = new Map<SessionId, ConversationId>();
  if (owner && first?.anchor && first.trigger !== 'session-end') open.set(first.anchor.session, owner);
  const started = new Set<ConversationId>();
  const beside = new Set<ConversationId>();
  for (const [index, checkpoint] of checkpoints.entries()) {
    const { trigger, anchor, conversation } = checkpoint;
    const continues = localOf(checkpoint)?.continues;
    if (!anchor || !conversation || !isFromAgent(checkpoint)) continue;
    if (trigger === 'session-end') {
      open.delete(anchor.session);
      continue;
    }
    if (trigger === 'session-start') started.add(conversation);
    // It was open all along, or its start was not recorded.
    else if (!open.has(anchor.session) && conversation !== owner) beside.add(conversation);
    if (continues) open.delete(continues);
    open.set(anchor.session, conversation);
    if (trigger === 'session-start' && isHandover(checkpoint, checkpoints[index + 1])) continue;
    const present = [...open.values()];
    if (owner && present.includes(owner)) for (const other of present) beside.add(other);
  }
  return new Set([...started].filter((conversation) => owner && !beside.has(conversation)));
}
