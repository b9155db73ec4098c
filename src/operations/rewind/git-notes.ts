// What a plan has to say about the user's git repository.

import {
  commitsBetween,
  describeHead,
  operationInProgress,
  repositoryAt,
  sameHead,
} from '../../adapters/git/repository.ts';
import type { Failure } from '../../base/errors.ts';
import { count, headline } from '../../base/text.ts';
import type { GitHead } from '../../store/entries.ts';
import type { Project } from '../context.ts';
import type { Request } from './plan.ts';

const COMMITS_SHOWN = 5;

export function gitNotes({ host, store }: Project, then: GitHead | undefined, now: GitHead | undefined): string[] {
  if (then && !now)
    return ["The project's .git folder is gone. Checkpoints do not cover it: get it back from a remote or a backup."];
  const repository = repositoryAt(store.project);
  if (!then || !now || !repository || sameHead(then, now)) return [];
  const place = (head: GitHead) =>
    head.branch && head.commit ? `${head.branch} at ${head.commit.slice(0, 7)}` : describeHead(head);
  const commits = now.commit ? commitsBetween(host, repository, then.commit, now.commit, COMMITS_SHOWN + 1) : [];
  const listed = commits
    .slice(0, COMMITS_SHOWN)
    .map((line) => headline(line, 60))
    .join('; ');
  const staying =
    commits.length > COMMITS_SHOWN
      ? `These commits stay: ${listed}; and more.`
      : `${count(commits.length, 'commit')} will stay: ${listed}.`;
  return [
    `git's HEAD has moved since then, from ${place(then)} to ${place(now)}, and is not moved back.`,
    ...(listed ? [staying] : []),
  ];
}

export function gitObstacle({ store }: Project, request: Request): Failure | null {
  const repository = repositoryAt(store.project);
  const operation = repository && !request.force && operationInProgress(repository);
  return operation
    ? { message: `git is in the middle of a ${operation}.`, hint: `Finish or abort the ${operation}, or add --force.` }
    : null;
}
