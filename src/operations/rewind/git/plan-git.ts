// What `--git` does: the refs, stashes and index go back as far as the rewound steps have changed them.

import { checkedOutElsewhere } from '../../../adapters/git/write-state.ts';
import type { Checkpoint, GitChange } from '../../../store/entries.ts';
import {
  type GitState,
  headCommit,
  isGitId,
  ownTips,
  readGitState,
  remotesOf,
  remoteTips,
} from '../../../store/git-state.ts';
import type { ObjectId } from '../../../store/object-id.ts';
import { openScratch } from '../../capture/kept-commits.ts';
import type { Context } from '../../core/context.ts';
import type { Present } from '../present.ts';
import type { ExecutionOptions } from '../request.ts';
import {
  differingNames,
  type GitAuthor,
  gitHistorySince,
  HEAD,
  INDEX,
  REMOTE,
  STASH,
  type Values,
  valuesOf,
} from './history.ts';

/** The names and values are those of `history.ts`. Null is "does not exist". */
export interface GitMove {
  readonly name: string;
  readonly from: string | null;
  readonly to: string | null;
}

export interface GitLeft extends GitMove {
  readonly cause: 'not-the-agents' | 'pushed' | 'checked-out' | 'needs-its-branch';
}

export interface GitPlan {
  /** The user asked for it. If not, the plan is only shown, to say what `--git` would do. */
  readonly isWanted: boolean;
  readonly moves: readonly GitMove[];
  readonly left: readonly GitLeft[];
  /** There is no repository, and one is made. */
  readonly rebuilds: boolean;
  /** The remotes that have gone. They are set up again, and fetched from. */
  readonly remotes: readonly string[];
  /** The state that it was planned in. */
  readonly basis: ObjectId;
  /** The state as it is to be. Its settings and remote branches are given only to a repository that lacks them. */
  readonly result: GitState;
}

/** Why `--git` can do nothing, although something has changed. */
export type GitRefusal = 'not-recorded' | 'unreadable' | 'no-repository-then' | 'linked';

export interface GitWork {
  /** Whether a step is among those that are being taken back. */
  isRewound(step: GitChange): boolean;
  /**
   * A `return` lists the changes of others that it leaves. A `reversal` or a `revert` considers only the work that it
   * takes back.
   */
  readonly kind: 'return' | 'reversal' | 'revert';
}

const isBranch = (name: string): boolean => name.startsWith('refs/heads/');

