// Which remarks of reviews a prompt carries to its model.
//
// A remark goes with the first prompt after its review, whichever session sends it, since the user may review at night
// and start a new one in the morning. Only while the agent that wrote the hunk is still running does it wait for that.

import { completionOf, intentOf } from '../store/checkpoint-facts.ts';
import { isReversal, type Remark } from '../store/entries.ts';
import type { CheckpointId, ConversationId } from '../store/ids.ts';
import { liveAgents } from '../store/live-agents.ts';
import type { Store } from '../store/store.ts';
import { conversationOf } from '../store/summary.ts';
import { isFromListener, type Listener, recentCheckpoints, wasTold } from './listener.ts';
import { Timeline } from './timeline.ts';

export interface ReviewNews {
  /** The checkpoint that records the review. */
  readonly id: CheckpointId;
  readonly remarks: readonly Remark[];
}

const commentOnly = (remark: Remark): Remark[] => (remark.comment ? [{ ...remark, isRejected: undefined }] : []);

/** A model is not told that the user has rejected a hunk of their own. */
export const asTold = (remark: Remark): Remark[] => (remark.isUsers ? commentOnly(remark) : [remark]);

/** For the prompt that a session has just sent. Oldest first. */
export function reviewsFor(store: Store, listener: Listener): ReviewNews[] {
  const summary = store.summary();
  if (!summary.undo.some(({ kind }) => kind === 'review' || kind === 'redo')) return [];
  const own = listener.conversation;
  const running = new Set(liveAgents(store).map((agent) => conversationOf(summary, agent.session)));
  const promptedSince = new Set<ConversationId | undefined>();
  const isOurs = ({ conversation }: Remark): boolean => {
    if (conversation === own) return true;
    return promptedSince.size === 0 && !(conversation && running.has(conversation));
  };
  const takenBack = new Set<CheckpointId>();
  // Newest first. What a redo brings back is kept under the safety checkpoint of its undo.
  const found = new Map<CheckpointId, ReviewNews>();
  let hasPassedOwnPrompt = listener.isElsewhere;
  // The files have gone back to this checkpoint, which has undone the rejections since then. Their comments still count.
  let returnedTo: CheckpointId | undefined;
  for (const { checkpoint, rewound } of recentCheckpoints(store)) {
    const { id, trigger, conversation } = checkpoint;
    const completes = completionOf(checkpoint);
    if (id === returnedTo) returnedTo = undefined;
    if (!hasPassedOwnPrompt) {
      if (!isFromListener(checkpoint, listener)) continue;
      if (trigger !== 'prompt') return [];
      hasPassedOwnPrompt = true;
    } else if (wasTold(checkpoint, rewound, listener)) {
      break;
    } else if (trigger === 'prompt' && !rewound && !checkpoint.late) {
      if (conversation !== own) promptedSince.add(conversation);
    } else if (completes && takenBack.has(completes.safety)) {
      // The undo is as recent as its redo, so the two cancel out.
      found.delete(completes.safety);
    } else if (completes) {
      if (isReversal(completes.kind)) takenBack.add(completes.target);
      else if (completes.leaps) returnedTo ??= completes.target;
      // A prompt that was sent while a review was undone did not carry its remarks, so the redo stands for the review.
      const isRedo = completes.kind === 'redo';
      const review = isRedo ? Timeline.of(store).originalOperation(completes.target) : checkpoint;
      const ours = completionOf(review)?.remarks?.filter(isOurs) ?? [];
      const remarks = ours.flatMap(returnedTo ? commentOnly : asTold);
      if (review && remarks.length > 0) found.set(isRedo ? completes.target : id, { id: review.id, remarks });
    }
  }
  return [...found.values()].reverse();
}

/** Whether a review that an earlier prompt has told the model of has been undone since. */
export function hasWithdrawnReview(store: Store, listener: Listener): boolean {
  const { redo } = store.summary();
  if (redo.length === 0) return false;
  const sinceLastPrompt = new Set<CheckpointId>();
  let hasPassedOwnPrompt = listener.isElsewhere;
  for (const { checkpoint, rewound } of recentCheckpoints(store)) {
    if (hasPassedOwnPrompt && wasTold(checkpoint, rewound, listener)) break;
    hasPassedOwnPrompt ||= isFromListener(checkpoint, listener);
    sinceLastPrompt.add(checkpoint.id);
  }
  return redo.some(({ safety, target }) => {
    if (!sinceLastPrompt.has(safety) || sinceLastPrompt.has(target)) return false;
    const undone = intentOf(Timeline.of(store).find(Timeline.of(store).originalOperation(target)?.completes?.safety));
    return undone?.kind === 'review' && undone.code;
  });
}
