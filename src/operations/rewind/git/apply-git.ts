// Carries out the git half of a plan. A crash needs no special recovery: the next plan reads the repository again, and
// covers whatever is left.

import { readRefs } from '../../../adapters/git/read-state.ts';
import { checkedOutElsewhere, wholeRepositoryAt } from '../../../adapters/git/repository.ts';
import { installPack, objectFormatOf } from '../../../adapters/git/scratch-repository.ts';
import { RepositoryWriter } from '../../../adapters/git/write-state.ts';
import { Refusal } from '../../../base/errors.ts';
import { headline } from '../../../base/text.ts';
import {
  type GitState,
  hasStash,
  headCommit,
  isGitId,
  ownTips,
  readGitState,
  type Stash,
} from '../../../store/git-state.ts';
import { HEAD, INDEX, MERGE, STASH, valuesOf } from '../../../store/git-values.ts';
import type { Context } from '../../core/context.ts';
import type { Gathered } from './gather.ts';
import type { GitMove, GitPlan } from './plan-git.ts';

export interface GitOutcome {
  readonly done: readonly GitMove[];
  /** `words` is null when the commits are no longer anywhere to be had. */
  readonly failed: readonly (GitMove & { readonly words: string | null })[];
}

/** A repository that still has branches gets only the settings of the remotes and branches that come back. */
function settingsToAdd({ result, remotes, moves }: GitPlan, now: GitState | null): GitState['settings']['config'] {
  const branches = moves.flatMap(({ name, from }) => (from === null && /^refs\/heads\/(.+)/.exec(name)?.[1]) || []);
  const sections = new Set([...remotes.map((name) => `remote.${name}`), ...branches.map((name) => `branch.${name}`)]);
  const isWhole = !now?.refs.branches.length || remotes.length > 0;
  return result.settings.config.filter(
    ([key]) => sections.has(key.slice(0, key.lastIndexOf('.'))) || (isWhole && !key.startsWith('remote.')),
  );
}

function restoreRemotes(writer: RepositoryWriter, { result, remotes }: GitPlan, lost: ReadonlySet<string>): void {
  const wanted = result.tracking.filter(
    ([name, id]) => !lost.has(id) && remotes.some((remote) => name.startsWith(`refs/remotes/${remote}/`)),
  );
  // These only say where a remote last was, and the next fetch mends any that fails.
  writer.moveRefs(wanted.flatMap(([name, id]) => (isGitId(id) ? { name, from: null, to: id } : [])));
  for (const [name, target] of wanted) if (wanted.some(([other]) => other === target)) writer.point(name, target);
}

/** By name: why a move failed, or null if its objects are lost. */
type Failures = Map<string, string | null>;

/** The writer returns null for success. */
function noteFailure(failures: Failures, name: string, words: string | null): void {
  if (words !== null) failures.set(name, words);
}

function moveRefsAndHead(
  writer: RepositoryWriter,
  { result, moves, rebuilds }: GitPlan,
  now: GitState | null,
  failures: Failures,
): void {
  const values = valuesOf(now);
  const possible = moves.filter(({ name, to }) => !failures.has(name) && (values.get(name) ?? null) !== to);
  // A damaged `.git` may still have some of the refs, so a rebuild does not check their old values.
  const refs = possible
    .filter(({ name }) => name.startsWith('refs/'))
    .map((move) => ({ ...move, isUnchecked: rebuilds }));
  const deletesCurrentBranch = ({ name, to }: GitMove) => to === null && name === now?.refs.head;
  for (const [name, words] of writer.moveRefs(refs.filter((move) => !deletesCurrentBranch(move))))
    noteFailure(failures, name, words);

  if (possible.some(({ name }) => name === HEAD)) {
    const branch = result.refs.head;
    const isBranchMissing =
      failures.has(branch) && now !== null && !now.refs.branches.some(([name]) => name === branch);
    noteFailure(failures, HEAD, isBranchMissing ? 'its branch did not come back' : writer.point(HEAD, branch));
    // A rebase has no branch checked out. Left in progress, its abort would bring the rewound commits back.
    if (now?.operation === 'rebase' && !isGitId(branch) && !failures.has(HEAD))
      noteFailure(failures, HEAD, writer.quitRebase());
  }
  // The branch that HEAD was on is deleted last, so that HEAD never points at a missing branch.
  for (const move of refs.filter(deletesCurrentBranch))
    noteFailure(
      failures,
      move.name,
      failures.has(HEAD) ? 'HEAD is on it' : (writer.moveRefs([move]).get(move.name) ?? null),
    );
}

