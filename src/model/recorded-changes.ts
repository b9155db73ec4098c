// Every recorded change to a file, in all of a repository's worktrees. This is where the lines that git brings come from.

import type { Host } from '../base/host.ts';
import { type GitState, hasStash, readGitState } from '../store/git-state.ts';
import type { ObjectId } from '../store/object-id.ts';
import { DamagedObject } from '../store/objects.ts';
import type { Snapshot } from '../store/snapshot.ts';
import type { Store } from '../store/store.ts';
import { filesAtPath } from '../store/store-git.ts';
import type { InJournal } from './file-changes.ts';
import { PathListings } from './path-listings.ts';

export interface RecordedChange {
  readonly store: Store;
  readonly at: InJournal;
  /** Undefined if the file was deleted, or is not in the tree. */
  readonly content: ObjectId | undefined;
}

/** A checkpoint that does not list all the files that it changed. */
interface LargeChange {
  readonly at: InJournal & { readonly place: string };
  readonly treeBefore: ObjectId;
}

/** Git was used between two snapshots, so what differs may have come out of it, by a switch, a stash or a merge. */
export function wasGitUsed(store: Store, from: Snapshot, to: Snapshot): boolean {
  try {
    return from.extra !== to.extra && store.snapshots.view(from).git !== store.snapshots.view(to).git;
  } catch (error) {
    if (error instanceof DamagedObject) return false;
    throw error;
  }
}

export function gitStateOf(store: Store, snapshot: Snapshot): GitState | null {
  const { git } = store.snapshots.view(snapshot);
  return git ? readGitState(store, git) : null;
}

/** A stash was made between two snapshots. */
export function wasStashed(store: Store, from: Snapshot, to: Snapshot): boolean {
  if (!wasGitUsed(store, from, to)) return false;
  const [before = [], after = []] = [from, to].map((snapshot) => gitStateOf(store, snapshot)?.refs.stashes);
  return after.some((stash) => !hasStash(before, stash));
}

/** A rebase or the like that was in progress has been finished or aborted between two snapshots. */
export function wasOperationEnded(store: Store, from: Snapshot, to: Snapshot): boolean {
  return wasGitUsed(store, from, to) && !!gitStateOf(store, from)?.operation && !gitStateOf(store, to)?.operation;
}

/** The same, and no branch has moved. */
export function wasOperationAborted(store: Store, from: Snapshot, to: Snapshot): boolean {
  if (!wasOperationEnded(store, from, to)) return false;
  const [before, after] = [from, to].map((snapshot) => String(gitStateOf(store, snapshot)?.refs.branches));
  return before === after;
}

export class RecordedChanges {
  readonly #host: Host;
  readonly #store: Store;
  readonly #byPath = new Map<string, RecordedChange[]>();
  readonly #listings = new PathListings((text) => this.#store.journal.mentioningInAll(text));
  #large: readonly LargeChange[] | undefined;
  #places: ReadonlyMap<string, Store> | undefined;

  constructor(host: Host, store: Store) {
    this.#host = host;
    this.#store = store;
  }

  /** Those before a position in the journal, newest first. */
  before(path: string, offset: number): RecordedChange[] {
    const all = this.#byPath.get(path) ?? this.#read(path);
    this.#byPath.set(path, all);
    return all.filter(({ at }) => at.start < offset);
  }

  #storeOf(place: string): Store | undefined {
    this.#places ??= new Map(this.#store.everyPlace().map((store) => [store.place.id, store]));
    return this.#places.get(place);
  }

  #readLargeChanges(): LargeChange[] {
    return [...this.#store.journal.mentioningInAll('isAbridged')].flatMap((at) => {
      const parent = at.entry.parent && this.#storeOf(at.place)?.journal.find(at.entry.parent, at.start);
      return parent ? { at, treeBefore: parent.entry.tree } : [];
    });
  }

  #read(path: string): RecordedChange[] {
    const listed = this.#listings.of(path);
    this.#large ??= this.#readLargeChanges();
    const large = this.#large.filter(({ at }) => !listed.some(({ start }) => start === at.start));
    const trees = [
      ...listed.map(({ entry }) => entry.tree),
      ...large.flatMap(({ at, treeBefore }) => [at.entry.tree, treeBefore]),
    ];
    if (trees.length === 0) return [];
    const contents = filesAtPath(this.#host, this.#store, trees, path);
    const unlisted = large.filter(({ at, treeBefore }) => contents.get(at.entry.tree) !== contents.get(treeBefore));
    return [...listed, ...unlisted.map(({ at }) => at)]
      .sort((a, b) => b.start - a.start)
      .flatMap((at) => {
        const store = this.#storeOf(at.place);
        return store ? { store, at, content: contents.get(at.entry.tree) } : [];
      });
  }
}
