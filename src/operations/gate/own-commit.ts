// What the user has committed themselves is no secret of ours to keep. What an agent has committed does not count until
// it has been pushed, even once the user has committed other work on top of it.

import { listing, rawChanges } from '../../adapters/git/plumbing.ts';
import type { UserGit } from '../../adapters/git/user-git.ts';
import { gitOfProject } from '../../adapters/git/user-git.ts';
import { decodePath } from '../../base/path-bytes.ts';
import { take } from '../../base/sequences.ts';
import { Timeline } from '../../model/timeline.ts';
import type { ObjectId } from '../../store/object-id.ts';
import type { Store } from '../../store/store.ts';
import type { Context } from '../core/context.ts';

const BOUNDARIES_READ = 3;

function newestOwnCommit(store: Store, git: UserGit): string | undefined {
  const moves = [...Timeline.of(store).headMoves()];
  const passed = new Set(moves.filter(({ headMovedBy }) => headMovedBy).map(({ git: head }) => head?.commit));
  const head = git.commitOf('HEAD');
  if (!head || !passed.has(head)) return head;
  for (const { git: then } of Timeline.of(store).newestFirst()) {
    if (!then?.commit || passed.has(then.commit)) continue;
    if (git.commitOf(then.commit)) return then.commit;
    passed.add(then.commit);
  }
  return undefined;
}

/** The ancestors of a commit that no remote has and that a step made, in any of the worktrees. Oldest first. */
function agentsCommitsBelow(store: Store, git: UserGit, commit: string): string[] {
  const moves = store.everyPlace().flatMap((place) => [...Timeline.of(place).headMoves()]);
  const made = new Set(moves.flatMap(({ commits = [] }) => commits.flatMap(({ id, step }) => (step ? id : []))));
  if (made.size === 0) return [];
  const unpushed = git.run(['rev-list', '--topo-order', '--reverse', commit, '--not', '--remotes', '--']);
  return unpushed.split('\n').filter((id) => made.has(id));
}

function blobsAddedBy(git: UserGit, commits: readonly string[]): Set<string | undefined> {
  if (commits.length === 0) return new Set();
  const flags = ['--stdin', '-r', '--root', '--raw', '-z', '--no-renames', '--no-commit-id'];
  const changes = rawChanges(decodePath(git.bytes(['diff-tree', ...flags], { input: `${commits.join('\n')}\n` })));
  return new Set(changes.map(({ after }) => after.split(' ')[1]));
}

/** The newest of a commit's ancestors that a remote has, and the commit that the repository was on when recording began. */
function settledCommits(store: Store, git: UserGit, newest: string): string[] {
  const unpushed = git.run(['rev-list', '--boundary', newest, '--not', '--remotes', '--']).trim();
  const pushed = unpushed === '' ? [newest] : (unpushed.match(/(?<=^-)\w+/gm) ?? []).slice(0, BOUNDARIES_READ);
  const [first] = store
    .everyPlace()
    .flatMap((place) => [...take(Timeline.of(place).oldestFirst(), 1)])
    .sort((a, b) => a.time.localeCompare(b.time));
  const began = first?.git?.commit && git.commitOf(first.git.commit);
  return [...new Set(began ? [...pushed, began] : pushed)];
}

/** A commit, with the ids of those of its files that are the user's own. */
interface OwnFiles {
  readonly commit: string;
  readonly blobs: ReadonlyMap<string, string | undefined>;
}

function ownFilesOf(git: UserGit, commit: string, agents: ReadonlySet<string | undefined>): OwnFiles {
  const files = Array.from(listing(git.bytes(['ls-tree', '-r', '-z', '--full-tree', commit])));
  return { commit, blobs: new Map(files.flatMap(([path, [, , id]]) => (agents.has(id) ? [] : [[path, id] as const]))) };
}

