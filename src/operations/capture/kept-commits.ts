// Copies of the commits that no remote has, with the stashes and what is staged, for the day that `.git` is deleted.
//
// They are packs in the store's `git/` folder, apart from its own objects. Each has what was new since the one before.

import fs from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod/mini';
import { wholeRepositoryAt } from '../../adapters/git/repository.ts';
import { installPack, packsIn, ScratchRepository, tipsThatFail } from '../../adapters/git/scratch-repository.ts';
import { MEGABYTE } from '../../base/config/settings.ts';
import { Refusal } from '../../base/errors.ts';
import { folderBytes, makePrivateFolder } from '../../base/files.ts';
import { readState, TEXT, writeState } from '../../base/saved-state.ts';
import { take } from '../../base/sequences.ts';
import { Timeline } from '../../model/timeline.ts';
import { type GitState, NO_REPOSITORY, ownTips, readGitState, remoteTips } from '../../store/git-state.ts';
import { CHECKPOINT_ID } from '../../store/ids.ts';
import { launchJob } from '../../store/jobs.ts';
import { isHeld, takeLock } from '../../store/lock.ts';
import type { ObjectId } from '../../store/object-id.ts';
import { repositoryOfLinked } from '../../store/places.ts';
import type { Store } from '../../store/store.ts';
import type { Context } from '../core/context.ts';

/** What the store's worktrees share. */
const KEPT = z.lazy(() =>
  z.object({
    isOverLimit: z.boolean(),
    /** The objects that were last kept, and the remote branches that were trusted to have the rest. */
    tips: z.array(TEXT),
    tracking: z.array(TEXT),
  }),
);

/** How far one worktree has been dealt with: its state then, under which limit, and the checkpoint. */
const PROGRESS = z.lazy(() => z.object({ state: TEXT, checkpoint: z.optional(CHECKPOINT_ID) }));

/** In checkpoints: how far back the first copy looks for states. */
const FURTHEST_BACK = 2000;

export const keptFolder = (store: Store): string => join(store.folder, 'git');
const keptFile = (store: Store): string => join(keptFolder(store), 'kept.json');
const progressFile = (store: Store): string => store.localPath('commits-kept.json');

const lockOf = (store: Store): string => join(store.folder, 'git-lock');

export const isOverKeepingLimit = (store: Store): boolean => readState(keptFile(store), KEPT)?.isOverLimit === true;

/** A scratch repository that sees the project's objects, if it has any, and the kept ones. Remove it after use. */
export function openScratch(
  { host, store }: Pick<Context, 'host' | 'store'>,
  sample: string | undefined,
  deadline?: number,
): ScratchRepository {
  const repository = wholeRepositoryAt(store.project)?.commonFolder ?? repositoryOfLinked(store.place);
  const lenders = [repository ?? [], keptFolder(store)].flat();
  return new ScratchRepository(host, store.localPath(''), lenders, sample, deadline);
}

const keyOf = (tree: ObjectId | undefined, { config }: Context): string => `${tree} ${config['git.megabytes']}`;

/** The states that have been recorded since the last copy, newest first. A stash may be in only one of them. */
function statesToKeep(project: Context): ObjectId[] {
  const { store, config } = project;
  if (config['git.megabytes'] === 0) return [];
  const progress = readState(progressFile(store), PROGRESS);
  const trees = new Set<ObjectId | undefined>();
  for (const checkpoint of take(Timeline.of(store).newestFirst(), FURTHEST_BACK)) {
    trees.add(store.snapshots.view(checkpoint).git);
    if (checkpoint.id === progress?.checkpoint) break;
  }
  const states = [...trees].filter((tree): tree is ObjectId => tree !== undefined && tree !== NO_REPOSITORY);
  return states.every((tree) => keyOf(tree, project) === progress?.state) ? [] : states;
}

async function whileLocked(store: Store, patience: number, work: () => void): Promise<void> {
  makePrivateFolder(join(keptFolder(store), 'objects/pack'));
  const release = await takeLock(lockOf(store), patience);
  try {
    work();
  } finally {
    release();
  }
}

