// What a review compares the files with. By default that is the last commit, without what agents have committed since the
// last finished review, or where there is no commit that review.

import { rawChanges } from '../../adapters/git/plumbing.ts';
import { projectHead } from '../../adapters/git/repository.ts';
import { UserRepository, withScratch } from '../../adapters/git/user-repository.ts';
import { Refusal } from '../../base/errors.ts';
import { decodePath } from '../../base/path-bytes.ts';
import { isSelected } from '../../base/project-paths.ts';
import { shorten } from '../../base/text.ts';
import { locateReference } from '../../model/references.ts';
import { Timeline } from '../../model/timeline.ts';
import { changesBetween } from '../../store/changes.ts';
import { isLocal } from '../../store/checkpoint-facts.ts';
import { type CheckpointId, shortId } from '../../store/ids.ts';
import type { ReviewState } from '../../store/review-state.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { gitMode, type Item } from '../../store/trees.ts';
import type { Context } from '../core/context.ts';
import { Checkouts, firstOnCommit } from '../publish/checkouts.ts';
import { unreviewedCommits } from './agents-commits.ts';

export type Since =
  | { readonly kind: 'commit'; readonly commit: string }
  | { readonly kind: 'chosen'; readonly name: string }
  | { readonly kind: 'review' | 'start' };

export interface Base {
  readonly since: Since;
  readonly commit?: string;
  readonly reviewed?: CheckpointId;
  readonly snapshot: Snapshot;
  /** The files in which the commit differs from the snapshot. A string is the reason why that file cannot be read. */
  readonly committed: ReadonlyMap<string, Item | string | null>;
  readonly staged: ReadonlySet<string>;
}

type Uncommitted = Pick<Base, 'committed' | 'staged'>;

/** `earlier` has the entries of the files that are compared with some other commit than this one. */
async function askGit(
  project: Context,
  commit: string,
  now: Snapshot,
  earlier: ReadonlyMap<string, string>,
): Promise<Uncommitted> {
  const { host, store } = project;
  const repository = new UserRepository(host, store.project);
  const status = repository.status();
  const paths = new Set([...status.map(({ path }) => path), ...earlier.keys()]);
  const staged = new Set(status.filter(({ isStaged }) => isStaged).map(({ path }) => path));
  if (paths.size === 0) return { committed: new Map(), staged };
  const found = await withScratch(store, (scratch) =>
    new Checkouts(project, repository, scratch).filesOf(commit, (path) => paths.has(path), earlier),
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
  if (known?.commit === commit && known.reviewed === reviewed?.id) return known;
  const { git } = new UserRepository(host, store.project);
  const agents = unreviewedCommits(store, git, commit, reviewed?.git?.commit ?? undefined);
  const first = agents.before.size > 0 ? agents.since : commit;
  let since: Since = first === undefined ? { kind: 'start' } : { kind: 'commit', commit: first };
  if (first !== undefined && first === reviewed?.git?.commit) since = { kind: 'review' };
  return {
    since,
    commit,
    reviewed: reviewed?.id,
    snapshot: now,
    ...(await askGit(project, commit, now, agents.before)),
  };
}

/** For a revision of git's, it is where HEAD parted from that. Otherwise the name must be a checkpoint's. */
export async function chosenBase(project: Context, name: string, now: Snapshot): Promise<Base> {
  const { host, store } = project;
  const revision = name.replace(/^git:/, '');
  const since: Since = { kind: 'chosen', name: revision };
  const commit = projectHead(host, store.project)?.commit;
  const git = commit ? new UserRepository(host, store.project).git : undefined;
  const named = git?.commitOf(revision);
  if (!git || !commit || !named) {
    if (name !== revision) throw new Refusal('not-found', `Your repository has no commit "${shorten(revision, 80)}".`);
    const { checkpoint } = locateReference(store, name, host.now());
    const label = name === checkpoint.id ? shortId(checkpoint.id) : name;
    return { since: { ...since, name: label }, snapshot: checkpoint, committed: new Map(), staged: new Set() };
  }
  const fork = git.ask('merge-base', named, commit);
  if (!fork) throw new Refusal('unsupported', `${revision} has no commit in common with HEAD.`);
  const changes = rawChanges(decodePath(git.bytes(['diff-tree', '-r', '--raw', '-z', '--no-renames', fork, commit])));
  const earlier = new Map(changes.map(({ path, before }) => [path, before]));
  return { since, commit, snapshot: now, ...(await askGit(project, commit, now, earlier)) };
}

/** The branch that the remote calls its default, or else `main` or `master`. */
export function defaultBranch({ host, store }: Context): string | undefined {
  if (!projectHead(host, store.project)?.commit) return undefined;
  const { git } = new UserRepository(host, store.project);
  const remote = git.ask('symbolic-ref', '--quiet', '--short', 'refs/remotes/origin/HEAD');
  const names = [...(remote ? [remote.replace(/^origin\//, ''), remote] : []), 'main', 'master'];
  return names.find((name) => git.commitOf(name));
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
