// What a plan has to say about the user's git repository.

import { countCommitsBetween, operationInProgress, sameHead } from '../../../adapters/git/repository.ts';
import { repositoryAt } from '../../../base/git-folders.ts';
import { isWithin, parentPath } from '../../../base/project-paths.ts';
import type { Change } from '../../../store/changes.ts';
import type { GitHead } from '../../../store/entries.ts';
import { readGitState } from '../../../store/git-state.ts';
import { MERGE } from '../../../store/git-values.ts';
import type { Snapshot } from '../../../store/snapshot.ts';
import type { Store } from '../../../store/store.ts';
import type { Context } from '../../core/context.ts';
import type { Obstacle, PlanNote } from '../codes.ts';
import type { Present } from '../present.ts';
import type { GitLeft, GitPlan } from './plan-git.ts';

/** For a plan that leaves git as it is. */
export function gitNotes(
  { host, store }: Context,
  from: GitHead | undefined,
  to: GitHead | undefined,
  heldUpBy: GitLeft | undefined,
): PlanNote[] {
  if (from && !to) return [{ kind: 'repository-gone' }];
  const repository = repositoryAt(store.project);
  if (!from || !to || !repository || sameHead(from, to)) return [];
  const commits = to.commit ? countCommitsBetween(host, repository, from.commit, to.commit) : 0;
  return [{ kind: 'head-moved', from, to, commits, heldUpBy }];
}

/** Git was in the middle of something at the target, and is not going to be. */
export function endedOperationNotes(
  store: Store,
  target: Snapshot,
  present: Present,
  plan: GitPlan | null,
): PlanNote[] {
  const [recorded, basis] = [store.snapshots.view(target).git, store.snapshots.view(present.snapshot).git];
  if (!recorded || !basis || recorded === basis) return [];
  const [then, now] = [readGitState(store, recorded), readGitState(store, basis)];
  if (then?.operation && !now?.operation) return [{ kind: 'git-operation-ended', operation: then.operation }];
  const afterwards = plan?.isWanted ? plan.result : now;
  return then?.merge && !afterwards?.merge ? [{ kind: 'git-operation-ended', operation: 'merge' }] : [];
}

/** A `.git` is never deleted, so a clone that is taken back leaves its own. */
export function nestedRepositoryNotes(
  store: Store,
  target: Snapshot,
  present: Snapshot,
  files: readonly Change[],
): PlanNote[] {
  const then = store.snapshots.view(target);
  const paths = store.snapshots
    .view(present)
    .private.compare(then.private)
    .unnamed.filter(({ path, reason }) => reason === 'repository' && then.folder(parentPath(path)) === null)
    .map(({ path }) => path)
    .filter((path) => path.includes('/') && files.some((file) => !file.after && isWithin(file.path, parentPath(path))));
  return paths.length > 0 ? [{ kind: 'nested-repositories', paths }] : [];
}

/** A merge in progress is no obstacle to a plan that ends it, or takes it back to how it was. */
export function gitObstacle({ host, store }: Context, plan: GitPlan | null): Obstacle | null {
  const repository = repositoryAt(store.project);
  const operation = repository && operationInProgress(host, repository);
  const isSeenTo = operation === 'merge' && plan?.isWanted && plan.moves.some(({ name }) => name === MERGE);
  return operation && !isSeenTo ? { kind: 'git-busy', operation } : null;
}
