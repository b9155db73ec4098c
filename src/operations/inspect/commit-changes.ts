// What one of the user's commits changed. It is read from their repository, or from the store's copies once that has lost it.

import { Refusal } from '../../base/errors.ts';
import type { Change } from '../../store/changes.ts';
import { isGitId } from '../../store/git-state.ts';
import type { Item } from '../../store/trees.ts';
import { openScratch } from '../capture/kept-commits.ts';
import type { Context } from '../core/context.ts';

/** A merge is compared with its first parent. The files are as git has them, without the user's filters. */
export function changesOfCommit(project: Context, commit: string): Change[] {
  const { objects } = project.store;
  const scratch = openScratch(project, commit);
  try {
    const changed = isGitId(commit) ? scratch.changesOf(commit) : null;
    if (!changed) throw new Refusal('not-found', `The commit ${commit.slice(0, 7)} is no longer in the repository.`);
    const isFile = (entry: string) => /^1[02]0/.test(entry);
    const entries = changed.flatMap(({ before, after }) => [before, after]).filter(isFile);
    const blobs = scratch.blobs(entries.map((entry) => entry.slice(7)));
    const itemOf = (entry: string): Item | null => {
      const data = isFile(entry) ? blobs.get(entry.slice(7)) : undefined;
      return data ? { id: objects.write('blob', data), mode: Number.parseInt(entry.slice(0, 6), 8) } : null;
    };
    return changed
      .map(({ path, before, after }) => ({ path, before: itemOf(before), after: itemOf(after) }))
      .filter(({ before, after }) => before ?? after);
  } finally {
    scratch.remove();
  }
}

/** For listing several, of which some may have been pruned. */
export function changesIfKept(project: Context, commit: string): Change[] | null {
  try {
    return changesOfCommit(project, commit);
  } catch (error) {
    if (error instanceof Refusal && error.code === 'not-found') return null;
    throw error;
  }
}
