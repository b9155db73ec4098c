// The files in some snapshots' trees that must not leave the machine, because the user's git ignores them.

import { UserIgnores } from '../../adapters/git/user-ignores.ts';
import { UserRepository } from '../../adapters/git/user-repository.ts';
import { childPath } from '../../base/project-paths.ts';
import type { ObjectId } from '../../store/object-id.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import { FOLDER } from '../../store/trees.ts';
import type { Context } from '../context.ts';

/** Each path, with every content that it has had. */
export type IgnoredFiles = ReadonlyMap<string, readonly ObjectId[]>;

export function ignoredFilesIn({ host, store }: Context, snapshots: readonly Snapshot[]): IgnoredFiles {
  const files = new Map<string, Set<ObjectId>>();
  const visited = new Set<string>();
  const visit = (tree: ObjectId, folder: string): void => {
    if (visited.has(`${tree} ${folder}`)) return;
    visited.add(`${tree} ${folder}`);
    for (const [name, { id, mode }] of store.trees.read(tree)) {
      const path = childPath(folder, name);
      if (mode === FOLDER) visit(id, path);
      else files.set(path, (files.get(path) ?? new Set<ObjectId>()).add(id));
    }
  };
  for (const snapshot of snapshots) {
    visit(snapshot.tree, '');
    // A file that was too large has no content here, but its name would be sent.
    for (const { path } of store.snapshots.view(snapshot).skipped()) if (!files.has(path)) files.set(path, new Set());
  }
  const gitFolder = UserRepository.find(host, store.project)?.gitFolder;
  const ignored = new UserIgnores(host, store, gitFolder).among([...files.keys()]);
  return new Map(ignored.map((path) => [path, [...(files.get(path) ?? [])]]));
}
