// Published branches to the user's remote, with their own git.

import { UserRepository } from '../../adapters/git/user-repository.ts';
import { Refusal } from '../../base/errors.ts';
import { headline } from '../../base/text.ts';
import type { Project } from '../context.ts';

/** Git's own words, less its hints, which speak of commands that are not ours. */
export const gitSaid = (stderr: string): string => headline(stderr.replace(/^hint:.*$/gm, ''), 500);

export interface PushRequest {
  readonly remote?: string;
  readonly branch?: string;
  readonly all?: boolean;
  readonly force?: boolean;
}

export function pushPublished({ host, store }: Project, request: PushRequest): { remote: string; branches: string[] } {
  const repository = new UserRepository(host, store.project);
  const { git } = repository;
  const published = [...new Set(Array.from(store.journal.ofType('published'), ({ branch }) => branch))].filter(
    (branch) => git.commitOf(`refs/heads/${branch}`),
  );
  const branches = request.all
    ? published
    : request.branch === undefined
      ? published.slice(0, 1)
      : published.filter((branch) => branch === request.branch);
  if (branches.length === 0)
    throw new Refusal(
      request.branch ? `The branch ${request.branch} was not published from here.` : 'Nothing has been published.',
      'Run `rewind-tui publish HEAD` first.',
    );
  const remote = repository.remote(
    request.remote,
    `branch.${branches[0]}.pushRemote`,
    'remote.pushDefault',
    `branch.${branches[0]}.remote`,
  );
  const specs = branches.map((branch) => `refs/heads/${branch}:refs/heads/${branch}`);
  const { ok, stderr } = git.attempt([
    'push',
    ...(request.force ? ['--force-with-lease'] : []),
    '--',
    remote,
    ...specs,
  ]);
  repository.tellJujutsu();
  if (ok) return { remote, branches };
  const hint = /\[rejected\]/.test(stderr)
    ? 'The remote has other commits. `rewind-tui pull` brings them in to look at, and after that --force replaces them.'
    : `Check that \`git ls-remote ${remote}\` works, and that you may push there.`;
  throw new Refusal(`The push to ${remote} failed: ${gitSaid(stderr)}`, hint);
}