/** The branches that would lose commits which a remote has. */
function pushedAmong(
  project: Context,
  moves: readonly GitMove[],
  then: GitState,
  now: GitState,
  work: GitWork,
): string[] {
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
        // Commits that were already pushed at the target do not count in two cases: an undo may remove what its
        // operation brought back, and a deleted branch loses only the commits that it added.
        const pushedBefore = to === null || work.kind === 'reversal' ? remoteTips(then) : [];
        const known = there([...(to === null ? ownTips(then) : [to]), ...pushedBefore]);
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

function stateFrom(values: Values, then: GitState, latest: GitState): GitState {
  const under = (prefix: string) => [...values].filter(([name]) => name.startsWith(prefix));
  const wanted = [...then.refs.stashes, ...latest.refs.stashes].filter(
    ({ id, message }) => values.get(STASH + id) === message,
  );
  const refs = {
    head: values.get(HEAD) ?? then.refs.head,
    branches: under('refs/heads/'),
    stashes: [...new Map(wanted.map((stash) => [stash.id, stash])).values()],
  };
  const config = new Set(latest.settings.config.map(([key]) => key));
  const settings = {
    ...latest.settings,
    config: [...latest.settings.config, ...then.settings.config.filter(([key]) => !config.has(key))],
    excludes: then.settings.excludes,
  };
  return {
    refs,
    tags: under('refs/tags/'),
    tracking: [...new Map([...then.tracking, ...latest.tracking])],
    settings,
    staged: [],
  };
}

function withMoves(values: Values, moves: readonly GitMove[]): Map<string, string> {
  const result = new Map(values);
  for (const { name, to } of moves) {
    if (to === null) result.delete(name);
    else result.set(name, to);
  }
  return result;
}

const movesBetween = (from: Values, to: Values): GitMove[] =>
  differingNames(from, to).map((name) => ({ name, from: from.get(name) ?? null, to: to.get(name) ?? null }));

/** HEAD must not be left on a branch that does not exist, unless that is how it was. */
function moveThatOrphansHead(values: Values, moves: readonly GitMove[], then: GitState): GitMove | undefined {
  const after = withMoves(values, moves);
  const head = after.get(HEAD) ?? '';
  if (isGitId(head) || after.has(head) || (head === then.refs.head && !headCommit(then))) return undefined;
  return moves.find(({ name }) => name === HEAD) ?? moves.find(({ name }) => name === head);
}

/** Staged changes make sense only on the commit that they were staged on. On any other commit nothing is staged. */
function stagedAfter(result: GitState, then: GitState, latest: GitState, takesIndexBack: boolean): GitState['staged'] {
  const commit = headCommit(result);
  const staysOnCommit = commit === headCommit(latest);
  if (commit === headCommit(then) && (takesIndexBack || !staysOnCommit)) return then.staged;
  return staysOnCommit ? latest.staged : [];
}

export function planGit(
  project: Context,
  target: Checkpoint,
  present: Present,
  work: GitWork,
  { git, force }: Pick<ExecutionOptions, 'git' | 'force'>,
): GitPlan | GitRefusal | null {
  const { store } = project;
  const [recorded, basis] = [target, present.snapshot].map((snapshot) => store.snapshots.view(snapshot).git);
  if (!recorded) return 'not-recorded';
  if (!basis) return 'unreadable';
  if (recorded === basis) return null;
  const [then, now] = [readGitState(store, recorded), readGitState(store, basis)];
  if (!then) return 'no-repository-then';
  if (!now && then.settings.isLinked) return 'linked';

  // A deleted repository is rebuilt from its last state, so that what others did before the deletion comes back. The
  // moves are then planned from that state.
  const { authors, beforeDeletion } = gitHistorySince(store, target, present);
  const isReinitialised = now !== null && beforeDeletion !== undefined && now.refs.branches.length === 0;
  const latest = (isReinitialised ? beforeDeletion : (now ?? beforeDeletion)) ?? then;
  const values = valuesOf(latest);
  const isTakenBack = (by: GitAuthor) => {
    if (by === 'operation') return work.kind !== 'revert';
    return by !== null && work.isRewound(by);
  };
  const isOurs = (name: string) => git === 'all' || (authors.get(name) ?? []).every(isTakenBack);
  const left: GitLeft[] = [];
  let moves = movesBetween(values, valuesOf(then));
  const leave = (cause: GitLeft['cause'], test: (move: GitMove) => boolean): void => {
    left.push(...moves.filter(test).map((move) => ({ ...move, cause })));
    moves = moves.filter((move) => !test(move));
  };
  if (work.kind !== 'return') moves = moves.filter(({ name }) => authors.get(name)?.some(isTakenBack) ?? !now);
  leave('not-the-agents', ({ name }) => !isOurs(name));
  const elsewhere = checkedOutElsewhere(store.project);
  leave('checked-out', ({ name, to }) => elsewhere.includes(name === HEAD ? (to ?? '') : name));
  const pushed = force ? [] : pushedAmong(project, moves, then, latest, work);
  leave('pushed', ({ name }) => pushed.includes(name));
  for (let move = moveThatOrphansHead(values, moves, then); move; move = moveThatOrphansHead(values, moves, then))
    leave('needs-its-branch', (other) => other === move);

  const wanted = withMoves(values, moves);
  const result = stateFrom(wanted, then, latest);
  const index = stagedAfter(
    result,
    then,
    latest,
    moves.some(({ name }) => name === INDEX),
  );
  wanted.set(INDEX, JSON.stringify(index));
  const lost = remotesOf(result).filter((name) => !now || !remotesOf(now).includes(name));
  const plan = {
    isWanted: git !== undefined,
    moves: movesBetween(valuesOf(now), wanted),
    left: left.filter(({ name }) => name !== INDEX),
    rebuilds: !now,
    basis,
    result: { ...result, staged: index },
  };
  const remotes = lost.filter((name) => isOurs(REMOTE + name));
  return plan.moves.length + plan.left.length + remotes.length > 0 ? { ...plan, remotes } : null;
}

export const changesGit = (plan: GitPlan | null): plan is GitPlan =>
  plan?.isWanted === true && plan.moves.length + plan.remotes.length > 0;
