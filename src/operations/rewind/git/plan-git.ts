// The git half of a rewind: the refs, stashes and index go back as far as the rewound steps have changed them.

import { checkedOutElsewhere } from '../../../adapters/git/repository.ts';
import type { Checkpoint, GitChange } from '../../../store/entries.ts';
import {
  type GitState,
  hasStash,
  headCommit,
  isGitId,
  readGitState,
  remotesOf,
  remoteTips,
  type Stash,
} from '../../../store/git-state.ts';
import {
  differingNames,
  HEAD,
  INDEX,
  isBranch,
  MERGE,
  REMOTE,
  STASH,
  type Values,
  valuesOf,
} from '../../../store/git-values.ts';
import type { ObjectId } from '../../../store/object-id.ts';
import type { Context } from '../../core/context.ts';
import type { Present } from '../present.ts';
import { countDropped, countOrphans, isStashOfAny, objectionsTo, pushedAmong } from './dropped-commits.ts';
import { type GitAuthor, gitHistorySince, type Unstaged } from './history.ts';

/** The names and values are those of `git-values.ts`. Null is "does not exist". */
export interface GitMove {
  readonly name: string;
  readonly from: string | null;
  readonly to: string | null;
}

export interface GitLeft extends GitMove {
  readonly cause: 'not-the-agents' | 'pushed' | 'checked-out' | 'needs-its-branch' | 'holds-left-file';
}

export interface GitPlan {
  /** If not, the plan is only shown, to say what `--git` would do. */
  readonly isWanted: boolean;
  /** Why it is not carried out by default. */
  readonly heldUpBy?: GitLeft;
  readonly mayFetch: boolean;
  /** How many of the rewound steps' commits it takes back. */
  readonly commits: number;
  /** How many other commits it leaves on no branch. */
  readonly otherCommits: number;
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
  /** The files that do not go back. */
  readonly left?: readonly string[];
  /** The files that stay because only others have changed them. */
  readonly ofOthers?: readonly string[];
}

/** Oldest first. One that comes back goes above the others that were made before it, and below those made after it. */
function stashesFrom(values: Values, then: GitState, latest: GitState): Stash[] {
  const wantedIn = ({ refs }: GitState) => refs.stashes.filter(({ id, message }) => values.get(STASH + id) === message);
  const [stashes, present] = [wantedIn(then), wantedIn(latest)];
  for (const stash of present.filter((one) => !hasStash(stashes, one))) {
    const newer = stashes.findIndex((other) => !hasStash(present, other) && Number(other.time) > Number(stash.time));
    stashes.splice(newer === -1 ? stashes.length : newer, 0, stash);
  }
  return stashes;
}

