// A rewind over the removal of a worktree makes it one of git's again, and the undo of that removes it once more.

import fs from 'node:fs';
import { projectHead, sameHead } from '../../adapters/git/repository.ts';
import { UserGit } from '../../adapters/git/user-git.ts';
import { Refusal } from '../../base/errors.ts';
import { listFolder } from '../../base/files.ts';
import { repositoryAt } from '../../base/git-folders.ts';
import { type Host, tildePath } from '../../base/host.ts';
import { opensStep } from '../../model/boundaries.ts';
import { Timeline } from '../../model/timeline.ts';
import { intentOf } from '../../store/checkpoint-facts.ts';
import type { BranchPosition, Checkpoint } from '../../store/entries.ts';
import type { CheckpointId, ConversationId } from '../../store/ids.ts';
import { withLockNow } from '../../store/lock.ts';
import { EMPTY_TREE } from '../../store/object-id.ts';
import { identityOf, placesLock, repositoryOfLinked, savePlace } from '../../store/places.ts';
import type { Store } from '../../store/store.ts';
import type { Context } from '../core/context.ts';
import type { FilesPlan, Proposal } from './plan.ts';

export interface WorktreeReturn {
  /** Git's common folder. */
  readonly repository: string;
  readonly commit: string;
  /** Null if others have moved that branch or it is checked out elsewhere, so that it has to be left alone. */
  readonly branch: string | null;
  /** The branch that is left alone. */
  readonly leftBranch?: string;
  /** Where `branch` is now, if it has to be moved or made. */
  readonly branchWas?: BranchPosition;
}

const REASON = 'rewind-tui: worktree';

const gitAt = (host: Host, repository: string): UserGit => new UserGit(host, repository, { GIT_DIR: repository });

/** Undefined unless the place is a removed worktree whose repository is still there. Other places come back as folders. */
export function planWorktreeReturn(
  { host, store }: Context,
  { goal, target, conversation, owner }: Proposal,
  mayMoveBranch: boolean,
): WorktreeReturn | undefined {
  const repository = fs.existsSync(store.project) ? undefined : repositoryOfLinked(store.place);
  if (!repository) return undefined;
  if (!goal && conversation) {
    const message = `The agent was then in the worktree ${tildePath(host, store.project)}, which has been removed.`;
    throw new Refusal('conversation-unavailable', message, 'Rewind the code too, which brings it back.');
  }
  if (goal?.kind !== 'return') return undefined;

  const git = gitAt(host, repository);
  const then = Timeline.of(store).find(target)?.git;
  const recorded = then?.commit ? git.commitOf(then.commit) : undefined;
  const commit = recorded ?? git.commitOf('HEAD');
  if (!commit) return undefined;
  const ref = `refs/heads/${then?.branch}`;
  const tip = then?.branch ? git.commitOf(ref) : undefined;
  const isTaken = (record: string) =>
    record.split('\n').includes(`branch ${ref}`) && !record.startsWith(`worktree ${store.project}\n`);
  const isFree = !git.run(['worktree', 'list', '--porcelain']).split('\n\n').some(isTaken);
  const canGoBack = (from: string) =>
    mayMoveBranch && isOnlyMovedBy(owner, git, Timeline.of(store), { from, to: commit });
  const isUsable = recorded !== undefined && isFree && (tip === undefined || tip === commit || canGoBack(tip));
  const name = then?.branch;
  if (!name || !isUsable) return { repository, commit, branch: null, leftBranch: name ?? undefined };
  return { repository, commit, branch: name, branchWas: tip === commit ? undefined : { name, commit: tip ?? null } };
}

/** Whether a branch would lose nothing but unpushed commits that a conversation's steps have made in this worktree. */
function isOnlyMovedBy(
  owner: ConversationId | undefined,
  git: UserGit,
  timeline: Timeline,
  { from, to }: { readonly from: string; readonly to: string },
): boolean {
  const steps = [...timeline.newestFirst()].filter(({ gitChangedBy }) => owner && gitChangedBy?.conversation === owner);
  const made = new Set(steps.flatMap(({ commits = [] }) => commits).flatMap(({ id, step }) => (step ? id : [])));
  const commitsIn = (...limits: string[]) => git.run(['rev-list', from, '--not', to, ...limits]).split('\n');
  const dropped = commitsIn();
  return dropped.every((id) => made.has(id)) && commitsIn('--remotes').join() === dropped.join();
}

/** It writes none of the files. With --force, since git may still list a worktree whose folder was only deleted. */
export function bringWorktreeBack(
  { host, store }: Context,
  { repository, commit, branch, branchWas }: WorktreeReturn,
): void {
  const git = gitAt(host, repository);
  if (branchWas) {
    // Another place's part of the operation may have made it already, as it was when the agent came there.
    const expected = branchWas.commit === null ? [] : [branchWas.commit];
    git.run(['update-ref', '--create-reflog', '-m', REASON, `refs/heads/${branch}`, commit, ...expected]);
  }
  const head = branch ? ['--', store.project, branch] : ['--detach', '--', store.project, commit];
  // Otherwise the new folder would be taken for another checkout.
  withLockNow(placesLock(host), () => {
    git.run(['worktree', 'add', '--force', '--no-checkout', ...head]);
    savePlace(host, { ...store.place, identity: identityOf(store.project) });
  });
  new UserGit(host, store.project).run(['read-tree', commit]);
}

/** Whether the undo of its return would leave something in a worktree, which would then be half a checkout. */
export function isUsedSinceReturn({ host, store }: Context, { target }: Proposal, files: FilesPlan): boolean {
  const returned = Timeline.of(store).since(target).at(-1);
  const hasOthersWork = files.kept.length > 0 || files.files.some(({ after, conflict }) => after || conflict);
  return hasOthersWork || !sameHead(returned?.git, projectHead(host, store.project));
}

/** It stays if it holds anything, or is all that leads to some commit. Otherwise its branch is as before it came back. */
export function removeWorktreeIfEmpty({ host, store }: Context, { target }: Proposal): void {
  const repository = repositoryAt(store.project)?.commonFolder;
  if (!repository || listFolder(store.project).some((name) => name !== '.git')) return;
  const git = new UserGit(host, store.project);
  const isOnRef = git.ask('for-each-ref', '--count=1', '--contains', 'HEAD') !== undefined;
  if (!isOnRef) return;
  const commit = git.commitOf('HEAD');
  const common = gitAt(host, repository);
  common.run(['worktree', 'remove', '--force', '--', store.project]);
  const was = intentOf(Timeline.of(store).find(target))?.branchWas;
  if (!was || !commit) return;
  const ref = `refs/heads/${was.name}`;
  common.attempt(['update-ref', '-m', REASON, ...(was.commit ? [ref, was.commit] : ['-d', ref]), commit]);
}

/** For a place whose folder has gone: the step in the course of which it went, if that is known. */
export function stepThatRemoved(store: Store): Checkpoint | undefined {
  /** A return that an undo has taken back. The two cancel out. */
  let undone: CheckpointId | undefined;
  for (const checkpoint of Timeline.of(store).newestFirst()) {
    const intent = intentOf(checkpoint);
    if (checkpoint.id === undone) undone = undefined;
    else if (undone !== undefined) continue;
    else if (intent?.removes) undone = intent.target;
    else if (checkpoint.tree !== EMPTY_TREE) return opensStep(checkpoint) ? checkpoint : undefined;
  }
  return undefined;
}
