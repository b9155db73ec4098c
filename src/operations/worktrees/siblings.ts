// Another worktree's files, as a checkpoint from elsewhere that this one can compare, merge, pick or restore.

import { projectHead } from '../../adapters/git/repository.ts';
import { Refusal } from '../../base/errors.ts';
import { shellWord } from '../../base/text.ts';
import { onlyTheirs } from '../../model/ancestry.ts';
import { checkpointDetails } from '../../model/checkpoint-details.ts';
import type { InPlace } from '../../model/references.ts';
import { Timeline } from '../../model/timeline.ts';
import { knownWorktrees } from '../../model/worktrees.ts';
import { isIgnoredChange } from '../../store/changes.ts';
import { isLocal } from '../../store/checkpoint-facts.ts';
import { derivedId } from '../../store/derived-id.ts';
import type { Checkpoint, ForeignCheckpoint } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import { openOrCreateStore, openStore } from '../../store/open-store.ts';
import type { Store } from '../../store/store.ts';
import { settle } from '../capture/checkpoint.ts';
import { type Context, contextAt } from '../core/context.ts';
import { addVirtual } from '../core/virtual-checkpoints.ts';
import { presentFiles } from '../recorder/present-files.ts';
import { askedAndConcluded } from '../rewind/digest.ts';
import { forkPoint } from './fork-point.ts';
import { existingWorktree, nameOfWorktree } from './known-worktrees.ts';

/** What a reference is wanted for: the files at it, what it changed itself, or all that has led to it. */
export type Use = 'state' | 'work' | 'merge';

export const openBeside = (project: Context, path: string): Context =>
  contextAt(project, openStore(project.host, path, true) ?? openOrCreateStore(project.host, path, project.store));

/** Private files and git's state stay with the folder that they belong to. */
export function seenFrom(there: Store, checkpoint: Checkpoint, origin: string): ForeignCheckpoint {
  const { id, time, description, git } = checkpoint;
  const root = (isLocal(checkpoint) ? undefined : checkpoint.root) ?? there.project;
  const snapshot = there.snapshots.withoutLocalParts(checkpoint);
  return {
    type: 'checkpoint',
    id,
    parent: null,
    time,
    ...snapshot,
    trigger: 'import',
    major: true,
    description,
    origin,
    root,
    git,
  };
}

/** A worktree may have a store of its own, until a migration has joined the two. */
function checkShared(store: Store, there: Store): void {
  if (there.folder === store.folder) return;
  const hint = `\`rewind-tui projects forget ${shellWord(there.project)}\` deletes that store, and it is then recorded in this one.`;
  throw new Refusal('unsupported', `${there.project} is recorded in another store.`, hint);
}

/** Links a state of a worktree to the last that this place has had of it, and says what was done there since. */
function withHistory(
  project: Context,
  there: Store,
  seen: ForeignCheckpoint,
  after: CheckpointId | undefined,
): ForeignCheckpoint {
  const { store } = project;
  const work = after ? onlyTheirs(there, undefined, after).filter(isLocal) : [];
  const positionOf = (known: ForeignCheckpoint) => work.findIndex(({ id }) => id === (known.after ?? known.id));
  const isEarlier = (known: Checkpoint): known is ForeignCheckpoint =>
    !isLocal(known) && known.origin === seen.origin && known.root === seen.root && (!after || positionOf(known) !== -1);
  const earlier = [...Timeline.of(store).withForeign()].find(isEarlier);
  const from = knownWorktrees(store).find(({ path }) => path === there.project)?.from;
  const parent = earlier ?? (from ? Timeline.of(store).find(from) : forkPoint(project, seen));
  const context = askedAndConcluded(there, work.slice(earlier ? positionOf(earlier) + 1 : 0)).join(' ');
  return { ...seen, parent: parent?.id ?? null, after, context: context || undefined };
}

/** For the reference `ws:NAME`: the worktree's files as they are now. */
export async function presentOfWorktree(project: Context, name: string, use: Use): Promise<Checkpoint> {
  const { host, store } = project;
  const child = openBeside(project, existingWorktree(store, name).path);
  checkShared(store, child.store);
  const { snapshot } = presentFiles(child, 'operation');
  await child.store.withLock(() => settle(child));
  const { head } = child.store.summary();
  const origin = `ws:${name}`;
  const files = store.snapshots.withoutLocalParts(snapshot);
  const seen: ForeignCheckpoint = {
    type: 'checkpoint',
    id: derivedId(
      head ? Date.parse(head.time) : 0,
      `${origin} ${use === 'state'} ${head?.id} ${files.tree} ${files.extra}`,
    ),
    parent: null,
    time: new Date(host.now()).toISOString(),
    ...files,
    trigger: 'import',
    major: true,
    description: `The worktree ${name}`,
    origin,
    root: child.store.project,
    git: projectHead(host, child.store.project),
  };
  return addVirtual(store, use === 'state' ? seen : withHistory(project, child.store, seen, head?.id));
}

/** It is the change from a parent that has the files just before that turn or step. */
function asWork(store: Store, { store: there, checkpoint }: InPlace, origin: string): ForeignCheckpoint {
  const { subject, changes, between: [start, end] = [checkpoint, checkpoint] } = checkpointDetails(there, checkpoint);
  const idFor = (side: string) => derivedId(Date.parse(subject.time), `${side} ${subject.id} ${end.id}`);
  const before = addVirtual(store, { ...seenFrom(there, start, origin), id: idFor('before'), major: false });
  const inTree = changes.filter((change) => !isIgnoredChange(change));
  const tree = store.trees.patch(start.tree, new Map(inTree.map(({ path, after }) => [path, after])));
  const after = seenFrom(there, { ...end, extra: start.extra }, origin);
  return { ...after, id: idFor('after'), parent: before.id, tree, description: subject.description };
}

export function checkpointOfSibling(project: Context, found: InPlace, use: Use): Checkpoint {
  const { store } = project;
  const origin = `ws:${nameOfWorktree(store, found.store.project)}`;
  if (use === 'work') return addVirtual(store, asWork(store, found, origin));
  const seen = seenFrom(found.store, found.checkpoint, origin);
  return addVirtual(store, use === 'merge' ? withHistory(project, found.store, seen, seen.id) : seen);
}
