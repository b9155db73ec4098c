// What agents have committed, and nobody has reviewed. A commit of the user's own reviews the files that it changes.

import { rawChanges } from '../../adapters/git/plumbing.ts';
import type { UserGit } from '../../adapters/git/user-git.ts';
import { decodePath } from '../../base/path-bytes.ts';
import { type CommitMaker, commitMakers } from '../../model/commit-makers.ts';
import type { Store } from '../../store/store.ts';

const FURTHEST_BACK = 1000;

export interface AgentsCommits {
  /** By path: its entry before the first of them that changed it. */
  readonly before: ReadonlyMap<string, string>;
  /** The commit that the oldest was made on. */
  readonly since?: string;
}

/** Newest first, each with its parents. Whoever merges a branch, unless that is an agent, has accepted its commits. */
function lineOf(git: UserGit, range: readonly string[], makers: ReadonlyMap<string, CommitMaker>): string[][] {
  const listed = git.run([
    'rev-list',
    '--parents',
    '--topo-order',
    '--ignore-missing',
    `-${FURTHEST_BACK}`,
    ...range,
    '--',
  ]);
  const reached = new Set(range.slice(0, 1));
  const line: string[][] = [];
  for (const [id = '', ...parents] of listed.split('\n').map((row) => row.split(' '))) {
    if (!reached.has(id)) continue;
    line.push([id, ...parents]);
    for (const parent of makers.get(id) === 'agent' ? parents : parents.slice(0, 1)) reached.add(parent);
  }
  return line;
}

/** `reviewed` is where HEAD was when a review last left nothing undecided. */
export function unreviewedCommits(
  store: Store,
  git: UserGit,
  head: string,
  reviewed: string | undefined,
): AgentsCommits {
  const makers = commitMakers(store);
  const before = new Map<string, string>();
  if (head === reviewed || ![...makers.values()].includes('agent')) return { before };
  const line = lineOf(git, [head, ...(reviewed ? [`^${reviewed}`] : [])], makers);
  const recorded = line
    .slice(0, line.findLastIndex(([id = '']) => makers.get(id) === 'agent') + 1)
    .filter(([id = '']) => makers.has(id));
  if (recorded.length === 0) return { before };

  const flags = ['-r', '--raw', '-z', '--no-renames', '--root', '--stdin'];
  const output = decodePath(git.bytes(['diff-tree', ...flags], { input: recorded.map(([id]) => `${id}\n`).join('') }));
  const settled = new Set<string>();
  let since: string | undefined;
  for (const [, id = '', changes = ''] of output.matchAll(/(\w{40,64})\0((?::[^\0]*\0[^\0]*\0)*)/g)) {
    for (const change of rawChanges(changes).filter(({ path }) => !settled.has(path))) {
      if (makers.get(id) === 'user') settled.add(change.path);
      else {
        before.set(change.path, change.before);
        since = recorded.find(([each]) => each === id)?.[1];
      }
    }
  }
  return { before, since };
}
