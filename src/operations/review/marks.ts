// Finds the hunk that a mark was made on, after the files have changed.
//
//   the hunk is as it was                        it keeps its verdict and its comment
//   the agent has changed the hunk itself        it keeps its comment, and needs a new verdict
//   the hunk is gone                             so is its verdict, and its comment has no place

import type { Decision, HunkKey, Mark } from '../../store/review-state.ts';
import type { Hunk, HunkedFile } from './hunks.ts';

export const keyOf = ({ path, digest, base, from, to }: HunkKey): HunkKey => ({ path, digest, base, from, to });

/** After a commit the lines have other numbers, so only a hunk that is like no other can be found again. */
function sameHunk(mark: Mark, hunks: readonly Hunk[]): Hunk | undefined {
  const alike = hunks.filter(({ digest }) => digest === mark.digest);
  if (hunks[0]?.base === mark.base) return alike.find(({ from }) => from === mark.from);
  return alike.length === 1 ? alike[0] : undefined;
}

function successor(mark: Mark, hunks: readonly Hunk[]): Hunk | undefined {
  const overlaps = ({ base, from, to }: Hunk) => base === mark.base && from <= mark.to && mark.from <= to;
  return hunks.find((hunk) => hunk.kind === 'whole' || overlaps(hunk));
}

export interface PlacedMarks {
  /** By the hunks' names. */
  readonly decisions: Map<string, Decision>;
  readonly unplaced: Mark[];
}

export function placeMarks(files: readonly HunkedFile[], marks: readonly Mark[]): PlacedMarks {
  const byPath = new Map(files.flatMap(({ path, from = path, hunks }) => [from, path].map((name) => [name, hunks])));
  const decisions = new Map<string, Decision>();
  const unplaced: Mark[] = [];
  for (const mark of marks) {
    const hunks = byPath.get(mark.path) ?? [];
    const same = sameHunk(mark, hunks);
    const hunk = same ?? (mark.comment ? successor(mark, hunks) : undefined);
    if (!hunk) {
      unplaced.push(mark);
      continue;
    }
    const earlier = decisions.get(hunk.name);
    const comment = [earlier?.comment, mark.comment].filter(Boolean).join(' ') || undefined;
    decisions.set(hunk.name, { verdict: same ? mark.verdict : earlier?.verdict, comment });
  }
  return { decisions, unplaced };
}
