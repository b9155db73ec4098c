// What a single checkpoint says about where turns and steps begin and end. Nothing else tests for these.

import { isLocal, localOf, promptOf, stepEndedAt } from '../store/checkpoint-facts.ts';
import type { Checkpoint, TurnElsewhere } from '../store/entries.ts';
import type { CheckpointId } from '../store/ids.ts';

/** A turn begins here. Its first step opens it when no prompt was recorded, as in a headless run. */
export const opensTurn = (checkpoint: Checkpoint): boolean => checkpoint.turn === checkpoint.id;

/** A person asked for something here. An agent also sends itself prompts, and those carry no text. */
export const isPrompt = (checkpoint: Checkpoint): boolean => promptOf(checkpoint) !== undefined;

export const opensStep = (checkpoint: Checkpoint): boolean => checkpoint.trigger === 'pre-tool';

/** It was taken just before a prompt or a step, so a rewind to it undoes that prompt or step as well. */
export const precedesWork = (checkpoint: Checkpoint): boolean =>
  checkpoint.trigger === 'prompt' || opensStep(checkpoint);

/** The turn that the agent has said is over at this checkpoint. */
export const turnEndedAt = (checkpoint: Checkpoint): CheckpointId | undefined =>
  checkpoint.trigger === 'stop' ? checkpoint.turn : undefined;

/** The start of the turn or the step that this checkpoint ends. */
export const workEndedAt = (checkpoint: Checkpoint): CheckpointId | undefined =>
  turnEndedAt(checkpoint) ?? stepEndedAt(checkpoint);

/** Whatever turn its conversation was in is over, whether or not a hook has said so. */
export function endsEarlierTurns(checkpoint: Checkpoint): boolean {
  const { trigger } = checkpoint;
  return opensTurn(checkpoint) || trigger === 'stop' || trigger === 'session-start' || trigger === 'session-end';
}

/** The user has begun a session in which the model remembers nothing. One that a rewind left empty does not count. */
export function startsAfresh(checkpoint: Checkpoint): boolean {
  const { trigger, anchor, conversation } = checkpoint;
  const { continues, tip } = localOf(checkpoint) ?? {};
  if (trigger !== 'session-start' || anchor?.message) return false;
  // An agent may get to that empty session by clearing the one that it has.
  return continues === undefined ? anchor?.session === conversation : Boolean(tip);
}

/** A hook took it. Saves and operations copy a session's anchor too, but the agent did not send them. */
export const isFromAgent = ({ trigger }: Checkpoint): boolean =>
  !['manual', 'safety', 'restore', 'watch', 'context', 'import'].includes(trigger);

/** It marks a moment, and stands for no work of its own. */
export const isBookkeeping = ({ trigger }: Checkpoint): boolean =>
  ['session-start', 'session-end', 'stop', 'context', 'safety'].includes(trigger);

/** The turn goes on here from another place, which has its prompt. */
export function joinedTurn(checkpoint: Checkpoint): TurnElsewhere | undefined {
  return isLocal(checkpoint) && checkpoint.trigger === 'prompt' ? checkpoint.joins : undefined;
}
