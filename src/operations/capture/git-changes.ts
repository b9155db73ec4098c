// What has happened in the repository since the newest checkpoint: which commits were made, and whether a step did it.

import { commitsMade } from '../../adapters/git/made-commits.ts';
import { checkedOutElsewhere } from '../../adapters/git/repository.ts';
import type { Claim } from '../../model/attribution.ts';
import type { GitEffect, LocalFacts } from '../../store/entries.ts';
import { type GitState, readGitState } from '../../store/git-state.ts';
import { differingNames, isBranch, STASH, valuesOf } from '../../store/git-values.ts';
import type { ObjectId } from '../../store/object-id.ts';
import { DamagedObject } from '../../store/objects.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';

type GitChanges = Pick<LocalFacts, 'gitChangedBy' | 'commits'>;

/** Worktrees share their refs and stashes, so some of what changes during a step is done in another. */
function beyondReach(store: Store, effects: readonly GitEffect[], before: GitState, after: GitState): string[] {
  const names = differingNames(valuesOf(before), valuesOf(after));
  const otherBranches = names.filter((name) => isBranch(name) && name !== before.refs.head && name !== after.refs.head);
  const isInDoubt = otherBranches.length > 0 && effects.includes('branches');
  const elsewhere = isInDoubt ? checkedOutElsewhere(store.host, store.project) : otherBranches;
  return names.filter((name) => {
    if (name.startsWith(STASH)) return !effects.includes('stashes');
    if (name.startsWith('refs/tags/')) return !effects.includes('tags');
    return otherBranches.includes(name) && elsewhere.includes(name);
  });
}

function changesBetweenStates(store: Store, from: ObjectId, to: ObjectId, claims: readonly Claim[]): GitChanges {
  const [before, after] = [readGitState(store, from), readGitState(store, to)];
  const made = after ? commitsMade(store.host, store.project, before, after) : [];
  const commits = made.length > 0 ? made : undefined;
  const candidates = claims.filter(({ git, isDoubtful, deadSession }) => git && !isDoubtful && !deadSession);
  const effects = candidates.flatMap(({ git = [] }) => git);
  const { conversation, turn, step } =
    candidates.findLast(({ git }) => commits && git?.includes('commits')) ?? candidates.at(-1) ?? {};
  if (!conversation || candidates.some((claim) => claim.conversation !== conversation)) return { commits };
  if (commits && !effects.includes('commits')) return { commits };
  const except = before && after ? beyondReach(store, effects, before, after) : [];
  const pushes = effects.includes('pushes') || undefined;
  return {
    commits,
    gitChangedBy: { conversation, turn, step, from, except: except.length > 0 ? except : undefined, pushes },
  };
}

/**
 * Only a command that visibly runs git counts. A script may run git too, but so may the user in another terminal, so in
 * that case nobody is named.
 */
export function gitChangesSinceHead(store: Store, snapshot: Snapshot, claims: readonly Claim[]): GitChanges {
  const { head } = store.summary();
  if (!head || head.extra === snapshot.extra) return {};
  try {
    const [from, to] = [store.snapshots.view(head).git, store.snapshots.view(snapshot).git];
    // The commits that an operation brings back are not new.
    const isOperation = store.summary().unfinished?.safety === head.id;
    return from && to && from !== to && !isOperation ? changesBetweenStates(store, from, to, claims) : {};
  } catch (error) {
    if (error instanceof DamagedObject) return {};
    throw error;
  }
}