/** The plan's list, with whatever has happened meanwhile to the stashes that it does not move. */
function stashesAfter({ result, moves }: GitPlan, now: GitState | null): Stash[] {
  const present = now?.refs.stashes ?? [];
  const isMoved = ({ id }: Stash) => moves.some(({ name }) => name === STASH + id);
  const planned = result.refs.stashes.filter((stash) => isMoved(stash) || hasStash(present, stash));
  return [...planned, ...present.filter((stash) => !isMoved(stash) && !hasStash(planned, stash))];
}

export function applyGit(
  { host, store }: Context,
  plan: GitPlan,
  { pack, lost }: Gathered,
  reason: string,
): GitOutcome {
  const { result, moves } = plan;
  const basis = readGitState(store, plan.basis);
  const writer = new RepositoryWriter(host, store.project, `rewind-tui: ${reason}`);
  const failure = plan.rebuilds ? writer.create(objectFormatOf(ownTips(result)[0])) : null;
  const repository = wholeRepositoryAt(store.project);
  if (!repository) throw new Refusal('git-failed', `The repository could not be made again: ${failure}`);
  if (pack) installPack(pack, repository.commonFolder);
  // Another worktree's part of the same operation may have moved some of the refs already.
  const now = basis && { ...basis, ...readRefs(host, repository) };

  restoreRemotes(writer, plan, lost);
  writer.restoreExcludes(repository, result.settings.excludes);
  // After a crash, the next plan assumes that a remote with settings is complete. So they are written after its branches.
  const unset = writer.addSettings(repository, settingsToAdd(plan, now));
  if (unset) throw new Refusal('git-failed', `The repository's settings could not be written: ${unset}`);

  const failures: Failures = new Map();
  for (const { name, to } of moves) {
    if (to !== null && lost.has(name.startsWith(STASH) ? name.slice(STASH.length) : to)) failures.set(name, null);
  }
  // A worktree that has come back in the same operation has put its branch where it needs it.
  const taken = moves.some(({ from }) => from === null) ? checkedOutElsewhere(host, store.project) : [];
  moveRefsAndHead(writer, { ...plan, moves: moves.filter(({ name }) => !taken.includes(name)) }, now, failures);

  const stashMoves = moves.filter(({ name }) => name.startsWith(STASH) && !failures.has(name));
  const stashes = stashesAfter(plan, now).filter(({ id }) => !lost.has(id));
  const stashFailure = stashMoves.length > 0 ? writer.setStashes(now?.refs.stashes ?? null, stashes) : null;
  for (const { name } of stashMoves) noteFailure(failures, name, stashFailure);

  const hasHeadMoved = !basis || headCommit(basis) !== headCommit(result);
  if (hasHeadMoved || moves.some(({ name }) => name === INDEX || name === MERGE)) {
    // An entry is a mode of six digits, a space and an object id.
    const staged = result.staged.filter(([, entry]) => !lost.has(entry.slice(7)));
    const hasHeadFailed = failures.has(HEAD) || failures.has(result.refs.head);
    noteFailure(
      failures,
      INDEX,
      hasHeadFailed
        ? 'HEAD did not go back'
        : writer.setIndex(repository, { ...result, staged }, basis?.merge !== undefined),
    );
    if (!failures.has(INDEX) && staged.length < result.staged.length) failures.set(INDEX, null);
  }
  if (moves.some(({ name }) => name === MERGE))
    noteFailure(
      failures,
      MERGE,
      failures.has(INDEX) ? 'the index did not go back' : writer.setMerge(repository, result.merge),
    );

  const moveOf = (name: string) => moves.find((move) => move.name === name) ?? { name, from: null, to: null };
  return {
    done: moves.filter(({ name }) => !failures.has(name)),
    failed: Array.from(failures, ([name, words]) => ({ ...moveOf(name), words: words && headline(words, 200) })),
  };
}
