// The user's own repositories, read and never written. Only their excludes, index and HEAD have any effect on us.

import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { fileStamp, listFolder, resolveLinks } from '../../base/files.ts';
import { type Repository, readText, repositoryAt } from '../../base/git-folders.ts';
import { configHome, type Host } from '../../base/host.ts';
import { type RunResult, runProgram } from '../../base/programs.ts';
import type { GitHead } from '../../store/entries.ts';
import { BUILT_IN_RULES } from '../../store/ignore-rules.ts';
import { configFlags, splitRecords } from './plumbing.ts';

/** Null also where enough of the `.git` has been deleted that git no longer takes it for a repository. */
export function wholeRepositoryAt(workTree: string): Repository | null {
  const repository = repositoryAt(workTree);
  const isWhole = repository && ['objects', 'refs'].every((name) => fs.existsSync(join(repository.commonFolder, name)));
  return isWhole ? repository : null;
}

/** A read-only git command that runs none of the programs that the repository's settings name. */
export function readWithGit(
  host: Host,
  { workTree, gitFolder }: Repository,
  args: readonly string[],
  input?: string,
): RunResult {
  const env = { PATH: host.env.PATH, HOME: host.home, XDG_CONFIG_HOME: configHome(host), GIT_OPTIONAL_LOCKS: '0' };
  const settings = ['core.fsmonitor=false', 'core.hooksPath=/dev/null', 'protocol.allow=never'];
  const options = [`--git-dir=${gitFolder}`, `--work-tree=${workTree}`, ...configFlags(settings)];
  return runProgram('git', [...options, ...args], { env, cwd: workTree, timeout: 5000, input });
}

const outputOf = ({ ok, stdout }: RunResult): string | null => (ok && stdout.toString().trim()) || null;

