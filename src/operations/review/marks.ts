// Finds the hunk that a mark was made on, after the files have changed.
//
//   the hunk is as it was                        it keeps its verdict and its comment
//   the agent has changed the hunk itself        it keeps its comment, and needs a new verdict
//   the hunk is gone                             so is the mark

import type { Decision, HunkKey, Mark } from '../../store/review-state.ts';
import type { Hunk } from './hunks.ts';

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

/** For the marks and hunks of one file. The decisions are by the hunks' names. */
export function decisionsOn(hunks: readonly Hunk[], marks: readonly Mark[]): Map<string, Decision> {
  const decisions = new Map<string, Decision>();
  for (const mark of marks) {
    const same = sameHunk(mark, hunks);
    const hunk = same ?? (mark.comment ? successor(mark, hunks) : undefined);
    if (!hunk) continue;
    const earlier = decisions.get(hunk.name);
    const comment = [earlier?.comment, mark.comment].filter(Boolean).join(' ') || undefined;
    decisions.set(hunk.name, { verdict: same ? mark.verdict : earlier?.verdict, comment });
  }
  return decisions;
}