function textsFoundIn(git: UserGit, { commit, blobs }: OwnFiles, texts: readonly string[]): string[] {
  const plain = ['--no-color', '--no-line-number', '--no-column', '--no-recurse-submodules', '--full-name'];
  const call = { input: `${texts.join('\n')}\n`, env: { GIT_NO_LAZY_FETCH: '1' } };
  const { stdout } = git.attempt(['grep', ...plain, '-z', '-o', '-a', '-F', '-f', '-', commit, '--'], call);
  const matches = Array.from(decodePath(stdout).matchAll(/\w+:([^\0]*)\0(.*)\n/g));
  return matches.flatMap(([, path = '', text = '']) => (blobs.has(path) ? text : []));
}

/** Looks each one-line text up once in the files of some commits. */
class CommittedTexts {
  readonly #git: UserGit | null | undefined;
  readonly #commits: () => readonly OwnFiles[];
  readonly #holds = new Map<string, boolean>();

  constructor(git: UserGit | null | undefined, commits: () => readonly OwnFiles[]) {
    this.#git = git;
    this.#commits = commits;
  }

  lacks(texts: readonly string[]): string[] {
    const git = this.#git;
    const unknown = [...new Set(texts)].filter((text) => !this.#holds.has(text));
    if (git && unknown.length > 0) {
      const found = new Set(this.#commits().flatMap((files) => textsFoundIn(git, files, unknown)));
      for (const text of unknown) this.#holds.set(text, found.has(text));
    }
    return texts.filter((text) => !this.#holds.get(text));
  }
}

export class OwnCommit {
  /** The user's newest commit. */
  readonly id: string | undefined;
  /** The agents' unpushed commits that it stands on, oldest first. */
  readonly agentsBelow: readonly string[];
  readonly #git: UserGit | null | undefined;
  readonly #ownTexts: CommittedTexts;
  readonly #settledTexts: CommittedTexts;
  #settled: readonly OwnFiles[] | undefined;
  #files: { readonly commits: readonly OwnFiles[]; readonly blobs: ReadonlySet<string | undefined> } | undefined;

  constructor({ host, store }: Context) {
    const git = gitOfProject(host, store.project);
    this.#git = git;
    this.id = git ? newestOwnCommit(store, git) : undefined;
    this.agentsBelow = git && this.id ? agentsCommitsBelow(store, git, this.id) : [];
    this.#ownTexts = new CommittedTexts(git, () => this.#listed().commits);
    this.#settledTexts = new CommittedTexts(git, () => this.#settledFiles(store));
  }

  holdsBlob(id: ObjectId): boolean {
    return this.#listed().blobs.has(id);
  }

  /** A folder's path ends in `/`. */
  holdsPath(path: string): boolean {
    return this.#listed().commits.some(({ blobs }) =>
      path.endsWith('/') ? [...blobs.keys()].some((own) => own.startsWith(path)) : blobs.has(path),
    );
  }

  /** Those of some one-line texts that none of its files holds. */
  lacks(texts: readonly string[]): string[] {
    return this.#ownTexts.lacks(texts);
  }

  /**
   * Those that no commit holds which was pushed, or is older than the recording. A later one of the user's may be a
   * squash of an agent's work that nobody has read.
   */
  unsettled(texts: readonly string[]): string[] {
    return this.#settledTexts.lacks(texts);
  }

  #settledFiles(store: Store): readonly OwnFiles[] {
    const git = this.#git;
    if (!git || !this.id) return [];
    this.#settled ??= settledCommits(store, git, this.id).map((commit) => ownFilesOf(git, commit, new Set()));
    return this.#settled;
  }

  #listed() {
    if (!this.#files) {
      const commits = this.#git && this.id ? this.#ownFiles(this.#git, this.id) : [];
      this.#files = { commits, blobs: new Set(commits.flatMap(({ blobs }) => [...blobs.values()])) };
    }
    return this.#files;
  }

  /** A file that an agent has changed since still counts as it was before the agents' first commit. */
  #ownFiles(git: UserGit, newest: string): OwnFiles[] {
    const [first] = this.agentsBelow;
    const before = first && git.commitOf(`${first}^`);
    const own = ownFilesOf(git, newest, blobsAddedBy(git, this.agentsBelow));
    return before ? [own, ownFilesOf(git, before, new Set())] : [own];
  }
}