function readHead(host: Host, repository: Repository): GitHead {
  const head = readText(join(repository.gitFolder, 'HEAD'))?.trim() ?? '';
  const ref = /^ref: (refs\/.+)/.exec(head)?.[1];
  const asCommit = (text: string | null | undefined) => /^[0-9a-f]{40,64}/.exec(text ?? '')?.[0] ?? null;
  if (!ref) return { commit: asCommit(head), branch: null };
  if (ref === 'refs/heads/.invalid') {
    // The refs are in a reftable, which only git can read.
    const ask = (...args: string[]) => outputOf(readWithGit(host, repository, args));
    return { commit: asCommit(ask('rev-parse', '-q', '--verify', 'HEAD')), branch: ask('branch', '--show-current') };
  }
  const packed = () => {
    const text = readText(join(repository.commonFolder, 'packed-refs')) ?? '';
    const at = text.indexOf(` ${ref}\n`);
    return at === -1 ? null : text.slice(text.lastIndexOf('\n', at) + 1, at);
  };
  const commit = asCommit(readText(join(repository.commonFolder, ref)) ?? packed());
  return { commit, branch: ref.replace(/^refs\/heads\//, '') };
}

export function projectHead(host: Host, project: string): GitHead | undefined {
  const repository = repositoryAt(project);
  return repository ? readHead(host, repository) : undefined;
}

export const sameHead = (a: GitHead | undefined, b: GitHead | undefined): boolean =>
  a?.commit === b?.commit && a?.branch === b?.branch;

export const describeHead = ({ branch, commit }: GitHead): string => branch ?? commit?.slice(0, 7) ?? 'no commit';

/** `merge`, `rebase` and so on, when git is in the middle of one. */
export function operationInProgress(host: Host, repository: Repository): string | null {
  const has = (name: string) => fs.existsSync(join(repository.gitFolder, name));
  const markers = {
    MERGE_HEAD: 'merge',
    'rebase-merge': 'rebase',
    'rebase-apply': 'rebase',
    CHERRY_PICK_HEAD: 'cherry-pick',
    REVERT_HEAD: 'revert',
  };
  const found = Object.entries(markers).find(([marker]) => has(marker))?.[1];
  if (found || !has('reftable')) return found ?? null;
  // In a reftable these two are refs, and not files.
  const { stdout } = readWithGit(host, repository, ['cat-file', '--batch-check'], 'CHERRY_PICK_HEAD\nREVERT_HEAD\n');
  const [isPicking, isReverting] = stdout
    .toString()
    .split('\n')
    .map((line) => line.includes(' commit '));
  if (isPicking) return 'cherry-pick';
  return isReverting ? 'revert' : null;
}

/** How many commits `to` has that `from` has not. */
export function countCommitsBetween(host: Host, repository: Repository, from: string | null, to: string): number {
  const range = [to, ...(from ? [`^${from}`] : [])];
  return Number(outputOf(readWithGit(host, repository, ['rev-list', '--count', '--end-of-options', ...range, '--'])));
}

/** The branches that the repository's other worktrees are on, or are rebasing. */
export function checkedOutElsewhere(host: Host, workTree: string): string[] {
  const repository = repositoryAt(workTree);
  const linked = repository ? join(repository.commonFolder, 'worktrees') : '';
  if (!repository || !fs.existsSync(linked)) return [];
  const listed = outputOf(readWithGit(host, repository, ['worktree', 'list', '--porcelain'])) ?? '';
  // Older versions of git do not see from a linked worktree that the repository is bare, if that is set in this file.
  const isBare = /\bbare = true/.test(readText(join(repository.commonFolder, 'config.worktree')) ?? '');
  const checkouts = listed.split('\n\n').slice(isBare ? 1 : 0);
  const branches = Array.from(checkouts.join('\n').matchAll(/^branch (.+)$/gm), ([, branch = '']) => branch);
  // One of those is this worktree's own.
  const own = branches.indexOf(`refs/heads/${readHead(host, repository).branch}`);
  const rebasing = [repository.commonFolder, ...listFolder(linked).map((name) => join(linked, name))]
    .filter((folder) => resolveLinks(folder) !== resolveLinks(repository.gitFolder))
    .flatMap((folder) => ['rebase-merge', 'rebase-apply'].map((kind) => readText(join(folder, kind, 'head-name'))));
  return [...branches.filter((_, index) => index !== own), ...rebasing.flatMap((name) => name?.trim() ?? [])];
}

/** Null when git cannot say. */
export function hasAnyCommit(host: Host, repository: Repository, commits: readonly string[]): boolean | null {
  const { ok, stdout } = readWithGit(host, repository, ['cat-file', '--batch-check'], commits.join('\n'));
  return ok ? stdout.includes(' commit ') : null;
}

/** Changes when the repository's index or settings do, and so perhaps the answers of the two functions below. */
export function repositoryStamp(host: Host, { gitFolder, commonFolder }: Repository): string {
  const settings = [join(commonFolder, 'config'), join(host.home, '.gitconfig'), join(configHome(host), 'git/config')];
  return [join(gitFolder, 'index'), ...settings].map(fileStamp).join();
}

/** The excludes files, first the global one and then the repository's own, and whether git ignores case. */
export function ignoreSettings(host: Host, repository: Repository | null) {
  const usual = join(configHome(host), 'git/ignore');
  if (!repository) return { excludeFiles: [usual], ignoresCase: false };
  const ask = (...args: string[]) => outputOf(readWithGit(host, repository, ['config', ...args]));
  // A hook waits for this, so one process reads both settings. Only a path that git has to expand takes another.
  const listed = ask('--get-regexp', '^core\\.(excludesfile|ignorecase)$')?.split('\n') ?? [];
  const last = (key: string) => listed.findLast((line) => line.startsWith(key))?.slice(key.length + 1);
  const path = last('core.excludesfile')?.replace(/^~\//, () => `${host.home}/`);
  const configured = path && /^[~%]/.test(path) ? ask('--path', 'core.excludesFile') : path;
  const global = configured ? resolve(repository.workTree, configured) : usual;
  return {
    excludeFiles: [global, join(repository.commonFolder, 'info/exclude')],
    ignoresCase: /^(true|yes|on|1|)$/i.test(last('core.ignorecase') ?? 'false'),
  };
}

/** The paths that git tracks although a rule ignores them. Null when git cannot say. */
export function trackedButIgnored(host: Host, repository: Repository): string[] | null {
  if (!fs.existsSync(join(repository.gitFolder, 'index'))) return [];
  const builtIn = BUILT_IN_RULES.map((rule) => `--exclude=${rule}`);
  const args = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard', ...builtIn];
  const { ok, stdout } = readWithGit(host, repository, args);
  return ok ? splitRecords(stdout) : null;
}