function stateFrom(values: Values, then: GitState, latest: GitState): GitState {
  const under = (prefix: string) => [...values].filter(([name]) => name.startsWith(prefix));
  const refs = {
    head: values.get(HEAD) ?? then.refs.head,
    branches: under('refs/heads/'),
    stashes: stashesFrom(values, then, latest),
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
    sparse: [...(then.sparse ?? []), ...(latest.sparse ?? [])],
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

type Staged = GitState['staged'];

/** What the user staged of their own files, and a rewound step has since committed. The commit may be all that holds it. */
function stagedAgain(unstaged: readonly Unstaged[], work: GitWork): Staged {
  const own = new Set(work.kind === 'return' ? work.ofOthers : []);
  return unstaged.flatMap(({ entry, by }) => (own.has(entry[0]) && work.isRewound(by) ? [entry] : []));
}

/** Staged changes make sense only on the commit that they were staged on. On any other commit nothing is staged. */
function stagedAfter(
  result: GitState,
  then: GitState,
  latest: GitState,
  takesIndexBack: boolean,
  again: Staged,
): Staged {
  const commit = headCommit(result);
  if (commit === headCommit(latest)) return commit === headCommit(then) && takesIndexBack ? then.staged : latest.staged;
  return commit === headCommit(then) ? [...new Map([...then.staged, ...again])] : [];
}

/** `own` is the default: it takes back only what is certainly the steps', and holds back where files and HEAD would part. */
export type GitReach = 'own' | 'steps' | 'all' | 'none';

/** The moves that are still to be made, and those that have been ruled out. */
class Moves {
  readonly left: GitLeft[] = [];
  going: GitMove[];

  constructor(going: GitMove[]) {
    this.going = going;
  }

  has(name: string): boolean {
    return this.going.some((move) => move.name === name);
  }

  leave(cause: GitLeft['cause'], test: (move: GitMove) => boolean): void {
    this.left.push(...this.going.filter(test).map((move) => ({ ...move, cause })));
    this.going = this.going.filter((move) => !test(move));
  }
}

const tipsIn = (values: Values): string[] =>
  [...values].flatMap(([name, value]) => ((name === HEAD || name.startsWith('refs/')) && isGitId(value) ? value : []));

/**
 * The files go back whatever git does. So if HEAD, the branch that it ends on or what is staged cannot follow them, a part
 * of the way would be a state that never was.
 */
function whatHoldsUp(
  { left }: Moves,
  result: GitState,
  latest: GitState,
  isStagedByOthers: boolean,
): GitLeft | undefined {
  return left.find(({ name, cause }) => {
    if (name === HEAD || name === MERGE || name === result.refs.head) return true;
    if (name === latest.refs.head) return cause === 'not-the-agents';
    return name === INDEX && isStagedByOthers && headCommit(result) !== headCommit(latest);
  });
}

export function planGit(
  project: Context,
  target: Checkpoint,
  present: Present,
  work: GitWork,
  { reach, force }: { readonly reach: GitReach; readonly force?: boolean },
): GitPlan | GitRefusal | null {
  const { host, store } = project;
  const [recorded, basis] = [target, present.snapshot].map((snapshot) => store.snapshots.view(snapshot).git);
  if (!recorded) return 'not-recorded';
  if (!basis) return 'unreadable';
  if (recorded === basis) return null;
  const [then, now] = [readGitState(store, recorded), readGitState(store, basis)];
  if (!then) return 'no-repository-then';
  if (!now && then.settings.isLinked) return 'linked';

  // A deleted repository is rebuilt from its last state, so that what others did before the deletion comes back. The
  // moves are then planned from that state.
  const history = gitHistorySince(store, target, present);
  const { authors, stagerOf, beforeDeletion, wasPushed } = history;
  const isReinitialised = now !== null && beforeDeletion !== undefined && now.refs.branches.length === 0;
  const latest = (isReinitialised ? beforeDeletion : (now ?? beforeDeletion)) ?? then;
  const values = valuesOf(latest);
  const steps = history.steps.filter(({ by }) => work.isRewound(by));
  const isTakenBack = (by: GitAuthor) => {
    if (by === 'operation') return work.kind !== 'revert';
    return by !== null && work.isRewound(by);
  };
  const isOurs = (name: string) => reach === 'all' || (authors.get(name) ?? []).every(isTakenBack);
  const isTouched = (name: string) => authors.get(name)?.some(isTakenBack) ?? !now;
  const isDefault = reach === 'own' && now !== null && !isReinitialised;

  const moves = new Moves(movesBetween(values, valuesOf(then)));
  if (work.kind !== 'return') moves.going = moves.going.filter(({ name }) => isTouched(name));
  moves.leave('not-the-agents', ({ name }) => !isOurs(name));
  // A stash may be all that holds the earlier state of a file that stays.
  moves.leave('holds-left-file', ({ name, to }) => to === null && isStashOfAny(project, name, work.left ?? []));
  const elsewhere = moves.going.length > 0 ? checkedOutElsewhere(host, store.project) : [];
  moves.leave('checked-out', ({ name, to }) => elsewhere.includes(name === HEAD ? (to ?? '') : name));
  const staying = tipsIn(withMoves(values, moves.going));
  const { pushed, foreign } = isDefault
    ? objectionsTo(project, moves.going, { then, now, staying }, steps)
    : { pushed: force ? [] : pushedAmong(project, moves.going, then, latest), foreign: [] as string[] };
  moves.leave('not-the-agents', ({ name }) => foreign.includes(name));
  const isTracked = (name: string) =>
    isBranch(name) && latest.tracking.some(([ref]) => ref.endsWith(name.slice('refs/heads'.length)));
  const isPushedUnseen = ({ name, from }: GitMove) =>
    name.startsWith('refs/') && from !== null && !isTracked(name) && wasPushed(name);
  moves.leave('pushed', (move) => pushed.includes(move.name) || (isDefault && isPushedUnseen(move)));
  const orphaning = () => moveThatOrphansHead(values, moves.going, then);
  for (let move = orphaning(); move; move = orphaning()) moves.leave('needs-its-branch', (other) => other === move);

  const wanted = withMoves(values, moves.going);
  const moved = stateFrom(wanted, then, latest);
  // A merge, like what is staged, belongs to the commit that it was begun on.
  const isOnTargetCommit = headCommit(moved) === headCommit(then);
  if (!isOnTargetCommit) moves.leave('needs-its-branch', ({ name, to }) => name === MERGE && to !== null);
  const merge = moves.has(MERGE) ? then.merge : latest.merge;
  const takesIndexBack = moves.has(INDEX) || moves.has(MERGE);
  const staged = stagedAfter(moved, then, latest, takesIndexBack, stagedAgain(history.unstaged, work));
  const result = { ...moved, merge, staged };
  const lost = remotesOf(result).filter((name) => !now || !remotesOf(now).includes(name));
  const remotes = isDefault ? [] : lost.filter((name) => isOurs(REMOTE + name));

  const isStagedByOthers = latest.staged.map(stagerOf).some((by) => by !== undefined && !isTakenBack(by));
  const heldUpBy = isDefault ? whatHoldsUp(moves, result, latest, isStagedByOthers) : undefined;
  const left = moves.left.filter(({ name }) => name !== INDEX && (!isDefault || isTouched(name)));
  const made = movesBetween(valuesOf(now), valuesOf(result));
  const mayDropOthers = now !== null && (reach === 'steps' || reach === 'all') && work.kind !== 'reversal';
  if (made.length + left.length + remotes.length === 0 && !heldUpBy) return null;
  return {
    isWanted: isDefault ? !heldUpBy : reach === 'steps' || reach === 'all',
    heldUpBy,
    mayFetch: !isDefault,
    commits: now ? countDropped(project, steps, tipsIn(values), tipsIn(wanted)) : 0,
    otherCommits: mayDropOthers
      ? countOrphans(project, steps, tipsIn(values), [...tipsIn(wanted), ...remoteTips(latest)])
      : 0,
    moves: made,
    left,
    rebuilds: !now,
    remotes,
    basis,
    result,
  };
}

export const changesGit = (plan: GitPlan | null): plan is GitPlan =>
  plan?.isWanted === true && plan.moves.length + plan.remotes.length > 0;
