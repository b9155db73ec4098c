// The only code that changes the refs, index and settings of the user's repository for `--git`. It runs none of their hooks.

import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { readIfFile, replaceFile } from '../../base/files.ts';
import { type Repository, readText } from '../../base/git-folders.ts';
import type { Environment, Host } from '../../base/host.ts';
import { encodePath } from '../../base/path-bytes.ts';
import { isWithin } from '../../base/project-paths.ts';
import { type GitState, isGitId, type Stash } from '../../store/git-state.ts';
import { pathIn, statPath } from '../workspace/read-file.ts';
import { configFlags } from './plumbing.ts';
import { indexAgainst } from './read-state.ts';
import { projectHead } from './repository.ts';
import { UserGit } from './user-git.ts';

const SETTINGS = configFlags(['core.hooksPath=/dev/null', 'core.fsmonitor=false']);

export interface RefUpdate {
  readonly name: string;
  readonly from: string | null;
  readonly to: string | null;
  /** Move the ref without checking that it is still at `from`. */
  readonly isUnchecked?: boolean;
}

/** Each method returns git's words if it fails, and otherwise null. */
export class RepositoryWriter {
  readonly #host: Host;
  readonly #workTree: string;
  readonly #git: UserGit;
  readonly #reason: string;

  /** `reason` goes into the reflog. */
  constructor(host: Host, workTree: string, reason: string) {
    this.#host = host;
    this.#workTree = workTree;
    this.#git = new UserGit(host, workTree, { GIT_DIR: join(workTree, '.git'), GIT_WORK_TREE: workTree });
    this.#reason = reason;
  }

