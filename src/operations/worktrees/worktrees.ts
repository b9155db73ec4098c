// A checkpoint as a second working folder, with a store of its own.

import fs from 'node:fs';
import { basename } from 'node:path';
import { GitClient } from '../../adapters/git/git-client.ts';
import { UserGit } from '../../adapters/git/user-git.ts';
import type { Progress } from '../../adapters/workspace/scanner.ts';
import { Refusal } from '../../base/errors.ts';
import { repositoryAt } from '../../base/git-folders.ts';
import type { Host } from '../../base/host.ts';
import { onlyTheirs } from '../../model/ancestry.ts';
import { checkpointById, checkpointsNewestFirst } from '../../model/checkpoints.ts';
import type { Checkpoint, Entry } from '../../store/entries.ts';
import { isLocal } from '../../store/entries.ts';
import { knownAgents } from '../../store/live-agents.ts';
import { openOrCreateStore } from '../../store/open-store.ts';
import { readResumeNote, saveResumeNote } from '../../store/resume-note.ts';
import { settle } from '../capture/checkpoint.ts';
import { recordChanges, saveCheckpoint } from '../capture/save.ts';
import type { Context } from '../context.ts';
import { contextOf } from '../context.ts';
import { askedAndConcluded } from '../inspect/digest.ts';
import { Transcripts } from '../inspect/transcripts.ts';
import { execute } from '../rewind/execute.ts';
import type { Outcome } from '../rewind/plan.ts';
import { planOperation } from '../rewind/planner.ts';
import { appendEntries, transact } from '../transaction.ts';
import { copySnapshot } from './copy-objects.ts';
import { forkPoint } from './fork-point.ts';
import { existingWorktree } from './known-worktrees.ts';

export const openAt = (host: Host, path: string): Context =>
  contextOf({ ...host, cwd: path }, openOrCreateStore(host, path));

/** The commit that was checked out at a checkpoint, or failing that the present one. */
async function commitToStartAt(client: GitClient, { git }: Checkpoint): Promise<string | undefined> {
  const recorded = git?.commit ? await client.commitOf(git.commit) : undefined;
  return recorded ?? client.commitOf('HEAD');
}

/** In a repository that has commits, the folder becomes one of git's worktrees too. */
async function makeFolder({ host, store }: Context, path: string, from: Checkpoint): Promise<void> {
  const client = new GitClient(host, store.project);
  const commit = repositoryAt(store.project) && (await commitToStartAt(client, from));
  // It may have been moved rather than deleted, so git's record of it is not ours to drop.
  if (commit && (await client.worktrees()).some((worktree) => worktree.path === path))
    throw new Refusal(
      'already-exists',
      `git still lists a worktree at ${path}.`,
      'If that was deleted, run `git worktree prune`. Or choose another folder with --path.',
    );
  fs.mkdirSync(path, { recursive: true });
  if (!commit) return;
  await client.addWorktree(path, commit);
  new UserGit(host, path).run(['read-tree', commit]);
}

/** Gives the new store the checkpoint and its conversation, as one from elsewhere. */
function bringOver(parent: Context, child: Context, from: Checkpoint): Promise<Checkpoint> {
  const { id, time, trigger, description, prompt, anchor, conversation } = from;
  return child.store.withUpkeepLock(() => {
    const snapshot = copySnapshot(parent.store, child.store, from);
    const sources = anchor ? new Transcripts(parent.store).sourcesFor(anchor) : [];
    const reader = anchor && [...sources].find((source) => source.reader.momentAt(anchor))?.reader;
    const place = reader && { ...anchor, transcript: '' };
    const copy: Checkpoint = {
      type: 'checkpoint',
      id,
      parent: null,
      time,
      ...snapshot,
      trigger,
      major: true,
      description,
      prompt,
      origin: basename(parent.store.project),
      root: from.root ?? parent.store.project,
      anchor: place,
      conversation: place && conversation,
    };
    const entries: Entry[] = [copy];
    if (place)
      entries.push({
        type: 'archive',
        checkpoint: id,
        agent: place.agent,
        session: place.session,
        transcript: '',
        tree: reader.export(child.store),
      });
    return appendEntries(child, entries).then(() => copy);
  });
}

/** Makes a worktree of the checkpoint `chosen`, or without one of the files as they are now. */
export async function addWorktree(
  project: Context,
  name: string,
  path: string,
  chosen: Checkpoint | undefined,
  onProgress?: (progress: Progress) => void,
): Promise<Outcome> {
  const { host, store } = project;
  const from = chosen ?? (await saveCheckpoint(project, { message: `Before making the worktree ${name}` }));
  await makeFolder(project, path, from);
  const child = openAt(host, path);
  await appendEntries(project, [{ type: 'worktree', name, path, from: from.id }]);
  const { id, anchor } = await bringOver(project, child, from);
  const outcome = await execute(child, planOperation(child, { kind: 'fill', target: id, worktree: name }), onProgress);
  const note = readResumeNote(child.store);
  const agent = knownAgents(store).findLast((known) => known.agent === anchor?.agent);
  if (note)
    saveResumeNote(child.store, {
      ...note,
      argv: agent?.argv ?? [],
      hasLostFlags: agent?.hasLostFlags,
      waiting: false,
    });
  return outcome;
}

/** Takes a worktree's present state into this store, so that it can be compared, merged and restored. */
export async function takeIn(project: Context, name: string): Promise<Checkpoint> {
  const { host, store } = project;
  const { path, from } = existingWorktree(store, name);
  const child = openAt(host, path);
  const origin = `ws:${name}`;
  await transact(child, (transaction) => {
    recordChanges(transaction, {});
    settle(child);
  });
  const { head } = child.store.summary();
  const work = head ? onlyTheirs(child.store, undefined, head.id).filter(isLocal) : [];
  const latest = work.at(-1) as Checkpoint;
  return store.withUpkeepLock(async () => {
    const earlier = [...checkpointsNewestFirst(store, true)].find(
      (known) => known.origin === origin && known.root === path && work.some(({ id }) => id === known.id),
    );
    if (earlier?.id === latest.id) return earlier;
    const parent = earlier ?? (from ? checkpointById(store, from) : await forkPoint(project, path, origin));
    const snapshot = copySnapshot(child.store, store, latest, parent);
    const sinceEarlier = work.slice(work.findIndex(({ id }) => id === earlier?.id) + 1);
    const context = askedAndConcluded(child.store, sinceEarlier).join(' ');
    const copy: Checkpoint = {
      type: 'checkpoint',
      id: latest.id,
      parent: parent?.id ?? null,
      time: latest.time,
      ...snapshot,
      trigger: 'import',
      major: true,
      description: `The worktree ${name}`,
      origin,
      git: latest.git,
      root: path,
      context: context || undefined,
    };
    await appendEntries(project, [copy]);
    return copy;
  });
}
