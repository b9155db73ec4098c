import type { Decision, Decisions } from '../../../../operations/index.ts';
import type { DocumentSpec } from '../../documents/spec.ts';
import type { OutlineFile } from '../../queries/changes.ts';
import type { ReviewListing } from '../../queries/open-review.ts';
import type { Reading } from '../../reader/reading.ts';
import type { State } from '../../state.ts';

export interface ReviewView {
  readonly kind: 'review';
  /** What the user has chosen to compare with. */
  readonly base?: string;
  /** These two are null while the review is being read. */
  readonly listing: ReviewListing | null;
  readonly outline: readonly OutlineFile[] | null;
  readonly decisions: Decisions;
  /** It changes with the listing and with each decision. */
  readonly version: string;
  readonly toggled: readonly string[];
  readonly reading: Reading;
}

export function reviewSpec(
  { diffSettings }: State,
  { decisions, version, toggled }: ReviewView,
  width: number,
): DocumentSpec {
  const options = { ...diffSettings, sideBySide: false, ignoresSpace: false, toggled };
  return { kind: 'review', key: `review:${version}:${width}:${JSON.stringify(options)}`, width, decisions, options };
}

export const countOf = ({ decisions }: ReviewView, test: (decision: Decision) => unknown): number =>
  [...decisions.values()].filter(test).length;

export const isOutdated = ({ timeline }: State, { listing }: ReviewView): boolean =>
  listing !== null && listing.at.tree !== timeline.head?.tree;