  /** Runs `git init`, which keeps whatever is left of a `.git`. It uses no template, since that could bring hooks. */
  create(objectFormat: string): string | null {
    const args = ['init', '--quiet', '--template=', `--object-format=${objectFormat}`];
    const { ok, stderr } = new UserGit(this.#host, this.#workTree).attempt(args);
    return ok ? null : stderr;
  }

  /** Puts back `info/exclude`, but only if the repository has no rules of its own there, as after `git init`. */
  restoreExcludes({ commonFolder }: Repository, excludes: string): void {
    const file = join(commonFolder, 'info/exclude');
    const hasRules = (text: string) => /^[^#\s]/m.test(text);
    if (!hasRules(excludes) || hasRules(readText(file) ?? '')) return;
    fs.mkdirSync(dirname(file), { recursive: true });
    replaceFile(file, excludes, { mode: 0o644 });
  }

  /** A setting that the repository has already stays as it is. The rest arrive in one write, so a crash leaves no half remote. */
  addSettings({ commonFolder }: Repository, settings: GitState['settings']['config']): string | null {
    const listed = this.#git.attempt(['config', '--local', '--list', '--name-only', '-z']).stdout.toString();
    const present = new Set(listed.split('\0'));
    const missing = settings.filter(([key]) => !present.has(key));
    if (missing.length === 0) return null;
    const draft = join(commonFolder, 'rewind-tui-settings');
    fs.writeFileSync(draft, '\n', { mode: 0o600 });
    const failure = missing
      .map(([key, value]) => this.#run(['config', '--file', draft, '--add', '--', key, value]))
      .find(Boolean);
    if (!failure) fs.appendFileSync(join(commonFolder, 'config'), fs.readFileSync(draft));
    fs.rmSync(draft);
    return failure ?? null;
  }

  /** Each ref moves only if it is still where the plan saw it. Returns the failures by name. */
  moveRefs(updates: readonly RefUpdate[]): Map<string, string> {
    const line = ({ name, from, to, isUnchecked }: RefUpdate) => {
      if (isUnchecked && to !== null) return `update ${name}\0${to}\0\0`;
      if (to === null) return `delete ${name}\0${from}\0`;
      return from === null ? `create ${name}\0${to}\0` : `update ${name}\0${to}\0${from}\0`;
    };
    const apply = (batch: readonly RefUpdate[]) =>
      batch.length > 0
        ? this.#run(['update-ref', '-m', this.#reason, '--no-deref', '-z', '--stdin'], batch.map(line).join(''))
        : null;
    const failures = new Map<string, string>();
    // `a/b` has to go before `a` can be made.
    for (const batch of [updates.filter(({ to }) => to === null), updates.filter(({ to }) => to !== null)]) {
      if (apply(batch) === null) continue;
      for (const update of batch) {
        const failure = apply([update]);
        if (failure) failures.set(update.name, failure);
      }
    }
    return failures;
  }

  /** `target` is a ref's name, or an id. */
  point(name: string, target: string): string | null {
    if (isGitId(target)) return this.#run(['update-ref', '-m', this.#reason, '--no-deref', '--', name, target]);
    return this.#run(['symbolic-ref', '-m', this.#reason, '--', name, target]);
  }

  /**
   * Makes the stash list `wanted`. That list is the reflog of one ref, to which git can only add. So unless `present`
   * is the start of `wanted`, the ref is deleted and every stash is stored again.
   */
  setStashes(present: readonly Stash[] | null, wanted: readonly Stash[]): string | null {
    const top = present?.slice(-1).map(({ id }) => id) ?? [];
    const staying = present?.every(({ id, time }, index) => id === wanted[index]?.id && time === wanted[index]?.time)
      ? present
      : null;
    let failure = staying ? null : this.#run(['update-ref', '-d', 'refs/stash', ...top]);
    let previous = staying?.at(-1)?.id ?? '';
    for (const { id, time, message } of wanted.slice(staying?.length ?? 0)) {
      const logged = time === '' ? [] : ['--create-reflog', '-m', message || 'stash'];
      const env = time === '' ? {} : { GIT_COMMITTER_DATE: `@${time} +0000` };
      failure ??= this.#run(['update-ref', ...logged, 'refs/stash', id, previous], '', env);
      previous = id;
    }
    return failure;
  }

  /** Makes the index that of HEAD with `staged` on top. Entries that are right already keep their times and flags. */
  setIndex(
    repository: Repository,
    { staged, merge, sparse = [] }: Pick<GitState, 'staged' | 'merge' | 'sparse'>,
    wasMerging: boolean,
  ): string | null {
    // No state records a conflict outside a merge, as from a stash's pop. It stays as long as its markers do.
    const hasMarkers = (path: string) => readIfFile(join(this.#workTree, path))?.includes('<<<<<<< ');
    const differing = indexAgainst(this.#host, repository, projectHead(this.#host, this.#workTree)?.commit).filter(
      ({ path, status }) => status !== 'U' || wasMerging || !hasMarkers(path),
    );
    const wanted = new Map([...differing.map(({ path, before }) => [path, before] as const), ...staged]);
    const unmerged = merge?.unmerged ?? [];
    for (const [path, entry] of unmerged) wanted.set(path, entry.slice(0, -2).replace(/\w/g, '0'));
    if (wanted.size === 0) return null;
    // Removals come first, where a file and a folder trade places.
    const entries = [...wanted].sort(([, a], [, b]) => (a < b ? -1 : 1));
    const input = [...entries, ...unmerged].map(([path, entry]) => `${entry}\t${path}\0`).join('');
    const failure = this.#run(['update-index', '--add', '--replace', '-z', '--index-info'], input);

    // A new entry lacks the flag by which git knows that its file is left out, and not deleted.
    const leftOut = entries.filter(
      ([path, entry]) =>
        !entry.startsWith('000000') &&
        sparse.some((folder) => isWithin(path, folder)) &&
        !statPath(pathIn(this.#workTree, path)),
    );
    if (failure || leftOut.length === 0) return failure;
    return this.#run(
      ['update-index', '--skip-worktree', '-z', '--stdin'],
      leftOut.map(([path]) => `${path}\0`).join(''),
    );
  }

  /** Begins a merge again or ends it, leaving the files and the index alone. */
  setMerge({ gitFolder }: Repository, merge: GitState['merge']): string | null {
    if (!merge) return this.#run(['merge', '--quit']);
    replaceFile(join(gitFolder, 'MERGE_MSG'), merge.message, { mode: 0o644 });
    // Without this, a merge that could have been a fast-forward would lose its first parent.
    replaceFile(join(gitFolder, 'MERGE_MODE'), 'no-ff', { mode: 0o644 });
    replaceFile(join(gitFolder, 'MERGE_HEAD'), merge.heads.map((id) => `${id}\n`).join(''), { mode: 0o644 });
    return null;
  }

  /** Forgets a rebase in progress, leaving HEAD, the files and the index alone. */
  quitRebase(): string | null {
    return this.#run(['rebase', '--quit']);
  }

  #run(args: readonly string[], input = '', env?: Environment): string | null {
    const { ok, stderr } = this.#git.attempt([...SETTINGS, ...args], { input: encodePath(input), env });
    return ok ? null : stderr || 'git failed';
  }
}
