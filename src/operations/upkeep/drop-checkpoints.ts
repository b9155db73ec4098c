// Takes checkpoints out of the journal, while hooks go on.

import { Refusal } from '../../base/errors.ts';
import { survivors } from '../../model/survivors.ts';
import { Timeline } from '../../model/timeline.ts';
import type { CheckpointId } from '../../store/ids.ts';
import { JournalDraft } from '../../store/journal-draft.ts';
import { readReviewState } from '../../store/review-state.ts';
import type { Store } from '../../store/store.ts';
import type { Context } from '../core/context.ts';
import { transact } from '../core/transaction.ts';
import { thinnedLines } from './thin-journal.ts';

export interface Removal {
  readonly ids: readonly CheckpointId[];
  readonly keepsAuthors: boolean;
}

const ATTEMPTS = 5;

/** The checkpoints that have a name: pins, `reviewed`, branch tips, the starts of worktrees, and the last one published to each branch. */
export function namedIn(store: Store): Set<CheckpointId> {
  const { pins, branches, worktrees } = store.summary();
  const published = new Map(
    Timeline.of(store)
      .publications()
      .reverse()
      .map(({ branch, checkpoint }) => [branch, checkpoint]),
  );
  const { reviewed } = readReviewState(store);
  return new Set([
    ...(reviewed ? [reviewed] : []),
    ...published.values(),
    ...pins.map(({ checkpoint }) => checkpoint),
    ...branches.map(({ tip }) => tip),
    ...worktrees.map(({ from }) => from),
  ]);
}

/** `overtaken` when a checkpoint that was to go has been pinned, rewound to or otherwise named meanwhile. */
async function tryToDrop(project: Context, draft: JournalDraft, { ids, keepsAuthors }: Removal) {
  const store = draft.freeze();
  const checkpoints = [...Timeline.of(store).oldestFirst()];
  const named = namedIn(store);
  const left = survivors(store, checkpoints, new Set(ids.filter((id) => !named.has(id))), keepsAuthors);
  const removed = checkpoints.length - left.staying.length;
  const losesWords = left.staying.some(({ id, anchor }) => anchor && left.dividers.has(id));
  if (removed === 0 && !losesWords) return null;
  draft.write(thinnedLines(store, left));

  const going = new Set<string>(checkpoints.map(({ id }) => id));
  for (const { id } of left.staying) if (!left.dividers.has(id)) going.delete(id);
  const namesNone = (added: string) => !added.match(/\b[0-9A-Z]{26}\b/g)?.some((id) => going.has(id));
  // The new journal counts as flushed, so a torn end has to be repaired first.
  await transact(project, () => {});
  const put = () => project.store.withJournalLock(() => draft.putInPlace(namesNone));
  return (await project.store.withEveryLock(put)) ? removed : 'overtaken';
}

/** Returns how many went, or null if the journal is as it was. */
export async function dropCheckpoints(project: Context, removal: Removal): Promise<number | null> {
  if (removal.ids.length === 0) return null;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const draft = new JournalDraft(project.store);
    const outcome = await tryToDrop(project, draft, removal).finally(() => draft.close());
    if (outcome !== 'overtaken') return outcome;
  }
  throw new Refusal('in-use', 'Old checkpoints kept being used while clean-up ran, so they stay.', 'Try again later.');
}
