// The state of the user's repository, as a snapshot records it: names and ids, and no commit or file of theirs.
//
// It is a tree in the snapshot's `extra`, with one JSON file for each part, so that a commit does not store thousands of
// tags again. The empty tree says that there was no repository.

import * as z from 'zod/mini';
import { parseChecked, TEXT } from '../base/saved-state.ts';
import { EMPTY_TREE, type ObjectId } from './object-id.ts';
import { DamagedObject } from './objects.ts';
import type { ObjectStore } from './store.ts';
import { type Item, PLAIN } from './trees.ts';

const pairs = <Value extends z.ZodMiniType>(value: Value) => z.readonly(z.array(z.readonly(z.tuple([TEXT, value]))));
const id = () => TEXT.check(z.regex(/^[0-9a-f]{40,64}$/));

const PARTS = {
  refs: () =>
    z.object({
      /** A branch's full name, or the commit of a detached HEAD. */
      head: TEXT.check(z.regex(/^(refs\/heads\/\S+|[0-9a-f]{40,64})$/)),
      branches: pairs(id()),
      /** Oldest first. */
      stashes: z.array(z.object({ id: id(), time: TEXT, message: TEXT })),
    }),
  tags: () => pairs(id()),
  /** The remote-tracking refs. One that is symbolic has the name of its target. */
  tracking: () => pairs(TEXT),
  /** Only settings that cannot name a program, so that putting them back can never make git run one. */
  settings: () => z.object({ config: pairs(TEXT), excludes: TEXT, isLinked: z.boolean() }),
  /** How the index differs from HEAD: each path with its mode and id, which are zeros for a deletion. */
  staged: () => pairs(TEXT.check(z.regex(/^\d{6} [0-9a-f]{40,64}$/))),
};

/** These have a file only when there is something to say. */
const RARE_PARTS = {
  /** A merge in progress: what is being merged, and each stage of each path in conflict as mode, id and number. */
  merge: () =>
    z.object({
      heads: z.array(id()),
      message: TEXT,
      unmerged: pairs(TEXT.check(z.regex(/^\d{6} [0-9a-f]{40,64} [123]$/))),
    }),
  /** Any other operation in progress, such as `rebase`. */
  operation: () => TEXT,
  /** The files and folders that a sparse checkout leaves out. */
  sparse: () => z.array(TEXT),
  /** When the stash was last touched, where worktrees share it. One that came and went leaves no other trace. */
  stashTouched: () => z.number(),
};

type ValuesOf<Parts extends Record<string, () => z.ZodMiniType>> = {
  readonly [Part in keyof Parts]: z.infer<ReturnType<Parts[Part]>>;
};

export type GitState = ValuesOf<typeof PARTS> & Partial<ValuesOf<typeof RARE_PARTS>>;
export type Stash = GitState['refs']['stashes'][number];

export const NO_REPOSITORY = EMPTY_TREE;

/** The parts that are not given stay as they are in `earlier`. One that is given as undefined goes. */
export function writeGitState({ objects, trees }: ObjectStore, parts: Partial<GitState>, earlier?: ObjectId): ObjectId {
  const items = new Map<string, Item>(trees.read(earlier ?? null));
  for (const [part, value] of Object.entries(parts)) {
    if (value === undefined) items.delete(`${part}.json`);
    else items.set(`${part}.json`, { mode: PLAIN, id: objects.write('blob', Buffer.from(JSON.stringify(value))) });
  }
  return trees.write(items);
}

function readPart<Value>(
  { objects, trees }: ObjectStore,
  tree: ObjectId,
  part: keyof GitState,
  schema: () => z.ZodMiniType<Value>,
): Value | undefined {
  const item = trees.read(tree).get(`${part}.json`);
  const value = item && parseChecked(objects.read(item.id), schema());
  if (value === null) throw new DamagedObject(item?.id ?? tree);
  return value;
}

export const readSparse = (store: ObjectStore, tree: ObjectId): readonly string[] | undefined =>
  readPart(store, tree, 'sparse', RARE_PARTS.sparse);

/** Null when there was no repository. */
export function readGitState(store: ObjectStore, tree: ObjectId): GitState | null {
  if (tree === NO_REPOSITORY) return null;
  const read = <Value>(part: keyof GitState, schema: () => z.ZodMiniType<Value>): Value => {
    const value = readPart(store, tree, part, schema);
    if (!value) throw new DamagedObject(tree);
    return value;
  };
  return {
    refs: read('refs', PARTS.refs),
    tags: read('tags', PARTS.tags),
    tracking: read('tracking', PARTS.tracking),
    settings: read('settings', PARTS.settings),
    staged: read('staged', PARTS.staged),
    merge: readPart(store, tree, 'merge', RARE_PARTS.merge),
    operation: readPart(store, tree, 'operation', RARE_PARTS.operation),
    sparse: readPart(store, tree, 'sparse', RARE_PARTS.sparse),
  };
}

export const isGitId = (text: string): boolean => /^[0-9a-f]{40,64}$/.test(text) && /[^0]/.test(text);

export function headCommit({ refs }: GitState): string | undefined {
  return isGitId(refs.head) ? refs.head : refs.branches.find(([name]) => name === refs.head)?.[1];
}

/** The blobs that are staged. A submodule's entry names a commit of another repository. */
export function stagedBlobs(staged: GitState['staged']): string[] {
  return staged.flatMap(([, entry]) => (/^(160000|000000)/.test(entry) ? [] : entry.slice(7)));
}

/** Every object that the state names, but for those of the remotes. */
export function ownTips({ refs, tags, staged, merge }: GitState): string[] {
  const named = [...[...refs.branches, ...tags].map(([, tip]) => tip), ...(merge?.heads ?? [])];
  return [...new Set([refs.head, ...named, ...refs.stashes.map((stash) => stash.id), ...stagedBlobs(staged)])].filter(
    isGitId,
  );
}

export const remoteTips = ({ tracking }: GitState): string[] =>
  [...new Set(tracking.map(([, tip]) => tip))].filter(isGitId);

export const remotesOf = ({ settings }: GitState): string[] => [
  ...new Set(settings.config.flatMap(([key]) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? [])),
];

export const hasStash = (list: readonly Stash[], { id }: Stash): boolean => list.some((stash) => stash.id === id);
