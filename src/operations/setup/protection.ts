// Which ignored files the newest checkpoint holds, and which it leaves out.

import { ancestors, comparePaths } from '../../base/project-paths.ts';
import { DamagedObject } from '../../store/objects.ts';
import type { Omitted } from '../../store/private-files.ts';
import type { Store } from '../../store/store.ts';

export interface Protection {
  readonly files: number;
  /** The outermost ignored paths that hold them. A folder's ends in `/`. */
  readonly paths: readonly string[];
  /** What is left out although it may be the only copy. */
  readonly leftOut: readonly Omitted[];
}

const NO_LOSS = ['regenerable', 'special', 'worktree'];

/** Null when no checkpoint tells. */
export function protectionOf(store: Store): Protection | null {
  const { head } = store.summary();
  try {
    const view = head && store.snapshots.view(head);
    if (!view?.private.root) return null;
    const { files: held, unnamed } = view.private.list();
    const files = held.filter((path) => view.file(path)?.ignored !== 'large');
    const outermost = (path: string) => {
      const folder = ancestors(path).find((outer) => outer !== '' && view.folder(outer) === null);
      return folder === undefined ? path : `${folder}/`;
    };
    return {
      files: files.length,
      paths: [...new Set(files.map(outermost))].sort(comparePaths),
      leftOut: unnamed
        .filter(({ path, reason }) => !NO_LOSS.includes(reason) && !view.file(path))
        .filter(({ path }) => view.private.outputFolderOf(path) === null)
        .sort((a, b) => comparePaths(a.path, b.path)),
    };
  } catch (error) {
    if (error instanceof DamagedObject) return null;
    throw error;
  }
}
