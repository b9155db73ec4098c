// A rewind is no commit. Where it puts a file back as it was, the changes in between leave the commits instead:
//
//   before   "Add a" (a)   "Add b and c" (b, c)   restore of b   "Add d" (d)
//   after    "Add a" (a)   "Add b and c" (c)                     "Add d" (d)

import { completionOf } from '../store/checkpoint-facts.ts';
import type { ObjectId } from '../store/object-id.ts';
import type { Store } from '../store/store.ts';
import { type Item, sameItem } from '../store/trees.ts';
import type { Commit } from './commit-grouper.ts';

/** A merge or a pick brings in work, and so stays a commit. */
function isRewind({ subject, checkpoint }: Commit): boolean {
  const kind = completionOf(checkpoint)?.kind;
  return subject.kind === 'operation' && kind !== 'merge' && kind !== 'pick';
}

/**
 * Returns the commits with the rewinds cancelled against them. A rewind keeps a commit only for the files that it took
 * back to before `base`, or had to merge with later work.
 */
export function foldRewinds(store: Store, base: ObjectId, commits: readonly Commit[]): Commit[] {
  const folded = commits.map((commit) => ({ ...commit, files: new Map(commit.files) }));
  const cancel = (path: string, item: Item | null, upTo: number): void => {
    const changing = folded.slice(0, upTo + 1).filter(({ files }) => files.has(path));
    const before = [store.trees.fileAt(base, path), ...changing.slice(0, -1).map(({ files }) => files.get(path))];
    const same = before.findLastIndex((earlier) => sameItem(earlier, item));
    if (same !== -1) for (const { files } of changing.slice(same)) files.delete(path);
  };
  // Newest first, so that an undo cancels its rewind before that can cancel the work.
  for (const [index, commit] of [...folded.entries()].reverse()) {
    if (isRewind(commit)) for (const [path, item] of [...commit.files]) cancel(path, item, index);
  }
  return folded.filter(({ files }) => files.size > 0);
}