function keep(project: Context, states: readonly GitState[], deadline: number | undefined): void {
  const { store, config } = project;
  const [newest] = states;
  const tips = [...new Set(states.flatMap(ownTips))];
  if (!newest || tips.length === 0) return;
  const earlier = readState(keptFile(store), KEPT) ?? { tips: [], tracking: [] };
  const tracking = newest.tracking.map(([name]) => name);
  const scratch = openScratch(project, tips[0], deadline);
  try {
    // What a remote branch had was not copied, so once that branch has gone, the earlier copies are not enough.
    const present = new Set(tracking);
    const trusted = earlier.tracking.every((name) => present.has(name)) ? earlier.tips : [];
    const known = scratch.existing([...remoteTips(newest), ...trusted]);
    // Git may have lost part of an earlier state's history by now, and that must not keep the rest from being copied.
    const existing = scratch.existing(tips);
    const broken = tipsThatFail(existing, (some) => scratch.countCommits({ tips: some, known }) !== null);
    const range = { tips: existing.filter((tip) => !broken.includes(tip)), known };
    const room = config['git.megabytes'] * MEGABYTE - folderBytes(keptFolder(store));
    const isOverLimit = range.tips.length > 0 && scratch.diskUsage(range) > room;
    const pack = isOverLimit || range.tips.length === 0 ? null : scratch.pack(range);
    if (pack) installPack(pack, keptFolder(store));
    writeState(keptFile(store), { ...(isOverLimit ? earlier : { tips: range.tips, tracking }), isOverLimit });
  } finally {
    scratch.remove();
  }
}

/** Copies the commits of every state that has been recorded, and of `also`. */
export async function keepCommits(project: Context, deadline?: number, also?: ObjectId): Promise<void> {
  const { host, store, config } = project;
  const progress = readState(progressFile(store), PROGRESS);
  const extra = also && config['git.megabytes'] > 0 && keyOf(also, project) !== progress?.state ? [also] : [];
  if (extra.length + statesToKeep(project).length === 0) return;
  await whileLocked(store, deadline === undefined ? 600_000 : deadline - host.now(), () => {
    const { head } = store.summary();
    const trees = [...new Set([...extra, ...statesToKeep(project)])];
    keep(
      project,
      trees.flatMap((tree) => readGitState(store, tree) ?? []),
      deadline,
    );
    const state = keyOf(head ? store.snapshots.view(head).git : undefined, project);
    writeState(progressFile(store), { state, checkpoint: head?.id });
  });
}

/** For a caller whose own work is done, and must not fail on this. The next checkpoint tries again. */
export async function tryToKeepCommits(project: Context, deadline?: number): Promise<void> {
  try {
    await keepCommits(project, deadline);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
}

const lastAskedFor = new WeakMap<Store, ObjectId>();

export function keepCommitsLater(project: Context): void {
  const { host, store } = project;
  try {
    const { head } = store.summary();
    // The recorder asks after every hook, and spares itself a look at the disk while git's state is the same.
    const tree = head && store.snapshots.view(head).git;
    if (!tree || lastAskedFor.get(store) === tree || isHeld(lockOf(store))) return;
    lastAskedFor.set(store, tree);
    const hasTips = (state: GitState | null) => state !== null && ownTips(state).length > 0;
    if (statesToKeep(project).some((each) => hasTips(readGitState(store, each))))
      launchJob(host, store.project, 'commits');
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
}

/** Makes one pack of what the checkpoints that are left still need. If anything is missing, every pack stays. */
export async function pruneKeptCommits(project: Context): Promise<void> {
  const { store } = project;
  if (packsIn(keptFolder(store)).length <= 2) return;
  await whileLocked(store, 60_000, () => {
    const checkpoints = store.everyPlace().flatMap((place) => [...Timeline.of(place).newestFirst()]);
    const extras = new Map(checkpoints.map((checkpoint) => [checkpoint.extra, checkpoint]));
    const trees = new Set(Array.from(extras.values(), (checkpoint) => store.snapshots.view(checkpoint).git));
    const states = [...trees].flatMap((tree) => (tree && readGitState(store, tree)) || []);
    const tips = [...new Set(states.flatMap(ownTips))];
    const scratch = openScratch(project, tips[0]);
    try {
      const range = { tips: scratch.existing(tips), known: scratch.existing(states[0] ? remoteTips(states[0]) : []) };
      if (!scratch.isComplete(range) || scratch.diskUsage(range) > project.config['git.megabytes'] * MEGABYTE) return;
      const older = packsIn(keptFolder(store));
      const pack = range.tips.length > 0 ? scratch.pack(range) : null;
      if (pack) installPack(pack, keptFolder(store));
      for (const file of older)
        if (!pack || !basename(file).startsWith(basename(pack))) fs.rmSync(file, { force: true });
      // There may be room now for what had none.
      if (isOverKeepingLimit(store))
        for (const file of [keptFile(store), progressFile(store)]) fs.rmSync(file, { force: true });
    } finally {
      scratch.remove();
    }
  }).catch((error) => (error instanceof Refusal ? undefined : Promise.reject(error)));
}
