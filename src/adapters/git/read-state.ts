// Records the state of the project's repository. Every hook asks, so git is started only for a part whose files have
// changed. Git replaces a ref by renaming a file, so the times of the folders under `refs/` tell of every move.

import fs from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../base/errors.ts';
import { type Repository, readText } from '../../base/git-folders.ts';
import type { Host } from '../../base/host.ts';
import { decodePath } from '../../base/path-bytes.ts';
import { ancestors } from '../../base/project-paths.ts';
import { type GitState, isGitId, NO_REPOSITORY, writeGitState } from '../../store/git-state.ts';
import type { ObjectId } from '../../store/object-id.ts';
import type { Store } from '../../store/store.ts';
import { hasSettled } from '../workspace/listing.ts';
import { readFolder, statPath } from '../workspace/read-file.ts';
import { type RawChange, rawChanges } from './plumbing.ts';
import { operationInProgress, projectHead, readWithGit, wholeRepositoryAt } from './repository.ts';

export interface RecordedGit {
  /** Undefined when git could not say. */
  readonly tree?: ObjectId;
  readonly refFolders: readonly string[];
  /** What the files behind each part looked like. An empty stamp matches nothing, so that part is read again. */
  readonly stamps: { readonly refs: string; readonly settings: string; readonly index: string };
}

/**
 * The settings that are recorded. None can name a program, except by an address such as `ext::sh`: see `RUNS_PROGRAM`.
 */
const SAFE_SETTINGS =
  /^(remote\..+\.(url|pushurl|fetch|push|tagopt)|branch\..+\.(remote|pushremote|merge|rebase|description)|user\.(name|email)|core\.(autocrlf|eol))$/;
const RUNS_PROGRAM = /^-|^[\w+.-]*::/;

class StateUnreadable extends Refusal {
  constructor(words: string) {
    super('git-failed', `git failed: ${words}`);
  }
}

function ask(host: Host, repository: Repository, ...args: string[]): string {
  const { ok, stdout, stderr } = readWithGit(host, repository, args, '');
  if (!ok) throw new StateUnreadable(stderr);
  return decodePath(stdout);
}

export function readRefs(host: Host, repository: Repository): Pick<GitState, 'refs' | 'tags' | 'tracking'> {
  const kinds = ['refs/heads', 'refs/tags', 'refs/remotes', 'refs/stash'];
  const listed = ask(host, repository, 'for-each-ref', '--format=%(refname) %(objectname) %(symref)', ...kinds);
  const rows = listed.split('\n').map((line) => line.split(' '));
  const under = (kind: string) => rows.filter(([name]) => name?.startsWith(kind));
  const direct = (kind: string) =>
    under(kind).flatMap(([name = '', id = '', target]) => (target ? [] : [[name, id] as const]));
  const stashLog = ['log', '--walk-reflogs', '--no-show-signature', '--format=%H %ct %gs', 'refs/stash', '--'];
  const stashed = under('refs/stash').length > 0 ? ask(host, repository, ...stashLog) : '';
  const stashes = Array.from(stashed.matchAll(/^(\w+) (\d+) (.*)$/gm), ([, id = '', time = '', message = '']) => ({
    id,
    time,
    message,
  }));
  // Once its reflog has been expired, git lists no stash, but the ref still holds the latest.
  const top = under('refs/stash')[0]?.[1];
  if (top && stashes.length === 0) stashes.push({ id: top, time: '', message: '' });
  const { branch, commit } = projectHead(host, repository.workTree) ?? {};
  const head = branch ? `refs/heads/${branch}` : commit;
  if (!head) throw new StateUnreadable('HEAD is damaged');
  return {
    refs: { head, branches: direct('refs/heads/'), stashes: stashes.reverse() },
    tags: direct('refs/tags/'),
    tracking: under('refs/remotes/').map(([name = '', id = '', target]) => [name, target || id]),
  };
}

function readSettings(host: Host, repository: Repository): GitState['settings'] {
  const hasFile = fs.existsSync(join(repository.commonFolder, 'config'));
  const listed = hasFile ? ask(host, repository, 'config', '--local', '--list', '-z').split('\0') : [];
  const config = listed.flatMap((setting) => {
    const [key = '', value = 'true'] = setting.split(/\n(.*)/s);
    return SAFE_SETTINGS.test(key) && !RUNS_PROGRAM.test(value) ? [[key, value] as const] : [];
  });
  const excludes = readText(join(repository.commonFolder, 'info/exclude')) ?? '';
  return { config, excludes, isLinked: fs.lstatSync(join(repository.workTree, '.git')).isFile() };
}

/** How the index differs from a commit: each path, with its entry in the commit and in the index. */
export function indexAgainst(host: Host, repository: Repository, commit: string | null | undefined): RawChange[] {
  const base = commit ?? ask(host, repository, 'hash-object', '-t', 'tree', '--stdin').trim();
  const flags = ['--cached', '--raw', '-z', '--no-renames', '--ita-invisible-in-index', '--ignore-submodules=none'];
  const listed = ask(host, repository, 'diff-index', ...flags, base, '--');
  return rawChanges(listed);
}

