// The review that the browser has open. It stays as it was when it was read, so that an agent's edits do not move hunks
// while the user decides on them.

import {
  type ContentDiff,
  type Decisions,
  type Hunk,
  type HunkedFile,
  type HunkKey,
  type HunkWriter,
  keyOf,
  type Review,
  type Reviews,
  type Since,
} from '../../../operations/index.ts';
import { remember } from '../collections.ts';
import { type Sides, sidesOf } from '../documents/file-side.ts';
import type { ReviewReader } from '../documents/review-document.ts';
import type { ChangeReader, OutlineFile } from './changes.ts';

/** As much of a review as the drawing thread needs. */
export interface ReviewListing extends Pick<Review, 'at' | 'orphanedComments' | 'uncaptured'> {
  readonly since: Since;
  /** By name, in the order in which they are shown. */
  readonly hunks: ReadonlyMap<string, HunkKey>;
  readonly outline: readonly OutlineFile[];
  readonly decisions: Decisions;
}

export class OpenReview implements ReviewReader {
  readonly review: Review;
  readonly #reviews: Reviews;
  readonly #changes: ChangeReader;
  readonly #contents = new Map<HunkedFile, ContentDiff>();
  readonly #sides = new Map<HunkedFile, Sides>();
  readonly #blames = new Map<HunkedFile, (hunk: Hunk) => HunkWriter[]>();
  readonly #writers = new Map<Hunk, HunkWriter[]>();

  constructor(reviews: Reviews, review: Review, changes: ChangeReader) {
    this.#reviews = reviews;
    this.review = review;
    this.#changes = changes;
  }

  get listing(): ReviewListing {
    const { at, base, files, decisions, orphanedComments, uncaptured } = this.review;
    const hunks = new Map(files.flatMap((file) => file.hunks.map((hunk) => [hunk.name, keyOf(hunk)])));
    return {
      at,
      orphanedComments,
      uncaptured,
      since: base.since,
      hunks,
      outline: this.#changes.outline(files),
      decisions,
    };
  }

  content(file: HunkedFile): ContentDiff {
    return remember(this.#contents, file, () => this.#changes.content(file));
  }

  sides(file: HunkedFile): Sides | undefined {
    const content = this.content(file);
    return 'sizes' in content ? undefined : remember(this.#sides, file, () => sidesOf(file.path, content));
  }

  writers(file: HunkedFile, hunk: Hunk): HunkWriter[] {
    const blame = () => remember(this.#blames, file, () => this.#reviews.writers(file, this.review.at));
    return remember(this.#writers, hunk, () => blame()(hunk));
  }
}
