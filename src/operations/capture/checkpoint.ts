import { ulid } from 'ulid';
import { projectHead, sameHead } from '../../adapters/git/repository.ts';
import type { Claim } from '../../model/attribution.ts';
import { attribute, headMover } from '../../model/attribution.ts';
import { changesBetween } from '../../store/changes.ts';
import type { Authorship, GitHead, LocalFacts, Occasion } from '../../store/entries.ts';
import { type LocalCheckpoint, MAIN, type TipEntry } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import { DamagedObject } from '../../store/objects.ts';
import { type Snapshot, snapshotOf } from '../../store/snapshot.ts';
import { currentBranch } from '../../store/summary.ts';
import type { Context } from '../core/context.ts';
import type { Transaction } from '../core/transaction.ts';
import { formatterClaims } from './formatters.ts';
import { gapClaims } from './gaps.ts';
import { gitChangesSinceHead } from './git-changes.ts';
import type { Glimpse } from './glimpses.ts';
import { filesOfMove } from './head-moves.ts';
import { shareTip } from './tips.ts';

type Derived =
  'type' | 'id' | 'parent' | 'time' | 'tree' | 'extra' | 'git' | 'authors' | 'headMovedBy' | 'gitChangedBy' | 'commits';

/** A checkpoint, less what is worked out as it is appended. */
export type Draft = Omit<LocalFacts, Derived> & Occasion & { readonly id?: CheckpointId };

/** An id is no secret, and `Math.random` spares a hook sixteen calls into the crypto library. */
export const newCheckpointId = ({ host }: Context): CheckpointId =>
  ulid(Math.max(1, Math.floor(host.now())), Math.random) as CheckpointId;

/** Who changed what since the newest checkpoint. */
export function authorsSinceHead(
  project: Context,
  snapshot: Snapshot,
  claims: readonly Claim[],
  git: GitHead | undefined,
): Authorship[] {
  const { head, unfinished } = project.store.summary();
  if (!head) return [];
  // If an operation was cut short after its safety checkpoint, the changes since then are that operation's.
  const interrupted: Claim[] = unfinished?.safety === head.id ? [{ by: 'rewind', conversation: unfinished.owner }] : [];
  const hasRewindClaim = claims.some((claim) => claim.by === 'rewind');
  try {
    const changes = changesBetween(project.store, head, snapshot);
    const paths = changes.map(({ path }) => path);
    if (paths.length === 0) return [];
    const all = [
      ...formatterClaims(project, snapshot),
      ...gapClaims(project),
      ...claims,
      ...(hasRewindClaim ? [] : interrupted),
    ];
    // Without `git` the repository has been deleted. That is no checkout, so it explains none of the changes.
    const moved =
      !git || sameHead(head.git, git) ? undefined : filesOfMove(project.host, project.store.project, head.git, git);
    // A file that git tracked on one side of the move may have gone with it, so only one that is ignored on both counts.
    const ignored = changes.filter(({ before, after }) => [before, after].every((item) => !item || item.ignored));
    return attribute(paths, all, moved, new Set(ignored.map(({ path }) => path)));
  } catch (error) {
    // If the parent's snapshot is damaged, the new checkpoint is still taken, without authors.
    if (error instanceof DamagedObject) return [];
    throw error;
  }
}

/** `describe` may be a function, for a draft that depends on who changed what. `tips` are written with the checkpoint. */
export function appendCheckpoint(
  project: Transaction,
  snapshot: Snapshot | Glimpse,
  claims: readonly Claim[],
  describe: Draft | ((authors: readonly Authorship[]) => Draft),
  tips: readonly TipEntry[] = [],
): LocalCheckpoint {
  const { host, store } = project;
  const { head } = store.summary();
  const git = 'headThen' in snapshot ? snapshot.headThen : projectHead(host, store.project);
  const inGit = gitChangesSinceHead(store, snapshot, claims);
  // If somebody else has committed too, no step explains the files that came with the move.
  const hasOthersCommit = inGit.commits?.some(({ step }) => !step);
  const explaining = hasOthersCommit ? claims.map((claim) => ({ ...claim, movesHead: false })) : claims;
  const authors = authorsSinceHead(project, snapshot, explaining, git);
  const draft = typeof describe === 'function' ? describe(authors) : describe;
  const lapsed = [...new Set([...(draft.lapsed ?? []), ...claims.flatMap((claim) => claim.deadSession ?? [])])];
  const branch = draft.branch ?? currentBranch(store.summary());
  const checkpoint: LocalCheckpoint = {
    type: 'checkpoint',
    id: draft.id ?? newCheckpointId(project),
    parent: head?.id ?? null,
    time: new Date(host.now()).toISOString(),
    ...snapshotOf(snapshot),
    ...draft,
    branch: branch === MAIN ? undefined : branch,
    git,
    headMovedBy: head && !sameHead(head.git, git) ? headMover(claims) : undefined,
    ...inGit,
    authors: authors.length > 0 ? authors : undefined,
    lapsed: lapsed.length > 0 ? lapsed : undefined,
  };
  project.append(checkpoint, ...tips);
  for (const tip of tips) shareTip(store, tip);
  return checkpoint;
}

/** Flushes what was appended, so that it survives a power cut, and saves the scanner's cache for the next process. */
export function settle({ store, scanner }: Context): void {
  store.flush();
  scanner.save();
}
