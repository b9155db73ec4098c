// Where a worktree that was not made from a checkpoint parted from the project. A merge compares both sides with it.

import { listing } from '../../adapters/git/plumbing.ts';
import { UserGit } from '../../adapters/git/user-git.ts';
import { TOO_BIG } from '../../adapters/workspace/read-file.ts';
import { MEGABYTE } from '../../base/config/settings.ts';
import { isSafePath } from '../../base/project-paths.ts';
import { Timeline } from '../../model/timeline.ts';
import { derivedId } from '../../store/derived-id.ts';
import type { Checkpoint, ForeignCheckpoint } from '../../store/entries.ts';
import { isObjectId } from '../../store/object-id.ts';
import type { Skipped, Snapshot } from '../../store/snapshot.ts';
import type { Item } from '../../store/trees.ts';
import { gitMode } from '../../store/trees.ts';
import type { Context } from '../core/context.ts';
import { addVirtual } from '../core/virtual-checkpoints.ts';
import { ForeignSnapshots, SUBMODULE } from '../sync/foreign-snapshot.ts';

/** The store names a file as git does, so only the versions that it has never captured are read from the repository. */
function snapshotOfCommit({ store, config }: Context, git: UserGit, commit: string): Snapshot {
  const files = new Map<string, Item>();
  const skipped: Skipped[] = [];
  const listed = listing(git.bytes(['ls-tree', '-r', '-z', '--long', '--full-tree', commit]));
  for (const [path, [mode = '', type, id = '', size]] of listed) {
    if (!isSafePath(path)) continue;
    if (type !== 'blob') skipped.push({ path, reason: SUBMODULE });
    else if (Number(size) > config['limits.fileMegabytes'] * MEGABYTE) skipped.push({ path, reason: TOO_BIG });
    else {
      const isStored = isObjectId(id) && store.objects.tryRead(id) !== null;
      const stored = isStored ? id : store.objects.write('blob', git.bytes(['cat-file', 'blob', id]));
      files.set(path, { id: stored, mode: gitMode(Number.parseInt(mode, 8)) });
    }
  }
  return new ForeignSnapshots(store).of(store.trees.build(files), skipped);
}

/** The last commit that both have, as a checkpoint from elsewhere. */
export function forkPoint(project: Context, { origin, git: there }: ForeignCheckpoint): Checkpoint | undefined {
  const { host, store } = project;
  const git = new UserGit(host, store.project);
  const theirs = there?.commit;
  const commit = theirs ? git.ask('merge-base', 'HEAD', theirs) : undefined;
  if (!commit) return undefined;
  const time = Number(git.ask('show', '--no-show-signature', '--no-patch', '--format=%ct', commit)) * 1000;
  const id = derivedId(time, `${origin}:${commit}`);
  const known = Timeline.of(store).find(id);
  if (known) return known;
  return addVirtual(store, {
    type: 'checkpoint',
    id,
    parent: null,
    time: new Date(host.now()).toISOString(),
    ...snapshotOfCommit(project, git, commit),
    trigger: 'import',
    major: false,
    description: `Commit ${commit.slice(0, 7)}, where the worktree began`,
    origin,
    git: { commit, branch: null },
  });
}