function readStaged(host: Host, repository: Repository): GitState['staged'] {
  const commit = projectHead(host, repository.workTree)?.commit;
  if (!commit && !fs.existsSync(join(repository.gitFolder, 'index'))) return [];
  return indexAgainst(host, repository, commit).flatMap(({ path, after, status }) =>
    status === 'U' ? [] : [[path, after] as const],
  );
}

function readOperation(host: Host, repository: Repository): Pick<GitState, 'merge' | 'operation'> {
  const operation = operationInProgress(host, repository) ?? undefined;
  if (operation !== 'merge') return { merge: undefined, operation };
  const textOf = (name: string) => readText(join(repository.gitFolder, name)) ?? '';
  const listed = ask(host, repository, 'ls-files', '-z', '--unmerged');
  const unmerged = Array.from(
    listed.matchAll(/([^\t]+)\t([^\0]+)\0/g),
    ([, entry = '', path = '']) => [path, entry] as const,
  );
  const heads = textOf('MERGE_HEAD').split('\n').filter(isGitId);
  return { merge: { heads, message: textOf('MERGE_MSG'), unmerged }, operation: undefined };
}

/** Each path is the outermost of which git leaves out everything. */
function readLeftOut(host: Host, repository: Repository): string[] | undefined {
  if (!fs.existsSync(join(repository.gitFolder, 'info/sparse-checkout'))) return undefined;
  const entries = ask(host, repository, 'ls-files', '-z', '-t').split('\0').filter(Boolean);
  const pathsWith = (isSkipped: boolean) =>
    entries.filter((entry) => entry.startsWith('S') === isSkipped).map((entry) => entry.slice(2));
  const inUse = new Set(['', ...pathsWith(false).flatMap(ancestors)]);
  const outermost = (path: string) => ancestors(path).find((folder) => !inUse.has(folder)) ?? path;
  const paths = [...new Set(pathsWith(true).map(outermost))];
  return paths.length > 0 ? paths : undefined;
}

function readStashTouched({ commonFolder }: Repository): number | undefined {
  if (!fs.existsSync(join(commonFolder, 'worktrees'))) return undefined;
  const folders = ['refs', 'reftable'].map((name) => statPath(join(commonFolder, name)));
  return Math.max(...folders.map((stats) => (stats instanceof fs.Stats ? stats.mtimeMs : 0)));
}

function foldersUnder(folder: string): string[] {
  const entries = readFolder(folder);
  const inside = Array.isArray(entries) ? entries.filter((entry) => entry.isDirectory()) : [];
  return [folder, ...inside.flatMap(({ name }) => foldersUnder(join(folder, name.toString())))];
}

function stampOf(paths: readonly string[], started: number): string {
  const all = paths.map(statPath);
  if (all.some((stats) => stats instanceof fs.Stats && !hasSettled(stats, started))) return '';
  return all.map((stats) => (stats instanceof fs.Stats ? `${stats.ino}:${stats.ctimeMs}` : '-')).join();
}

const NOTHING_KNOWN = { refFolders: [], stamps: { refs: '', settings: '', index: '' } };

/** Returns `last` itself if nothing has changed. */
export function recordGitState(host: Host, store: Store, last: RecordedGit | undefined, started: number): RecordedGit {
  const repository = wholeRepositoryAt(store.project);
  if (!repository) return last?.tree === NO_REPOSITORY ? last : { ...NOTHING_KNOWN, tree: store.trees.write([]) };
  const { gitFolder, commonFolder } = repository;
  const common = (...names: string[]) => names.map((name) => join(commonFolder, name));
  const refFiles = [
    join(gitFolder, 'HEAD'),
    join(gitFolder, 'reftable'),
    ...common('packed-refs', 'reftable', 'logs/refs/stash', 'objects/pack'),
  ];
  const known = last ?? NOTHING_KNOWN;
  let { refFolders }: Pick<RecordedGit, 'refFolders'> = known;
  const stamps = {
    refs: stampOf([...refFiles, ...refFolders], started),
    settings: stampOf(common('config', 'info/exclude'), started),
    index: stampOf([join(gitFolder, 'index'), join(gitFolder, 'MERGE_HEAD')], started),
  };
  const isSame = (part: keyof typeof stamps) => stamps[part] !== '' && stamps[part] === known.stamps[part];
  if (last && isSame('refs') && isSame('settings') && isSame('index')) return last;

  const earlier = last?.tree;
  const mustRead = (part: keyof typeof stamps) => !earlier || !isSame(part);
  const hasMoved = mustRead('refs');
  if (hasMoved) {
    refFolders = foldersUnder(join(commonFolder, 'refs'));
    stamps.refs = stampOf([...refFiles, ...refFolders], started);
  }
  try {
    const parts = {
      ...(hasMoved && { ...readRefs(host, repository), stashTouched: readStashTouched(repository) }),
      ...(mustRead('settings') && { settings: readSettings(host, repository) }),
      ...((hasMoved || mustRead('index')) && {
        staged: readStaged(host, repository),
        sparse: readLeftOut(host, repository),
        ...readOperation(host, repository),
      }),
    };
    return { tree: writeGitState(store, parts, earlier), refFolders, stamps };
  } catch (error) {
    if (!(error instanceof StateUnreadable)) throw error;
    return { refFolders, stamps };
  }
}
