// The model that a note is for, and how much of one project's journal it has not been told of.

import type { Checkpoint } from '../store/entries.ts';
import type { CheckpointId, ConversationId, SessionId } from '../store/ids.ts';

export interface Listener {
  /** The session that has just sent a prompt. */
  readonly session: SessionId;
  /** As this project knows it. */
  readonly conversation: ConversationId;
  /** Given if the conversation has worked in several projects. No single journal can tell these then. */
  readonly across?: {
    /** The prompt was recorded in another project. */
    readonly isElsewhere: boolean;
    /** The time of the prompt before it, wherever that was typed. It carried all that had happened until then. */
    readonly toldAt: string;
    /** The time of the rewind that has brought the conversation to this session since then, wherever it was made. */
    readonly movedAt: string | undefined;
    /** The turns that the conversation has now, in all its projects. */
    readonly liveTurns: ReadonlySet<CheckpointId>;
  };
}

/** Reading backwards: the first checkpoint that is the listener's own. It should be the prompt that was just sent. */
export const isFromListener = ({ anchor }: Checkpoint, { session }: Listener): boolean =>
  anchor?.session === session && !anchor.subagent;

/** Reading backwards: an earlier prompt has carried all from here on. One that was recorded late carried nothing. */
export function wasTold(checkpoint: Checkpoint, rewound: boolean, { conversation, across }: Listener): boolean {
  if (across) return checkpoint.time <= across.toldAt;
  return checkpoint.conversation === conversation && !rewound && checkpoint.trigger === 'prompt' && !checkpoint.late;
}
