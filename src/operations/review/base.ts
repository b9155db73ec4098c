// What a review compares the files with: the last commit, or where there is none the last finished review. The files
// that have been kept since lie over that.

import { projectHead } from '../../adapters/git/repository.ts';
import { UserRepository, withScratch } from '../../adapters/git/user-repository.ts';
import { decodePath } from '../../base/path-bytes.ts';
import { comparePaths } from '../../base/project-paths.ts';
import { checkpointById } from '../../model/checkpoints.ts';
import { type Change, differences, isIgnoredChange } from '../../store/changes.ts';
import { isLocal } from '../../store/entries.ts';
import { type KeptFile, type ReviewState, storeKeptCopy } from '../../store/review-state.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { gitMode, type Item, sameItem } from '../../store/trees.ts';
import type { Context } from '../context.ts';
import { Checkouts } from '../publish/checkouts.ts';

export type Since = { readonly kind: 'commit'; readonly commit: string } | { readonly kind: 'review' | 'start' };

export interface Base {
  readonly since: Since;
  readonly commit?: string;
  readonly snapshot: Snapshot;
  /** Where the commit differs from the snapshot. A text says why its file cannot be read. */
  readonly committed: ReadonlyMap<string, Item | string | null>;
}

/** Only git knows which files it takes to be changed, with its line endings, filters and sparse checkouts. */
async function uncommittedFiles(project: Context, commit: string): Promise<Base['committed']> {
  const repository = new UserRepository(project.host, project.store.project);
  const flags = ['--porcelain', '-z', '--untracked-files=all', '--no-renames', '--ignore-submodules=all'];
  const records = decodePath(repository.git.bytes(['status', ...flags])).split('\0');
  const paths = new Set(records.map((record) => record.slice(3)).filter((path) => path !== '' && !path.endsWith('/')));
  if (paths.size === 0) return new Map();
  const found = await withScratch(project.store, (scratch) =>
    new Checkouts(project, repository, scratch).filesOf(commit, (path) => paths.has(path)),
  );
  return new Map([...paths].map((path) => [path, found.get(path) ?? null]));
}

function firstSnapshot(store: Store): Snapshot | undefined {
  for (const { entry } of store.journal.oldestFirst(0)) if (isLocal(entry)) return entry;
  return undefined;
}

/** `now` must be from just before. `known` is an earlier answer, which spares asking git while HEAD has not moved. */
export async function baseOf(project: Context, state: ReviewState, now: Snapshot, known?: Base): Promise<Base> {
  const { host, store } = project;
  const reviewed = checkpointById(store, state.reviewed);
  const commit = projectHead(host, store.project)?.commit;
  if (!commit) {
    const snapshot = reviewed ?? firstSnapshot(store) ?? now;
    return { since: { kind: reviewed ? 'review' : 'start' }, snapshot, committed: new Map() };
  }
  const since: Since = reviewed?.git?.commit === commit ? { kind: 'review' } : { kind: 'commit', commit };
  if (known?.commit === commit) return { ...known, since };
  return { since, commit, snapshot: now, committed: await uncommittedFiles(project, commit) };
}

/** Undefined when it is not known. */
export function fileInBase(store: Store, { snapshot, committed }: Base, path: string): Item | null | undefined {
  const view = store.snapshots.view(snapshot);
  const [inCommit, item] = [committed.get(path), view.file(path)];
  if (inCommit === undefined) return item ?? (view.whyAbsent(path) ? undefined : null);
  if (typeof inCommit === 'string') return undefined;
  // Git keeps no permission but whether a file is executable.
  return inCommit && item && gitMode(item.mode) === inCommit.mode ? { ...inCommit, mode: item.mode } : inCommit;
}

/** Those whose file no commit has changed since. */
export function stillKept(store: Store, base: Base, kept: readonly KeptFile[]): KeptFile[] {
  return kept.filter(({ path, over }) => (fileInBase(store, base, path)?.id ?? null) === over);
}

/** Ignored files are no part of a review, as they are none of a commit. */
export function unreviewedChanges(store: Store, base: Base, state: ReviewState, now: Snapshot): Change[] {
  const view = store.snapshots.view(now);
  const kept = new Map(stillKept(store, base, state.kept).map(({ path, item }) => [path, item]));
  const differing = differences(store, store.snapshots.view(base.snapshot), view).files.map(({ path }) => path);
  const paths = [...new Set([...differing, ...base.committed.keys(), ...kept.keys()])].sort(comparePaths);
  return paths.flatMap((path) => {
    const [keptItem, after] = [kept.get(path), view.file(path)];
    if (keptItem !== undefined && sameItem(keptItem, after)) return [];
    const isKept = keptItem === null || (keptItem !== undefined && storeKeptCopy(store, keptItem));
    const before = isKept ? keptItem : fileInBase(store, base, path);
    if (before === undefined || sameItem(before, after) || (!after && view.whyAbsent(path))) return [];
    const change = { path, before, after };
    return isIgnoredChange(change) ? [] : [change];
  });
}
