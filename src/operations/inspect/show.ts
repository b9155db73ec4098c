// All that is told of one checkpoint.

import { changesOf } from '../../model/spans.ts';
import type { Story } from '../../model/story.ts';
import { storyOf } from '../../model/story.ts';
import type { WorkAuthor } from '../../model/work.ts';
import { authorOf } from '../../model/work.ts';
import { vanishedBetween } from '../../store/changes.ts';
import type { Checkpoint } from '../../store/entries.ts';
import { DamagedObject } from '../../store/objects.ts';
import type { Omitted } from '../../store/private-files.ts';
import type { Skipped } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import type { Context } from '../context.ts';
import { replyOf } from './digest.ts';

export interface Shown extends Pick<Story, 'turn' | 'changes'> {
  readonly reply: string | undefined;
  /** What others had changed when the checkpoint was taken, which is no part of its turn or step. */
  readonly before: readonly { readonly by: WorkAuthor; readonly paths: readonly string[] }[];
  readonly vanished: readonly Omitted[];
  readonly published: readonly { readonly branch: string; readonly commit: string }[];
}

export function showCheckpoint({ store, transcripts }: Context, checkpoint: Checkpoint): Shown {
  const { turn, changes, aside, reply, between } = storyOf(store, checkpoint);
  const published = [...store.journal.ofType('published')]
    .filter((entry) => entry.checkpoint === checkpoint.id || entry.turn === checkpoint.id)
    .map(({ branch, commit }) => ({ branch, commit }));
  const before = aside.map((work) => ({ by: authorOf(work), paths: changesOf(store, work).map(({ path }) => path) }));
  const vanished = between ? vanishedBetween(store, ...between) : [];
  return { turn, changes, reply: replyOf(transcripts, turn) ?? reply, before, vanished, published };
}

export function skippedIn(store: Store, checkpoint: Checkpoint): Skipped[] {
  try {
    return store.snapshots.view(checkpoint).skipped();
  } catch (error) {
    if (error instanceof DamagedObject) return [{ path: '.', reason: 'damaged in the store' }];
    throw error;
  }
}
