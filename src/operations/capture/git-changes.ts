// What has happened in the repository since the newest checkpoint: which commits were made, and whether a step did it.

import { commitsMade, type NewCommit } from '../../adapters/git/made-commits.ts';
import { checkedOutElsewhere } from '../../adapters/git/repository.ts';
import type { Claim } from '../../model/attribution.ts';
import { committingOf, namesSubject } from '../../model/git-commands.ts';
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

/** The user may commit in another terminal while a step runs, and so may another agent. The commands' words tell who did. */
function makerOf(commit: NewCommit, all: readonly NewCommit[], candidates: readonly Claim[]): Claim | undefined {
  const able = candidates.filter(({ git }) => git?.includes('commits'));
  const isAlone = new Set(able.map(({ conversation }) => conversation)).size === 1;
  if (!commit.isPlain) return isAlone ? able.at(-1) : undefined;
  const plain = all.filter(({ isPlain }) => isPlain);
  const fits = able.filter(({ command = '' }) => {
    const { most, isSpeltOut } = committingOf(command);
    const named = plain.filter(({ subject }) => namesSubject(command, subject));
    if (named.includes(commit)) return named.length <= most;
    return !isSpeltOut && isAlone && plain.length <= most;
  });
  return new Set(fits.map(({ conversation }) => conversation)).size === 1 ? fits.at(-1) : undefined;
}

function changesBetweenStates(store: Store, from: ObjectId, to: ObjectId, claims: readonly Claim[]): GitChanges {
  const [before, after] = [readGitState(store, from), readGitState(store, to)];
  const candidates = claims.filter(({ git, isDoubtful, deadSession }) => git && !isDoubtful && !deadSession);
  const found = after ? commitsMade(store.host, store.project, before, after) : [];
  const makers = found.map((commit) => makerOf(commit, found, candidates));
  const made = found.map(({ id, subject, copy }, at) => ({
    id,
    subject,
    copy,
    turn: makers[at]?.turn,
    step: makers[at]?.step,
  }));
  const commits = made.length > 0 ? made : undefined;

  // Where several agents use git at once, one that has made all the commits is known to have moved their branch alone.
  const involved = commits ? makers : candidates;
  const { conversation, turn, step } = involved.at(-1) ?? {};
  if (!conversation || involved.some((claim) => claim?.conversation !== conversation)) return { commits };
  const isAlone = candidates.every((claim) => claim.conversation === conversation);
  const effects = isAlone ? candidates.flatMap(({ git = [] }) => git) : [];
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
