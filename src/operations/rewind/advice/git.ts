// What stays as it is in the user's git repository, and why.

import { countCommitsBetween, describeHead, sameHead } from '../../../adapters/git/repository.ts';
import { repositoryAt } from '../../../base/git-folders.ts';
import { isWithin, parentPath } from '../../../base/project-paths.ts';
import { count, listPaths } from '../../../base/text.ts';
import { Timeline } from '../../../model/timeline.ts';
import { isLocal } from '../../../store/checkpoint-facts.ts';
import type { GitHead } from '../../../store/entries.ts';
import { readGitState } from '../../../store/git-state.ts';
import { INDEX, isBranch } from '../../../store/git-values.ts';
import type { Snapshot } from '../../../store/snapshot.ts';
import type { GitLeft, GitRefusal } from '../git/plan-git.ts';
import { describeRef } from '../names.ts';
import type { Advice } from '../plan.ts';
import { type Subject, warning } from './subject.ts';

const REFUSAL_WORDS: Readonly<Record<GitRefusal, string>> = {
  'not-recorded': "That checkpoint has no record of git's state, so the repository stays as it is.",
  unreadable: 'git cannot read the repository, so it stays as it is. Move the damaged .git away to have it rebuilt.',
  'no-repository-then': 'There was no repository then. This one stays, since a .git is never deleted.',
  linked:
    'The repository lay outside this folder, and is not rebuilt. Try `git worktree repair` or `git submodule update`.',
};

/** The end of a sentence that says why git stays as it is. */
function whyHeldUp(move: GitLeft): string {
  if (move.name === INDEX) return 'you have staged changes since';
  if (move.cause === 'pushed') return `${describeRef(move)} has been pushed`;
  if (move.cause === 'checked-out') return 'another worktree is on the earlier branch';
  return `nothing shows that these steps alone moved ${describeRef(move)}`;
}

function describePosition(head: GitHead): string {
  return head.branch && head.commit ? `${head.branch} at ${head.commit.slice(0, 7)}` : describeHead(head);
}

/** For a plan that leaves git as it is. */
function* aboutHead({ project, plan, present }: Subject, then: GitHead): Iterable<Advice> {
  const now = present.git;
  if (!now && !plan.bringsBack) yield warning("The project's .git folder is gone, and this does not bring it back.");
  const repository = repositoryAt(project.store.project);
  if (!now || !repository || sameHead(then, now)) return;
  const commits = now.commit ? countCommitsBetween(project.host, repository, then.commit, now.commit) : 0;
  const move = `from ${describePosition(then)} to ${describePosition(now)}`;
  const distance = commits > 0 ? `, by ${count(commits, 'commit')}` : '';
  const reason = plan.git?.heldUpBy ? `: ${whyHeldUp(plan.git.heldUpBy)}` : '';
  yield warning(`git's HEAD has moved ${move}${distance}, and stays there${reason}.`);
  const others = plan.git?.heldUpBy ? plan.git.moves.filter(({ name }) => isBranch(name)) : [];
  if (others.length > 0)
    yield warning(
      `So what the agent did to ${listPaths(others.map(describeRef))} stays too. Add --git to take that back.`,
    );
}

/** What git was in the middle of at the target, and is not going to be. */
function endedOperation({ project: { store }, plan, present }: Subject, target: Snapshot): string | undefined {
  const [recorded, basis] = [store.snapshots.view(target).git, store.snapshots.view(present.snapshot).git];
  if (!recorded || !basis || recorded === basis) return undefined;
  const [then, now] = [readGitState(store, recorded), readGitState(store, basis)];
  if (then?.operation && !now?.operation) return then.operation;
  const afterwards = plan.git?.isWanted ? plan.git.result : now;
  return then?.merge && !afterwards?.merge ? 'merge' : undefined;
}

/** A `.git` is never deleted, so a clone that is taken back leaves its own. */
function nestedRepositoriesLeft({ project: { store }, plan, present }: Subject, target: Snapshot): string[] {
  const then = store.snapshots.view(target);
  const losesFiles = (folder: string) => plan.files.some((file) => !file.after && isWithin(file.path, folder));
  return store.snapshots
    .view(present.snapshot)
    .private.compare(then.private)
    .unnamed.filter(({ path, reason }) => reason === 'repository' && then.folder(parentPath(path)) === null)
    .map(({ path }) => path)
    .filter((path) => path.includes('/') && losesFiles(parentPath(path)));
}

export function* aboutGit(subject: Subject): Iterable<Advice> {
  const { project, plan, git } = subject;
  if (git.refusal && !plan.bringsBack) yield warning(REFUSAL_WORDS[git.refusal]);
  if (plan.goal?.kind !== 'return') return;

  const target = Timeline.of(project.store).get(plan.goal.target);
  if (isLocal(target) && !git.refusal) {
    if (target.git && !plan.git?.isWanted) yield* aboutHead(subject, target.git);
    const ended = git.isOffered && endedOperation(subject, target);
    if (ended)
      yield warning(`git was in the middle of a ${ended} then, and will not be again. Conflict markers may come back.`);
  }
  const nested = nestedRepositoriesLeft(subject, target);
  if (nested.length > 0)
    yield warning(
      `A repository is never deleted, so this stays: ${listPaths(nested)}. Delete its folder before you clone there again.`,
    );
}
