// Commits of the user's repository as snapshots.

import fs from 'node:fs';
import { join } from 'node:path';
import { GITLINK, indexInfo, listing, pathList } from '../../adapters/git/plumbing.ts';
import { PLAIN_INDEX, scratchGit } from '../../adapters/git/scratch-index.ts';
import type { UserGit } from '../../adapters/git/user-git.ts';
import { UserRepository, withScratch } from '../../adapters/git/user-repository.ts';
import { readProjectFile, UNREADABLE } from '../../adapters/workspace/read-file.ts';
import { MEGABYTE } from '../../base/config/settings.ts';
import { Refusal } from '../../base/errors.ts';
import { take } from '../../base/sequences.ts';
import { headline, shorten } from '../../base/text.ts';
import { Timeline } from '../../model/timeline.ts';
import { derivedId } from '../../store/derived-id.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { gitMode, type Item } from '../../store/trees.ts';
import type { Context } from '../core/context.ts';
import { addVirtual } from '../core/virtual-checkpoints.ts';
import { ForeignSnapshots, SUBMODULE } from '../sync/foreign-snapshot.ts';

/** From this many files on, it is worth finding out which of them need not be checked out. */
const MANY_FILES = 50;
const FURTHEST_BACK = 5000;

/** The oldest checkpoint since HEAD came to its present commit. */
export function firstOnCommit(store: Store, commit: string): Snapshot | undefined {
  let first: Snapshot | undefined;
  for (const checkpoint of take(Timeline.of(store).newestFirst(), FURTHEST_BACK)) {
    if (checkpoint.git?.commit !== commit) break;
    first = checkpoint;
  }
  return first;
}

/** Reads commits as a checkout would write them, so with the user's line endings and filters. */
export class Checkouts {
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

  /** For each path, its file or the reason why that is left out. `instead` has index entries to use in place of the commit's. */
  filesOf(
    commit: string | null,
    isWanted: (path: string) => boolean = () => true,
    instead: Iterable<readonly [path: string, entry: string]> = [],
  ): Map<string, Item | string> {
    const { store, config } = this.#project;
    // Git refuses to read a tree with a path that leads out of the folder, or into a `.git`.
    this.#git.run([...PLAIN_INDEX, 'read-tree', commit ?? '--empty']);
    const input = indexInfo(instead);
    if (input.length > 0) this.#git.run([...PLAIN_INDEX, 'update-index', '--replace', '-z', '--index-info'], { input });
    const entries = [...listing(this.#git.bytes([...PLAIN_INDEX, 'ls-files', '-z', '--stage']))]
      .filter(([path]) => isWanted(path))
      .map(([path, [mode, id]]) => ({ path, mode, id, key: `${mode} ${id} ${path}` }));
    // A file that has been recorded with the very bytes that git stores is one that no filter changes.
    const recorded = commit && entries.length > MANY_FILES ? firstOnCommit(store, commit) : undefined;
    for (const { path, mode, id, key } of entries) {
      const item = recorded && store.trees.fileAt(recorded.tree, path);
      if (item && item.id === id && item.mode.toString(8) === mode) this.#known.set(key, item);
    }
    const fresh = entries.filter(({ mode, key }) => mode !== GITLINK && !this.#known.has(key));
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
    return new Map(entries.map(({ path, key }) => [path, this.#known.get(key) ?? SUBMODULE]));
  }

  snapshotOf(commit: string): Snapshot {
    const states = [...this.filesOf(commit)];
    const tree = this.#project.store.trees.build(
      states.flatMap(([path, state]) => (typeof state === 'string' ? [] : [[path, state] as const])),
    );
    return this.#snapshots.of(
      tree,
      states.flatMap(([path, reason]) => (typeof reason === 'string' ? [{ path, reason }] : [])),
    );
  }
}

/** For the reference `git:REV`. It is a minor checkpoint from elsewhere. */
export async function checkpointOfRevision(project: Context, revision: string): Promise<Checkpoint> {
  const { host, store } = project;
  const repository = new UserRepository(host, store.project);
  const { git } = repository;
  const commit = git.commitOf(revision);
  if (!commit)
    throw new Refusal(
      'not-found',
      `Your repository has no commit "${shorten(revision, 80)}".`,
      'Run `git log` to see its commits.',
    );
  const [seconds, subject = ''] = git
    .run(['log', '-1', '--no-show-signature', '--format=%ct%x00%s', commit, '--'])
    .split('\0');
  const time = Math.min(Number(seconds) * 1000, 2 ** 47);
  const id = derivedId(time, `git:${commit}`);
  const add = async (scratch: string): Promise<Checkpoint> => {
    return addVirtual(store, {
      type: 'checkpoint',
      id,
      parent: null,
      time: new Date(time).toISOString(),
      ...new Checkouts(project, repository, scratch).snapshotOf(commit),
      trigger: 'import',
      major: false,
      description: headline(`${commit.slice(0, 7)} ${subject}`),
      origin: 'git',
      git: { commit, branch: null },
    });
  };
  return (
    Timeline.of(store).find(id) ?? store.withUpkeepLock(() => Timeline.of(store).find(id) ?? withScratch(store, add))
  );
}
