// The ignored files that an edit tool has named. They are captured whatever their folder, and whatever the budget.

import { isSafePath, parentPath } from '../../base/project-paths.ts';
import type { ObjectId } from '../../store/object-id.ts';
import type { PrivateFiles } from '../../store/private-files.ts';
import { type Manifest, rulesFromNotes } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import type { Item } from '../../store/trees.ts';
import { insideLinkedWorktree, LINKED_WORKTREE } from './linked-worktrees.ts';
import type { Listing } from './listing.ts';
import { readProjectFile } from './read-file.ts';
import { listingAt } from './seal.ts';

/** What the scan has captured already. */
interface Captured {
  readonly root: Listing | undefined;
  readonly tree: ObjectId;
  readonly privateFiles: PrivateFiles;
}

export function readEdited(
  { project, objects, trees }: Store,
  paths: Iterable<string>,
  { root, tree, privateFiles }: Captured,
  largest: number,
) {
  const rulesIn = rulesFromNotes((folder) => listingAt(root, folder)?.note);
  const edited: Manifest['edited'][number][] = [];
  const files = new Map<string, Item>();
  const isInWorktree = insideLinkedWorktree(project);
  const keep = (path: string, { id, mode }: Item): void => {
    edited.push([path, mode]);
    files.set(path, { id, mode });
  };
  for (const path of [...new Set(paths)].filter(isSafePath).sort()) {
    if (trees.fileAt(tree, path) || !rulesIn(parentPath(path)).ignores(path, false)) continue;
    const held = privateFiles.file(path);
    if (held && !held.pieces) {
      keep(path, held);
      continue;
    }
    const reading = isInWorktree(path) ? LINKED_WORKTREE : readProjectFile(project, path, largest);
    if (reading === null || typeof reading === 'string') edited.push([path, reading]);
    else keep(path, { id: objects.write('blob', reading.data), mode: reading.mode });
  }
  return { edited, files };
}
