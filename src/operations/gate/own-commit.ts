// What the user has committed themselves is no secret of ours to keep. A commit that an agent made does not count.

import { listing } from '../../adapters/git/plumbing.ts';
import type { UserGit } from '../../adapters/git/user-git.ts';
import { gitOfProject } from '../../adapters/git/user-git.ts';
import { Timeline } from '../../model/timeline.ts';
import type { ObjectId } from '../../store/object-id.ts';
import type { Store } from '../../store/store.ts';
import type { Context } from '../core/context.ts';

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

export class OwnCommit {
  readonly #source: { readonly git: UserGit; readonly commit: string } | undefined;
  readonly #holds = new Map<string, boolean>();
  #files: { readonly blobs: ReadonlySet<string | undefined>; readonly paths: string[] } | undefined;

  constructor({ host, store }: Context) {
    const git = gitOfProject(host, store.project);
    const commit = git && newestOwnCommit(store, git);
    this.#source = git && commit ? { git, commit } : undefined;
  }

  get id(): string | undefined {
    return this.#source?.commit;
  }

  holdsBlob(id: ObjectId): boolean {
    return this.#listed().blobs.has(id);
  }

  /** A folder's path ends in `/`. */
  holdsPath(path: string): boolean {
    return this.#listed().paths.some((own) => (path.endsWith('/') ? own.startsWith(path) : own === path));
  }

  #listed() {
    if (!this.#files) {
      const { git, commit = '' } = this.#source ?? {};
      const files = listing(git?.bytes(['ls-tree', '-r', '-z', '--full-tree', commit]) ?? Buffer.alloc(0));
      this.#files = { blobs: new Set(Array.from(files.values(), ([, , id]) => id)), paths: [...files.keys()] };
    }
    return this.#files;
  }

  /** Those of some one-line texts that none of its files holds. */
  lacks(texts: readonly string[]): string[] {
    const unknown = [...new Set(texts)].filter((text) => !this.#holds.has(text));
    if (this.#source && unknown.length > 0) {
      const { git, commit } = this.#source;
      const flags = [
        '--no-color',
        '--no-line-number',
        '--no-column',
        '--no-recurse-submodules',
        '-h',
        '-o',
        '-a',
        '-F',
      ];
      const call = { input: `${unknown.join('\n')}\n`, env: { GIT_NO_LAZY_FETCH: '1' } };
      const found = new Set(
        git
          .attempt(['grep', ...flags, '-f', '-', commit, '--'], call)
          .stdout.toString()
          .split('\n'),
      );
      for (const text of unknown) this.#holds.set(text, found.has(text));
    }
    return texts.filter((text) => !this.#holds.get(text));
  }
}
