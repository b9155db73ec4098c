// Copies of the commits that no remote has, with the stashes and what is staged, for the day that `.git` is deleted.
//
// They are packs in the store's `git/` folder, apart from its own objects. Each has what was new since the one before.

import fs from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod/mini';
import { wholeRepositoryAt } from '../../adapters/git/repository.ts';
import { installPack, packsIn, ScratchRepository } from '../../adapters/git/scratch-repository.ts';
import { MEGABYTE } from '../../base/config/settings.ts';
import { Refusal } from '../../base/errors.ts';
import { folderBytes, makePrivateFolder } from '../../base/files.ts';
import { readState, TEXT, writeState } from '../../base/saved-state.ts';
import { Timeline } from '../../model/timeline.ts';
import { type GitState, NO_REPOSITORY, ownTips, readGitState, remoteTips } from '../../store/git-state.ts';
import { launchJob } from '../../store/jobs.ts';
import { isHeld, takeLock } from '../../store/lock.ts';
import type { ObjectId } from '../../store/object-id.ts';
import type { Store } from '../../store/store.ts';
import type { Context } from '../core/context.ts';

const KEPT = z.lazy(() =>
  z.object({
    /** The state that was last dealt with. */
    state: TEXT,
    isOverLimit: z.boolean(),
    /** The objects of the last state that was kept, and the remote branches that were trusted to have the rest. */
    tips: z.array(TEXT),
    tracking: z.array(TEXT),
  }),
);

export const keptFolder = (store: Store): string => join(store.place.folder, 'git');
const keptFile = (store: Store): string => join(keptFolder(store), 'kept.json');

const lockOf = (store: Store): string => join(store.place.folder, 'git-lock');

/** A linked worktree's commits lie in another project's `.git`, and would be copied once for each worktree. */
const isWorthKeeping = (state: GitState): boolean => !state.settings.isLinked && ownTips(state).length > 0;

export const isOverKeepingLimit = (store: Store): boolean => readState(keptFile(store), KEPT)?.isOverLimit === true;

/** A scratch repository that sees the project's objects, if it has any, and the kept ones. Remove it after use. */
export function openScratch(
  { host, store }: Context,
  sample: string | undefined,
  deadline?: number,
): ScratchRepository {
  const lenders = [wholeRepositoryAt(store.project)?.commonFolder ?? [], keptFolder(store)].flat();
  return new ScratchRepository(host, store.localPath(''), lenders, sample, deadline);
}

/** The newest checkpoint's state, unless it has been dealt with. */
function stateToKeep({ store, config }: Context): ObjectId | undefined {
  const { head } = store.summary();
  const tree = head && config['git.megabytes'] > 0 ? store.snapshots.view(head).git : undefined;
  if (!tree || tree === NO_REPOSITORY) return undefined;
  const kept = readState(keptFile(store), KEPT);
  return kept?.state === keyOf(tree, config['git.megabytes']) ? undefined : tree;
}

const keyOf = (tree: ObjectId, limit: number): string => `${tree} ${limit}`;

async function whileLocked(store: Store, patience: number, work: () => void): Promise<void> {
  makePrivateFolder(join(keptFolder(store), 'objects/pack'));
  const release = await takeLock(lockOf(store), patience);
  try {
    work();
  } finally {
    release();
  }
}

function keep(project: Context, tree: ObjectId, state: GitState, deadline: number | undefined): void {
  const { store, config } = project;
  const earlier = readState(keptFile(store), KEPT) ?? { tips: [], tracking: [] };
  const tips = ownTips(state);
  const tracking = state.tracking.map(([name]) => name);
  const scratch = openScratch(project, tips[0], deadline);
  try {
    // What a remote branch had was not copied, so once that branch has gone, the earlier copies are not enough.
    const present = new Set(tracking);
    const trusted = earlier.tracking.every((name) => present.has(name)) ? earlier.tips : [];
    const range = { tips: scratch.existing(tips), known: scratch.existing([...remoteTips(state), ...trusted]) };
    const room = config['git.megabytes'] * MEGABYTE - folderBytes(keptFolder(store));
    const isOverLimit = range.tips.length > 0 && scratch.diskUsage(range) > room;
    const pack = isOverLimit || range.tips.length === 0 ? null : scratch.pack(range);
    if (pack) installPack(pack, keptFolder(store));
    const held = isOverLimit ? earlier : { tips: range.tips, tracking };
    writeState(keptFile(store), { ...held, state: keyOf(tree, config['git.megabytes']), isOverLimit });
  } finally {
    scratch.remove();
  }
}

/** Copies the commits of a recorded git state, which by default is the newest checkpoint's. */
export async function keepCommits(project: Context, deadline?: number, wanted = stateToKeep(project)): Promise<void> {
  const { host, store, config } = project;
  const state = wanted && config['git.megabytes'] > 0 && readGitState(store, wanted);
  if (!state || !isWorthKeeping(state)) return;
  await whileLocked(store, deadline === undefined ? 600_000 : deadline - host.now(), () => {
    if (readState(keptFile(store), KEPT)?.state !== keyOf(wanted, config['git.megabytes']))
      keep(project, wanted, state, deadline);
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
    const state = stateToKeep(project) && readGitState(store, tree);
    if (state && isWorthKeeping(state)) launchJob(host, store.project, 'commits');
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
}

/** Makes one pack of what the checkpoints that are left still need. If anything is missing, every pack stays. */
export async function pruneKeptCommits(project: Context): Promise<void> {
  const { store } = project;
  if (packsIn(keptFolder(store)).length <= 2) return;
  await whileLocked(store, 60_000, () => {
    const extras = new Map(
      Array.from(Timeline.of(store).newestFirst(), (checkpoint) => [checkpoint.extra, checkpoint]),
    );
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
      if (isOverKeepingLimit(store)) fs.rmSync(keptFile(store));
    } finally {
      scratch.remove();
    }
  }).catch((error) => (error instanceof Refusal ? undefined : Promise.reject(error)));
}
