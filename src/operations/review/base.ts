// What a review compares the files with: the last commit, or where there is none the last finished review.

import { projectHead } from '../../adapters/git/repository.ts';
import { UserRepository, withScratch } from '../../adapters/git/user-repository.ts';
import { decodePath } from '../../base/path-bytes.ts';
import { isSelected } from '../../base/project-paths.ts';
import { take } from '../../base/sequences.ts';
import { Timeline } from '../../model/timeline.ts';
import { changesBetween } from '../../store/changes.ts';
import { isLocal } from '../../store/checkpoint-facts.ts';
import type { ReviewState } from '../../store/review-state.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { gitMode, type Item } from '../../store/trees.ts';
import type { Context } from '../core/context.ts';
import { Checkouts } from '../publish/checkouts.ts';

export type Since = { readonly kind: 'commit'; readonly commit: string } | { readonly kind: 'review' | 'start' };

export interface Base {
  readonly since: Since;
  readonly commit?: string;
  readonly snapshot: Snapshot;
  /** The files in which the commit differs from the snapshot. A string is the reason why that file cannot be read. */
  readonly committed: ReadonlyMap<string, Item | string | null>;
  readonly staged: ReadonlySet<string>;
}

const FURTHEST_BACK = 5000;

type Uncommitted = Pick<Base, 'committed' | 'staged'>;

/** The oldest checkpoint since HEAD came to its present commit. */
function firstOnCommit(store: Store, commit: string): Snapshot | undefined {
  let first: Snapshot | undefined;
  for (const checkpoint of take(Timeline.of(store).newestFirst(), FURTHEST_BACK)) {
    if (checkpoint.git?.commit !== commit) break;
    first = checkpoint;
  }
  return first;
}

/** Only git knows which files it takes to be changed, with its line endings, filters and sparse checkouts. */
async function askGit(project: Context, commit: string, now: Snapshot): Promise<Uncommitted> {
  const { host, store } = project;
  const repository = new UserRepository(host, store.project);
  const flags = ['--porcelain', '-z', '--untracked-files=all', '--no-renames', '--ignore-submodules=none'];
  const records = decodePath(repository.git.bytes(['status', ...flags]))
    .split('\0')
    .filter(Boolean);
  const pathOf = (record: string) => record.slice(3).replace(/\/$/, '');
  const paths = new Set(records.map(pathOf));
  const staged = new Set(records.filter((record) => /^[^ ?]/.test(record)).map(pathOf));
  if (paths.size === 0) return { committed: new Map(), staged };
  const found = await withScratch(store, (scratch) =>
    new Checkouts(project, repository, scratch).filesOf(commit, (path) => paths.has(path)),
  );
  const committed = new Map([...paths].map((path) => [path, found.get(path) ?? null]));

  // Git names a submodule or a nested repository only as a whole, so its files are compared with our own record.
  const nested = [...paths].filter((path) => store.snapshots.view(now).folder(path) !== null);
  const first = nested.length > 0 ? firstOnCommit(store, commit) : undefined;
  for (const { path, before } of first ? changesBetween(store, first, now) : [])
    if (isSelected(path, nested) && !committed.has(path)) committed.set(path, before);
  return { committed, staged };
}

function firstSnapshot(store: Store): Snapshot | undefined {
  for (const entry of Timeline.of(store).oldestFirst()) if (isLocal(entry)) return entry;
  return undefined;
}

/** `now` must be from just before. `known` is an earlier answer, which spares asking git while HEAD has not moved. */
export async function baseOf(project: Context, state: ReviewState, now: Snapshot, known?: Base): Promise<Base> {
  const { host, store } = project;
  const reviewed = Timeline.of(store).find(state.reviewed);
  const commit = projectHead(host, store.project)?.commit;
  if (!commit) {
    const snapshot = reviewed ?? firstSnapshot(store) ?? now;
    return { since: { kind: reviewed ? 'review' : 'start' }, snapshot, committed: new Map(), staged: new Set() };
  }
  const since: Since = reviewed?.git?.commit === commit ? { kind: 'review' } : { kind: 'commit', commit };
  if (known?.commit === commit) return { ...known, since };
  return { since, commit, snapshot: now, ...(await askGit(project, commit, now)) };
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

/** The files that git takes to be changed, and that no checkpoint holds. */
export function uncapturedIn(store: Store, { committed }: Base, now: Snapshot): string[] {
  const skipped = store.snapshots.view(now).skipped();
  return skipped.map(({ path }) => path).filter((path) => committed.has(path));
}
