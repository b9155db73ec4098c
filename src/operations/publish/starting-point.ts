// What is still to be published, and on which commit.

import type { UserRepository } from '../../adapters/git/user-repository.ts';
import { Refusal } from '../../base/errors.ts';
import { lineOf } from '../../model/ancestry.ts';
import { Timeline } from '../../model/timeline.ts';
import { isLocal } from '../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { Store } from '../../store/store.ts';
import { type DraftCommit, draftsAlong, wholeDraft } from './drafts.ts';

export interface PublishRange {
  /** Without it, the work since git's HEAD last moved. */
  readonly from?: Checkpoint;
  readonly to: Checkpoint;
  readonly branch: string;
}

const BEFORE_RANGE = 'Work before this range';

function workToPublish(store: Store, { from, to }: PublishRange): Checkpoint[] {
  if (from) return [from, ...lineOf(store, to.id, from.id)];
  const line = lineOf(store, to.id);
  return line.slice(line.findLastIndex(({ git }) => git?.commit !== to.git?.commit) + 1);
}

/** A commit holds every file, so what was uncommitted at the start goes in too, in a commit of its own. */
function draftsFrom(store: Store, request: PublishRange, [start, ...line]: readonly Checkpoint[]): DraftCommit[] {
  if (!start) return [];
  return [wholeDraft(start, request.from && BEFORE_RANGE), ...draftsAlong(store, start, line)];
}

/**
 * Returns the `drafts` to commit, the `base` that the first one goes on, and `began`, the commit that was checked out
 * when the work began. The two differ when the branch has been published before.
 */
export async function startingPoint(
  store: Store,
  repository: UserRepository,
  request: PublishRange,
  tip: string | undefined,
) {
  const { branch, from, to } = request;
  const work = workToPublish(store, request);
  if (from && work.length === 1)
    throw new Refusal('invalid', 'That range is empty, or runs backwards.', 'Write the older checkpoint first.');
  if (!isLocal(to) && !to.git)
    throw new Refusal(
      'unsupported',
      'That checkpoint is from elsewhere, and the commit that its work began on is not known.',
      'Restore or merge it, and publish HEAD.',
    );
  const began = await repository.commitAt(work[0] ?? to);
  const last = Timeline.of(store)
    .publications()
    .find((entry) => entry.branch === branch && entry.commit === tip);
  if (last && began && !repository.contains(last.commit, began)) {
    if (repository.contains(began, last.commit))
      return { base: began, began, drafts: draftsFrom(store, request, work) };
    throw new Refusal(
      'diverged',
      `This work began on the commit ${began.slice(0, 7)}, and the branch ${branch} was published on another.`,
      'Choose another with -b, or delete that branch with git first.',
    );
  }
  if (last) {
    const fresh = lineOf(store, to.id, last.checkpoint);
    // A range that starts after the last published checkpoint has its own start.
    const isLater = from && fresh.some(({ id }) => id === from.id);
    if (isLater) return { base: tip, began, drafts: draftsFrom(store, request, work) };
    return { base: tip, began, drafts: draftsAlong(store, Timeline.of(store).get(last.checkpoint), fresh) };
  }
  if (tip && tip !== began)
    throw new Refusal(
      'diverged',
      `The branch ${branch} has commits that were not published from here.`,
      'Choose another with -b.',
    );
  return { base: began, began, drafts: draftsFrom(store, request, work) };
}
