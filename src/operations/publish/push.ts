// Sends published branches to the user's remote, with their own git.

import { UserRepository } from '../../adapters/git/user-repository.ts';
import { Refusal } from '../../base/errors.ts';
import { Timeline } from '../../model/timeline.ts';
import type { Store } from '../../store/store.ts';
import type { Context } from '../core/context.ts';

export interface PushRequest {
  readonly remote?: string;
  readonly branch?: string;
  readonly all?: boolean;
  readonly force?: boolean;
}

export interface Pushed {
  readonly remote: string;
  readonly branches: string[];
}

/** The branches that were published from here and still exist, the latest first. */
async function publishedBranches(store: Store, { client }: UserRepository): Promise<string[]> {
  const published = new Set(Array.from(Timeline.of(store).publications(), ({ branch }) => branch));
  const existing = await client.refsUnder('refs/heads/');
  return [...published].filter((branch) => existing.has(branch));
}

function chooseBranches(published: string[], { all, branch }: PushRequest): string[] {
  if (all) return published;
  return branch === undefined ? published.slice(0, 1) : published.filter((name) => name === branch);
}

export async function pushPublished({ host, store }: Context, request: PushRequest): Promise<Pushed> {
  const repository = new UserRepository(host, store.project);
  const branches = chooseBranches(await publishedBranches(store, repository), request);
  const [first] = branches;
  if (first === undefined)
    throw new Refusal(
      'not-found',
      request.branch ? `The branch ${request.branch} was not published from here.` : 'Nothing has been published.',
      'Run `rewind-tui publish HEAD` first.',
    );
  const settings = [`branch.${first}.pushRemote`, 'remote.pushDefault', `branch.${first}.remote`];
  const remote = await repository.chooseRemote(request.remote, settings);
  const result = await repository.client.push(remote, {
    flags: request.force ? ['--force-with-lease'] : [],
    refspecs: branches.map((branch) => `refs/heads/${branch}:refs/heads/${branch}`),
  });
  repository.tellJujutsu();
  if (result.ok) return { remote, branches };
  if (result.hasOtherHash)
    throw new Refusal(
      'unsupported',
      `Of this repository and ${remote}, one uses SHA-256 and the other SHA-1, and git cannot push between them.`,
      'Choose another remote.',
    );
  const hint = result.isRejected
    ? 'The remote has other commits. `rewind-tui pull` brings them in to look at, and after that --force replaces them.'
    : `Check that \`git ls-remote ${remote}\` works, and that you may push there.`;
  throw new Refusal('git-failed', `The push to ${remote} failed: ${result.message}`, hint);
}
