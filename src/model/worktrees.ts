// The other working folders of a project: those that were made from a checkpoint, and git's own.

import fs from 'node:fs';
import { linkedWorktreesOf } from '../adapters/workspace/linked-worktrees.ts';
import type { CheckpointId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';

export interface KnownWorktree {
  readonly name: string;
  readonly path: string;
  /** The checkpoint that it was made from. Null when something else made it. */
  readonly from: CheckpointId | null;
}

export function knownWorktrees(store: Store): KnownWorktree[] {
  const known: KnownWorktree[] = store.summary().worktrees.map(({ name, path, from }) => ({ name, path, from }));
  for (const linked of linkedWorktreesOf(store.project)) {
    if (known.some(({ path }) => path === linked.path) || !fs.existsSync(linked.path)) continue;
    let { name } = linked;
    for (let number = 2; known.some((other) => other.name === name); number++) name = `${linked.name}-${number}`;
    known.push({ name, path: linked.path, from: null });
  }
  return known;
}
