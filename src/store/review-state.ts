// What the user has decided in reviews. Local state: it is never synced.

import fs from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { fileStamp, listFolder, makePrivateFolder, readIfFile, replaceFile } from '../base/files.ts';
import { NUMBER, readState, TEXT, writeState } from '../base/saved-state.ts';
import { CHECKPOINT_ID, type CheckpointId, OBJECT_ID } from './ids.ts';
import type { ObjectId } from './object-id.ts';
import type { Store } from './store.ts';
import type { Item } from './trees.ts';

export interface Decision {
  readonly verdict?: 'kept' | 'rejected';
  readonly comment?: string;
}

/** Tells a hunk from all others, in terms that edits elsewhere in its file do not change. */
export interface HunkKey {
  readonly path: string;
  /** Of what it takes out and puts in. */
  readonly digest: string;
  /** The version that it is a change to, and the lines of that version which it replaces. */
  readonly base: ObjectId | null;
  readonly from: number;
  readonly to: number;
}

export interface Mark extends HunkKey, Decision {}

/** A file with the hunks that have been kept, which later reviews compare with. */
export interface KeptFile {
  readonly path: string;
  /** The version in the base of the review that kept it, and the checkpoint that this review was of. */
  readonly over: ObjectId | null;
  readonly at: CheckpointId;
  readonly item: Item | null;
}

export interface ReviewState {
  /** The files as they were when a review last left nothing undecided. */
  readonly reviewed?: CheckpointId;
  readonly marks: readonly Mark[];
  readonly kept: readonly KeptFile[];
}

const REVIEW_STATE: z.ZodMiniType<ReviewState> = z.object({
  reviewed: z.optional(CHECKPOINT_ID),
  marks: z.array(
    z.object({
      path: TEXT,
      digest: TEXT,
      base: z.nullable(OBJECT_ID),
      from: NUMBER,
      to: NUMBER,
      verdict: z.optional(z.enum(['kept', 'rejected'])),
      comment: z.optional(TEXT),
    }),
  ),
  kept: z.array(
    z.object({
      path: TEXT,
      over: z.nullable(OBJECT_ID),
      at: CHECKPOINT_ID,
      item: z.nullable(z.object({ id: OBJECT_ID, mode: NUMBER })),
    }),
  ),
});

const stateFile = (store: Store): string => store.localPath('review.json');
/** A kept version may be in no checkpoint, so clean-up could take its object. This folder has a copy of each. */
const copiesFolder = (store: Store): string => store.localPath('kept');

export const reviewStateStamp = (store: Store): string => fileStamp(stateFile(store));

export const readReviewState = (store: Store): ReviewState =>
  readState(stateFile(store), REVIEW_STATE) ?? { marks: [], kept: [] };

export function changeReviewState(store: Store, change: (state: ReviewState) => Partial<ReviewState>): void {
  const state = readReviewState(store);
  writeState(stateFile(store), { ...state, ...change(state) });
}

export const nameOfHunk = ({ path, digest, base, from }: HunkKey): string => `${digest}:${base}:${from}:${path}`;

/** A mark with neither a verdict nor a comment takes the earlier one away. */
export function saveMarks(store: Store, marks: readonly Mark[]): void {
  const names = new Set(marks.map(nameOfHunk));
  changeReviewState(store, (state) => ({
    marks: [
      ...state.marks.filter((mark) => !names.has(nameOfHunk(mark))),
      ...marks.filter(({ verdict, comment }) => verdict ?? comment),
    ],
  }));
}

export function saveKeptFiles(store: Store, kept: readonly KeptFile[]): void {
  const folder = copiesFolder(store);
  makePrivateFolder(folder);
  const unused = new Set(listFolder(folder));
  for (const { item } of kept) {
    if (item && !fs.existsSync(join(folder, item.id))) replaceFile(join(folder, item.id), store.content(item));
    if (item) unused.delete(item.id);
  }
  changeReviewState(store, () => ({ kept }));
  for (const name of unused) fs.rmSync(join(folder, name), { force: true });
}

/** Makes a kept version readable through the store. False if its copy is lost. */
export function storeKeptCopy(store: Store, { id }: Item): boolean {
  const copy = readIfFile(join(copiesFolder(store), id));
  return copy !== null && store.objects.write('blob', copy) === id;
}
