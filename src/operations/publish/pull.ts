// A remote's new commits as checkpoints from elsewhere. No working file changes.

import type { UserGit } from '../../adapters/git/user-git.ts';
import { UserRepository, withScratch } from '../../adapters/git/user-repository.ts';
import { Refusal } from '../../base/errors.ts';
import { headline } from '../../base/text.ts';
import { Timeline } from '../../model/timeline.ts';
import { derivedId } from '../../store/derived-id.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import { pinEntry } from '../capture/pins.ts';
import type { Context } from '../core/context.ts';
import { appendEntries } from '../core/transaction.ts';
import { Checkouts } from './checkouts.ts';

const MOST_COMMITS = 100;

export interface Pulled {
  readonly remote: string;
  readonly checkpoints: Checkpoint[];
  /** Older new commits that were left out. */
  readonly omitted: number;
}

interface CommitInfo {
  readonly id: CheckpointId;
  readonly commit: string;
  readonly parent: string | undefined;
  readonly time: string;
  readonly branch: string;
  readonly subject: string;
}

function commitsIn(git: UserGit, remote: string, revisions: readonly string[]): CommitInfo[] {
  const lines = git.run([
    'log',
    '--no-show-signature',
    '--topo-order',
    '--reverse',
    '--source',
    '--format=%H%x00%P%x00%ct%x00%S%x00%s',
    ...revisions,
    '--',
  ]);
  return lines
    .split('\n')
    .filter(Boolean)
    .map((line) => {
      const [commit = '', parents = '', seconds, source = '', subject = ''] = line.split('\0');
      const time = Math.min(Number(seconds) * 1000, 2 ** 47);
      return {
        id: derivedId(time, commit),
        commit,
        parent: parents.split(' ')[0] || undefined,
        time: new Date(time).toISOString(),
        branch: source.replace(/^refs\/remotes\//, '').slice(remote.length + 1),
        subject,
      };
    });
}

export async function pullCommits(
  project: Context,
  options: { remote?: string; fetchOnly?: boolean; pins: boolean },
): Promise<Pulled> {
  const { host, store } = project;
  const repository = new UserRepository(host, store.project);
  const { git, client } = repository;
  const remote = await repository.chooseRemote(options.remote, [`branch.${await client.currentBranch()}.remote`]);
  const fetched = await client.fetch(remote, { flags: ['--quiet', '--no-recurse-submodules'] });
  if (!fetched.ok)
    throw new Refusal(
      'git-failed',
      `${remote} could not be fetched: ${fetched.message}`,
      `Check that \`git ls-remote ${remote}\` works.`,
    );
  repository.tellJujutsu();
  if (options.fetchOnly) return { remote, checkpoints: [], omitted: 0 };
  const ours = ['--branches', ...((await client.commitOf('HEAD')) ? ['HEAD'] : [])];
  const all = commitsIn(git, remote, [`--exclude=${remote}/HEAD`, `--remotes=${remote}`, '--not', ...ours]);
  return store.withUpkeepLock(() =>
    withScratch(store, async (scratch) => {
      const known = Timeline.of(store).ids();
      const checkouts = new Checkouts(project, repository, scratch);
      const entries: Checkpoint[] = [];
      const add = (
        { id, commit, time, branch, subject }: CommitInfo,
        parent: CheckpointId | null,
        isNew: boolean,
      ): CheckpointId => {
        const facts = {
          trigger: 'import',
          major: isNew,
          description: headline(subject) || commit,
          origin: remote,
          branch: isNew ? branch : undefined,
        } as const;
        if (!known.has(id))
          entries.push({
            type: 'checkpoint',
            id,
            parent,
            time,
            ...checkouts.snapshotOf(commit),
            ...facts,
            git: { commit, branch: null },
          });
        known.add(id);
        return id;
      };
      const fresh = all.slice(-MOST_COMMITS).filter(({ id }) => !known.has(id));
      for (const info of fresh) {
        // The commit that new work starts from comes too, as a minor checkpoint, so that there is something to compare with.
        const [parent] = info.parent ? commitsIn(git, remote, ['-1', info.parent]) : [];
        add(info, parent ? add(parent, null, false) : null, true);
      }
      const checkpoints = entries.filter(({ major }) => major);
      const pins = options.pins
        ? checkpoints.map(({ id, git: head }) => pinEntry(host, `${remote}-${head?.commit?.slice(0, 7)}`, id))
        : [];
      await appendEntries(project, [...entries, ...pins]);
      return { remote, checkpoints, omitted: all.slice(0, -MOST_COMMITS).filter(({ id }) => !known.has(id)).length };
    }),
  );
}
