// Turns the decisions on some hunks into the request that takes the rejected ones out and tells the model.

import { Timeline } from '../../model/timeline.ts';
import type { Checkpoint, Remark } from '../../store/entries.ts';
import type { Decision } from '../../store/review-state.ts';
import { snapshotOf } from '../../store/snapshot.ts';
import type { Context } from '../core/context.ts';
import type { ReviewRequest } from '../rewind/request.ts';
import { changesFromTo, type Hunk, type HunkedFile, versionAfter, versionWith } from './hunks.ts';
import { type HunkWriter, writersIn } from './writers.ts';

/** Finding a hunk's writer takes a blame of its file, so a review of very many files goes without. */
const FILES_BLAMED = 50;

/** Where a hunk begins once the rejected ones are out, counted from 1. */
function lineOf(hunk: Hunk, rejected: readonly Hunk[]): number | undefined {
  const [first] = hunk.edits;
  if (hunk.kind !== 'lines' || !first) return undefined;
  const above = rejected.flatMap(({ edits }) => edits).filter((edit) => edit.old < first.old);
  return above.reduce((line, { added, removed }) => line - added + removed, first.new + 1);
}

const isUsersAlone = (writers: readonly HunkWriter[]): boolean =>
  writers.length > 0 && writers.every(({ by }) => by === 'user');

/** The files are as `at` has them. */
export function reviewRequest(
  project: Context,
  files: readonly HunkedFile[],
  decisions: ReadonlyMap<string, Decision>,
  at: Checkpoint,
): ReviewRequest {
  const { store } = project;
  const isRejected = ({ name }: Hunk) => decisions.get(name)?.verdict === 'rejected';
  const isRemarked = (hunk: Hunk) => isRejected(hunk) || decisions.get(hunk.name)?.comment !== undefined;
  const parts = files
    .filter(({ hunks }) => hunks.some(isRemarked))
    .map((file, index) => {
      const result = versionWith(store, file, (hunk) => !isRejected(hunk));
      const writersOf = index < FILES_BLAMED ? writersIn(project, file, at) : () => [];
      const rejected = file.hunks.filter(isRejected);
      const remarks = file.hunks.filter(isRemarked).map(
        (hunk): Remark => ({
          path: result.path,
          line: lineOf(hunk, rejected),
          isRejected: isRejected(hunk) || undefined,
          isUsers: isUsersAlone(writersOf(hunk)) || undefined,
          comment: decisions.get(hunk.name)?.comment,
          conversation: Timeline.of(store).find(writersOf(hunk).find(({ turn }) => turn)?.turn)?.conversation,
        }),
      );
      const hasOwnEdits = rejected.flatMap(writersOf).some(({ by }) => by === 'user');
      return { changes: changesFromTo(versionAfter(file), result), remarks, own: hasOwnEdits ? [file.path] : [] };
    });
  return {
    kind: 'review',
    from: snapshotOf(at),
    changes: parts.flatMap(({ changes }) => changes),
    remarks: parts.flatMap(({ remarks }) => remarks),
    withOwnEdits: parts.flatMap(({ own }) => own),
    staged: [],
  };
}
