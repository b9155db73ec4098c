// A remote's new commits as checkpoints from elsewhere. No working file changes.

import fs from 'node:fs';
import { join } from 'node:path';
import type { UserGit } from '../../adapters/git/user-git.ts';
import {
  listing,
  PLAIN_INDEX,
  pathList,
  scratchGit,
  UserRepository,
  withScratch,
} from '../../adapters/git/user-repository.ts';
import { readProjectFile, UNREADABLE } from '../../adapters/workspace/read-file.ts';
import { MEGABYTE } from '../../base/config/settings.ts';
import { Refusal } from '../../base/errors.ts';
import { headline } from '../../base/text.ts';
import { derivedId } from '../../store/derived-id.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Item } from '../../store/trees.ts';
import { gitMode } from '../../store/trees.ts';
import { pinEntry } from '../capture/pins.ts';
import type { Context } from '../context.ts';
import { ForeignSnapshots, importedIds } from '../sync/foreign-snapshot.ts';
import { appendEntries } from '../transaction.ts';

const MOST_COMMITS = 100;

export interface Pulled {
  readonly remote: string;
  readonly checkpoints: Checkpoint[];
  /** Older new commits that were left out. */
  readonly omitted: number;
}

/** Reads commits as a checkout would write them, so with the user's line endings and filters. */
class Checkouts {
  readonly #project: Context;
  readonly #git: UserGit;
  readonly #folder: string;
  readonly #snapshots: ForeignSnapshots;
  readonly #known = new Map<string, Item | string>();

  constructor(project: Context, repository: UserRepository, scratch: string) {
    this.#project = project;
    this.#git = scratchGit(project.host, repository, scratch);
    this.#folder = join(scratch, 'files');
    this.#snapshots = new ForeignSnapshots(project.store);
  }

  snapshotOf(commit: string): Snapshot {
    const { store, config } = this.#project;
    // Git refuses to read a tree with a path that leads out of the folder, or into a `.git`.
    this.#git.run([...PLAIN_INDEX, 'read-tree', commit]);
    const entries = [...listing(this.#git.bytes(['ls-tree', '-r', '-z', '--full-tree', commit]))].map(
      ([path, [mode, type, id]]) => ({ path, type, key: `${mode} ${id} ${path}` }),
    );
    const fresh = entries.filter(({ type, key }) => type === 'blob' && !this.#known.has(key));
    fs.rmSync(this.#folder, { recursive: true });
    fs.mkdirSync(this.#folder);
    this.#git.run([...PLAIN_INDEX, 'checkout-index', '-z', '--stdin'], {
      input: pathList(fresh.map(({ path }) => path)),
    });
    for (const { path, key } of fresh) {
      const reading = readProjectFile(this.#folder, path, config['limits.fileMegabytes'] * MEGABYTE) ?? UNREADABLE;
      this.#known.set(
        key,
        typeof reading === 'string'
          ? reading
          : { id: store.objects.write('blob', reading.data), mode: gitMode(reading.mode) },
      );
    }
    const states = entries.map(({ path, key }) => [path, this.#known.get(key) ?? 'a submodule'] as const);
    const tree = store.trees.build(
      states.flatMap(([path, state]) => (typeof state === 'string' ? [] : [[path, state] as const])),
    );
    return this.#snapshots.of(
      tree,
      states.flatMap(([path, reason]) => (typeof reason === 'string' ? [{ path, reason }] : [])),
    );
  }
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
      const [known, checkouts] = [importedIds(store), new Checkouts(project, repository, scratch)];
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
