// The project that a command is for.

import { dirname, relative } from 'node:path';
import { isLinkedWorktree } from '../../adapters/workspace/linked-worktrees.ts';
import type { Host } from '../../base/host.ts';
import { findPlace } from '../../store/find-place.ts';
import { findProject } from '../../store/locations.ts';
import { openStore } from '../../store/open-store.ts';

/** In a submodule or a nested repository that has no store, it is the project around it, if that records its files. */
export function projectMeant(host: Host): string | null {
  const nearest = findProject(host, host.cwd);
  if (!nearest || findPlace(host, nearest) || isLinkedWorktree(nearest)) return nearest;
  for (let outer = findProject(host, dirname(nearest)); outer; outer = findProject(host, dirname(outer))) {
    const store = openStore(host, outer);
    const head = store?.summary().head;
    if (store && head) return store.snapshots.view(head).anyFolder(relative(outer, nearest)) === null ? nearest : outer;
  }
  return nearest;
}
