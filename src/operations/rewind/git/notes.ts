// What a plan has to say about the user's git repository.

import { commitsBetween, operationInProgress, sameHead } from '../../../adapters/git/repository.ts';
import { repositoryAt } from '../../../base/git-folders.ts';
import type { GitHead } from '../../../store/entries.ts';
import type { Context } from '../../core/context.ts';
import type { Obstacle, PlanNote } from '../codes.ts';

const COMMITS_SHOWN = 5;

export function gitNotes({ host, store }: Context, from: GitHead | undefined, to: GitHead | undefined): PlanNote[] {
  if (from && !to) return [{ kind: 'repository-gone' }];
  const repository = repositoryAt(store.project);
  if (!from || !to || !repository || sameHead(from, to)) return [];
  const moved: PlanNote = { kind: 'head-moved', from, to };
  const commits = to.commit ? commitsBetween(host, repository, from.commit, to.commit, COMMITS_SHOWN + 1) : [];
  if (commits.length === 0) return [moved];
  return [
    moved,
    { kind: 'commits-stay', commits: commits.slice(0, COMMITS_SHOWN), hasMore: commits.length > COMMITS_SHOWN },
  ];
}

export function gitObstacle({ store }: Context): Obstacle | null {
  const repository = repositoryAt(store.project);
  const operation = repository && operationInProgress(repository);
  return operation ? { kind: 'git-busy', operation } : null;
}
