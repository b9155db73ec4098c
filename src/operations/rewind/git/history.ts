// Who has changed each part of the repository since a checkpoint.
//
// A state is read as a table of values by name, so that a branch, a stash and the index are all compared alike:
//
//   HEAD                  refs/heads/main
//   refs/heads/main       5d1c…
//   stash 9f2e…           On main: half done
//   index                 [["a.txt","100644 77ab…"]]

import { Timeline } from '../../../model/timeline.ts';
import { intentOf, localOf } from '../../../store/checkpoint-facts.ts';
import type { Checkpoint, GitChange, Intent } from '../../../store/entries.ts';
import { type GitState, readGitState, remotesOf } from '../../../store/git-state.ts';
import type { ObjectId } from '../../../store/object-id.ts';
import { DamagedObject } from '../../../store/objects.ts';
import type { Store } from '../../../store/store.ts';
import { gitChangeSinceHead } from '../../capture/git-changes.ts';
import type { Present } from '../present.ts';

export const HEAD = 'HEAD';
export const INDEX = 'index';
export const STASH = 'stash ';
/**
 * The prefix under which the removal of a remote is attributed. Remotes are not in the table of values, because a plan
 * only ever adds them.
 */
export const REMOTE = 'remote ';

export type Values = ReadonlyMap<string, string>;

export function valuesOf(state: GitState | null): Values {
  if (!state) return new Map();
  const { refs, tags, staged } = state;
  const stashes = refs.stashes.map(({ id, message }) => [STASH + id, message] as const);
  return new Map([[HEAD, refs.head], ...refs.branches, ...tags, ...stashes, [INDEX, JSON.stringify(staged)]]);
}

export const differingNames = (a: Values, b: Values): string[] =>
  [...new Set([...a.keys(), ...b.keys()])].filter((name) => a.get(name) !== b.get(name));

/** Null when it may have been anyone. */
export type GitAuthor = GitChange | 'operation' | null;

export interface GitHistory {
  readonly authors: ReadonlyMap<string, readonly GitAuthor[]>;
  /** The last state before the repository was deleted, if it was. What the deletion removed is attributed to nobody. */
  readonly beforeDeletion: GitState | undefined;
}

interface GitPoint {
  readonly gitChangedBy?: GitChange;
  readonly begins?: Intent;
  readonly tree: ObjectId | undefined;
}

function gitPointOf(store: Store, checkpoint: Checkpoint): GitPoint {
  const gitChangedBy = localOf(checkpoint)?.gitChangedBy;
  const begins = intentOf(checkpoint);
  try {
    return { tree: store.snapshots.view(checkpoint).git, gitChangedBy, begins };
  } catch (error) {
    if (error instanceof DamagedObject) return { tree: undefined };
    throw error;
  }
}

export function gitHistorySince(store: Store, target: Checkpoint, { snapshot, claims }: Present): GitHistory {
  const now = { tree: store.snapshots.view(snapshot).git, gitChangedBy: gitChangeSinceHead(store, snapshot, claims) };
  const later = Timeline.of(store).since(target.id).reverse();
  const moments: GitPoint[] = [...later.map((checkpoint) => gitPointOf(store, checkpoint)), now];
  const authors = new Map<string, GitAuthor[]>();
  let beforeDeletion: GitState | undefined;
  let previous = gitPointOf(store, target);
  let state = previous.tree ? readGitState(store, previous.tree) : null;
  for (const moment of moments) {
    if (!moment.tree) continue;
    if (moment.tree !== previous.tree) {
      const next = readGitState(store, moment.tree);
      const step = moment.gitChangedBy?.from === previous.tree ? moment.gitChangedBy : undefined;
      const author = previous.begins?.git ? 'operation' : (step ?? null);
      // A repository fresh from `git init` has a HEAD and an index, but those are not attributed to anyone.
      const isBlank = !state && next?.refs.branches.length === 0;
      if (!next) beforeDeletion = state ?? beforeDeletion;
      else if (!isBlank) {
        const removed = state ? remotesOf(state).filter((name) => !remotesOf(next).includes(name)) : [];
        for (const name of [
          ...differingNames(valuesOf(state), valuesOf(next)),
          ...removed.map((remote) => REMOTE + remote),
        ])
          authors.set(name, [...(authors.get(name) ?? []), author]);
      }
      state = next;
    }
    previous = moment;
  }
  return { authors, beforeDeletion };
}
