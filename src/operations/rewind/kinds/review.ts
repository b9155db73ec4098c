// Takes rejected hunks out of the files. Its remarks are recorded with it, and reach the model with the next prompt.

import { count, listPaths } from '../../../base/text.ts';
import type { Remark } from '../../../store/entries.ts';
import { meantConversation } from '../../agents/present-conversation.ts';
import type { Context } from '../../core/context.ts';
import type { Proposal } from '../plan.ts';
import type { ReviewRequest } from '../request.ts';

function describeHunks(remarks: readonly Remark[]): string {
  return `${count(remarks.length, 'hunk')} in ${listPaths([...new Set(remarks.map(({ path }) => path))], 2)}`;
}

export function describeReview(remarks: readonly Remark[]): string {
  const rejected = remarks.filter(({ isRejected }) => isRejected);
  if (rejected.length > 0) return `Rejected ${describeHunks(rejected)}`;
  return remarks.length > 0 ? `Commented on ${describeHunks(remarks)}` : 'A review that changed nothing';
}

/** The model must not be told that a hunk is out if its file was left as it is. */
export function remarksThatHold(remarks: readonly Remark[], changed: ReadonlySet<string>): Remark[] {
  return remarks.flatMap((remark) => {
    if (!remark.isRejected || changed.has(remark.path)) return [remark];
    return remark.comment ? [{ ...remark, isRejected: undefined }] : [];
  });
}

export function proposeReview({ host, store, config }: Context, request: ReviewRequest): Proposal {
  const { from, changes, remarks } = request;
  const rejected = remarks.filter(({ isRejected }) => isRejected);
  const meant = meantConversation(host, store);
  return {
    kind: 'review',
    target: null,
    title: rejected.length > 0 ? `Reject ${describeHunks(rejected)}` : `Comment on ${describeHunks(remarks)}`,
    done: describeReview(remarks),
    owner: meant.kind === 'one' ? meant.conversation : remarks.find(({ conversation }) => conversation)?.conversation,
    goal: changes.length > 0 ? { kind: 'reject', from, changes, paths: [] } : null,
    conversation: null,
    isAlwaysRecorded: remarks.some(({ comment }) => comment),
    tellsAgent: config['notes.enabled'],
  };
}
