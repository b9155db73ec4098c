// Which checkpoints are still part of their conversation, and which a rewind has left behind.
//
// The journal only grows, so a rewind is recorded as one more checkpoint, which names its target. To find what is
// current, read the journal backwards, and on meeting a rewind skip to its target:
//
//   1 prompt "add login"     current
//   2 prompt "use cookies"   rewound   <-+
//   3 stop                   rewound     | skipped
//   4 safety                 rewound     |
//   5 restore, target 2      current   --+
//   6 prompt "use tokens"    current
//
// An undo is a rewind whose target is a safety checkpoint. Undoing the rewind above adds `restore, target 4`. That
// skips 5, so 5 never takes effect, and 2 and 3 are current again.
//
// Each conversation skips by itself, and a rewind counts only if the agent followed it: one that was never restarted
// sends its next prompt in the old session, which still holds everything. Branches are skipped in the same way, for
// all conversations at once, so what was rewound on a branch that has been left does not touch the present one.
//
// The agent's own rewind takes no checkpoint. The end of the next turn lists the turns that it dropped.

import { branchOf, type Checkpoint, isLocal, isReversal } from '../store/entries.ts';
import type { CheckpointId, ConversationId, SessionId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';
import { opensTurn, precedesWork } from './boundaries.ts';
import { checkpointsNewestFirst } from './checkpoints.ts';

export interface Standing {
  /** A rewind has taken it out of its conversation. */
  readonly rewound: boolean;
  /** That rewind went into the middle of its turn, and took the files back too. */
  readonly filesRewound: boolean;
}

export interface Placed extends Pick<Standing, 'rewound'> {
  readonly checkpoint: Checkpoint;
}

/** A rewind that the reader has passed, and whose target it has not reached yet. */
interface Skip {
  readonly target: CheckpointId;
  readonly withFiles: boolean;
  /** The turns that it dropped as a whole. */
  readonly abandons?: readonly (CheckpointId | undefined)[];
  /** It happened on a branch that has been left, so it says nothing about the present branch. */
  readonly isElsewhere: boolean;
}

interface NextPrompt {
  readonly session: SessionId | undefined;
  readonly isOnBranch: boolean;
}

const CURRENT: Standing = { rewound: false, filesRewound: false };

/** Says of each checkpoint whether it has been rewound. It must be given them newest first. */
class LineageReader {
  readonly #skips = new Map<string | undefined, Skip>();
  readonly #nextPrompts = new Map<string | undefined, NextPrompt>();
  /** Turns that are gone as a whole. For an agent that cannot be cut inside a turn, a rewind to a step does that. */
  readonly #droppedTurns = new Map<CheckpointId | undefined, Skip>();
  /** The turns that the agent's own rewind dropped, by the turn that came after them. */
  readonly #dropsBefore = new Map<CheckpointId | undefined, readonly CheckpointId[]>();
  /** The safety checkpoints of operations that were taken back. One may have moved a conversation besides its owner. */
  readonly #reversed = new Set<CheckpointId>();
  #newer: Checkpoint | undefined;
  /** While the reader is in the work of another branch: where the present branch goes on. */
  #branchResumesAt: CheckpointId | undefined;

  /** Reads on as if a conversation had just been rewound. */
  suppose(conversation: ConversationId, target: CheckpointId): void {
    this.#skips.set(conversation, { target, withFiles: false, isElsewhere: false });
  }

  read(checkpoint: Checkpoint): Standing {
    if (!isLocal(checkpoint)) return CURRENT;
    const { id, conversation } = checkpoint;
    const isOnBranch = this.#followBranch(checkpoint);
    const applies = (skip: Skip | undefined) => (skip && !(skip.isElsewhere && isOnBranch) ? skip : undefined);

    const pending = this.#skips.get(conversation);
    const isTarget = pending?.target === id;
    if (isTarget) this.#skips.delete(conversation);
    const skip = isTarget && !precedesWork(checkpoint) ? undefined : applies(pending);
    if (checkpoint.trigger === 'prompt' && (!skip || isTarget)) this.#notePrompt(checkpoint, isOnBranch);
    if (!skip) this.#noteRewind(checkpoint, isOnBranch);
    if (checkpoint.continues) this.#noteContinuation(checkpoint, checkpoint.continues);
    if (checkpoint.drops) this.#dropsBefore.set(checkpoint.turn, checkpoint.drops);
    // The agent had gone back before this turn's prompt, so a rewind to just there does not bring those turns back.
    if (opensTurn(checkpoint) && (!skip || isTarget)) this.#noteDrops(id, isOnBranch);

    if (skip) return { rewound: true, filesRewound: skip.withFiles && !skip.abandons?.includes(checkpoint.turn) };
    return applies(this.#droppedTurns.get(checkpoint.turn)) ? { rewound: true, filesRewound: false } : CURRENT;
  }

  /** True when the checkpoint is on the way to the present branch. */
  #followBranch(checkpoint: Checkpoint): boolean {
    const newer = this.#newer;
    this.#newer = checkpoint;
    if (newer && branchOf(newer) !== branchOf(checkpoint)) this.#branchResumesAt ??= newer.completes?.target;
    if (this.#branchResumesAt === checkpoint.id) this.#branchResumesAt = undefined;
    return this.#branchResumesAt === undefined;
  }

  #notePrompt({ conversation, anchor }: Checkpoint, isOnBranch: boolean): void {
    const later = this.#nextPrompts.get(conversation);
    const goesOnHere = later?.isOnBranch === true && later.session === anchor?.session;
    this.#nextPrompts.set(conversation, { session: anchor?.session, isOnBranch: isOnBranch || goesOnHere });
  }

  /** A prompt after `/clear` shows that the agent had followed a rewind into the session before it. */
  #noteContinuation({ conversation, anchor }: Checkpoint, previous: SessionId): void {
    const next = this.#nextPrompts.get(conversation);
    if (next && next.session === anchor?.session) this.#nextPrompts.set(conversation, { ...next, session: previous });
  }

  #noteDrops(turn: CheckpointId, isOnBranch: boolean): void {
    for (const dropped of this.#dropsBefore.get(turn) ?? [])
      this.#droppedTurns.set(dropped, { target: dropped, withFiles: false, isElsewhere: !isOnBranch });
  }

  #noteRewind({ conversation, completes, anchor }: Checkpoint, isOnBranch: boolean): void {
    if (!completes?.abandons || this.#reversed.has(completes.safety)) return;
    const next = this.#nextPrompts.get(conversation);
    if (next && next.session !== anchor?.session) return;
    this.#nextPrompts.delete(conversation);
    if (isReversal(completes.kind)) this.#reversed.add(completes.target);
    const isElsewhere = !isOnBranch && !next?.isOnBranch;
    const skip = {
      target: completes.target,
      withFiles: completes.leaps === true,
      abandons: completes.abandons,
      isElsewhere,
    };
    this.#skips.set(conversation, skip);
    for (const turn of completes.abandons) {
      if (!this.#droppedTurns.has(turn) || !isElsewhere) this.#droppedTurns.set(turn, skip);
    }
  }
}

export function* withLineage(newestFirst: Iterable<Checkpoint>): Generator<Placed & Standing> {
  const reader = new LineageReader();
  for (const checkpoint of newestFirst) yield { checkpoint, ...reader.read(checkpoint) };
}

/** The turns that a conversation has now, and would not have after a rewind to `target`. */
export function turnsAbandoned(store: Store, conversation: ConversationId, target: Checkpoint): CheckpointId[] {
  const present = new LineageReader();
  const future = new LineageReader();
  future.suppose(conversation, target.id);
  const abandoned: CheckpointId[] = [];
  let isPastTarget = false;
  for (const checkpoint of checkpointsNewestFirst(store)) {
    const isRewound = present.read(checkpoint).rewound;
    const willBeRewound = future.read(checkpoint).rewound;
    isPastTarget ||= checkpoint.id === target.id;
    if (checkpoint.conversation !== conversation) continue;
    if (!isRewound && willBeRewound && opensTurn(checkpoint)) abandoned.push(checkpoint.id);
    // This checkpoint is current both now and after the rewind, so the rewind changes nothing before it.
    if (isPastTarget && !isRewound && !willBeRewound) break;
  }
  return abandoned;
}
