// Whether some moves would take a branch back over commits that must stay.

import { splitRecords } from '../../../adapters/git/plumbing.ts';
import { gitOfProject } from '../../../adapters/git/user-git.ts';
import { isSelected } from '../../../base/project-paths.ts';
import { type GitState, isGitId, ownTips, remoteTips } from '../../../store/git-state.ts';
import { HEAD, isBranch, STASH } from '../../../store/git-values.ts';
import { openScratch } from '../../capture/kept-commits.ts';
import type { Context } from '../../core/context.ts';
import type { GitStep } from './history.ts';
import type { GitMove } from './plan-git.ts';

/** The branches that would lose commits which a remote has. */
export function pushedAmong(project: Context, moves: readonly GitMove[], then: GitState, now: GitState): string[] {
  const remote = remoteTips(now);
  const branches = moves.flatMap(({ name, from, to }) => (isBranch(name) && from ? { name, from, to } : []));
  if (remote.length === 0 || branches.length === 0) return [];
  const scratch = openScratch(project, remote[0]);
  try {
    const existing = new Set(scratch.existing([...ownTips(then), ...remoteTips(then), ...remote]));
    const there = (ids: readonly string[]) => ids.filter((id) => existing.has(id));
    const hasBeenPushed = (name: string) =>
      now.tracking.some(([ref, id]) => ref.endsWith(name.slice('refs/heads'.length)) && !remoteTips(then).includes(id));
    return branches
      .filter(({ name, from, to }) => {
        // Commits that were already pushed at the target do not count: the branch was without them then too.
        const known = there([...(to === null ? ownTips(then) : [to]), ...remoteTips(then)]);
        const dropped = scratch.countCommits({ tips: [from], known });
        // With the repository gone, its history cannot be walked, and only the remote branch of that name tells.
        if (dropped === null || there(remote).length < remote.length) return hasBeenPushed(name);
        return dropped !== scratch.countCommits({ tips: [from], known: [...known, ...there(remote)] });
      })
      .map(({ name }) => name);
  } finally {
    scratch.remove();
  }
}

export interface Objections {
  readonly pushed: string[];
  /** These would leave a commit that the rewound steps did not make on no branch at all. */
  readonly foreign: string[];
}

/** The stricter test for a rewind that nobody has asked to change git. `staying` are the tips that are left afterwards. */
export function objectionsTo(
  project: Context,
  moves: readonly GitMove[],
  { then, now, staying }: { then: GitState; now: GitState; staying: readonly string[] },
  steps: readonly GitStep[],
): Objections {
  const objections: Objections = { pushed: [], foreign: [] };
  const isOfCommit = ({ name, from }: GitMove) => (name === HEAD || name.startsWith('refs/')) && isGitId(from ?? '');
  const leaving = moves.filter(isOfCommit);
  if (leaving.length === 0) return objections;
  const made = new Set(steps.flatMap((step) => step.made).map(({ id }) => id));
  const remote = remoteTips(now);
  // To go back over what a step has only fetched leaves the remote no different from what it was to us before.
  const fetched = [...remoteTips(then), ...steps.flatMap((step) => step.fetched)];
  const scratch = openScratch(project, leaving[0]?.from ?? undefined);
  try {
    for (const { name, from, to } of leaving) {
      const without = (known: readonly string[]) => scratch.commitsIn({ tips: [from ?? ''], known });
      const orphans = without([...staying, ...remote]);
      if (!orphans || orphans.some((id) => !made.has(id))) objections.foreign.push(name);
      if (!isBranch(name) || remote.length === 0) continue;
      const kept = to === null ? ownTips(then) : [to];
      const [unpushed, unfetched] = [new Set(without([...kept, ...remote])), new Set(without([...kept, ...fetched]))];
      const isPushed = (id: string) => !unpushed.has(id) && (made.has(id) || unfetched.has(id));
      if (without(kept)?.some(isPushed)) objections.pushed.push(name);
    }
    return objections;
  } finally {
    scratch.remove();
  }
}

function commitsLeftBehind(project: Context, tips: readonly string[], staying: readonly string[]): readonly string[] {
  const scratch = openScratch(project, tips[0]);
  try {
    return scratch.commitsIn({ tips, known: staying }) ?? [];
  } finally {
    scratch.remove();
  }
}

/** How many of the steps' commits some tips have, and those that are left afterwards have not. */
export function countDropped(
  project: Context,
  steps: readonly GitStep[],
  tips: readonly string[],
  staying: readonly string[],
): number {
  const made = new Set(steps.flatMap((step) => step.made).flatMap(({ id, copy }) => (copy === 'rebase' ? [] : id)));
  if (made.size === 0) return 0;
  return commitsLeftBehind(project, tips, staying).filter((id) => made.has(id)).length;
}

/** How many commits that the steps did not make are left behind by the same moves. */
export function countOrphans(
  project: Context,
  steps: readonly GitStep[],
  tips: readonly string[],
  staying: readonly string[],
): number {
  const made = new Set(steps.flatMap((step) => step.made).map(({ id }) => id));
  return commitsLeftBehind(project, tips, staying).filter((id) => !made.has(id)).length;
}

/** Whether a name is that of a stash which has changes to one of some paths. Its third parent has the untracked files. */
export function isStashOfAny({ host, store }: Context, name: string, paths: readonly string[]): boolean {
  const git = name.startsWith(STASH) && paths.length > 0 ? gitOfProject(host, store.project) : undefined;
  if (!git) return false;
  const id = name.slice(STASH.length);
  const listings = [
    ['diff-tree', '-r', '-z', '--name-only', `${id}^1`, id],
    ['ls-tree', '-r', '-z', '--name-only', '--full-tree', `${id}^3`],
  ];
  return listings.some((args) => splitRecords(git.attempt(args).stdout).some((path) => isSelected(path, paths)));
}
