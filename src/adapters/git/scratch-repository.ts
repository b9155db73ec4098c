// A bare repository of our own that borrows other repositories' objects. Git can then walk and pack those without
// reading their settings, and without writing so much as a temporary file there.

import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { flushPath, listFolder, makePrivateFolder, temporaryName } from '../../base/files.ts';
import { readText } from '../../base/git-folders.ts';
import type { Host } from '../../base/host.ts';
import { decodePath } from '../../base/path-bytes.ts';
import { programFailure, type RunResult, runProgram } from '../../base/programs.ts';
import { configFlags, type RawChange, rawChanges } from './plumbing.ts';
import { UserGit } from './user-git.ts';

const FETCH_LIMIT = 600_000;

/** The history that leads to `tips`, less all that leads to `known`. */
export interface HistoryRange {
  readonly tips: readonly string[];
  readonly known: readonly string[];
}

const revisions = ({ tips, known }: HistoryRange): string => [...tips, ...known.map((id) => `^${id}`), ''].join('\n');

export const objectFormatOf = (id: string | undefined): string => (id?.length === 64 ? 'sha256' : 'sha1');

export class ScratchRepository {
  readonly #host: Host;
  readonly #folder: string;
  readonly #deadline: number | undefined;

  /**
   * `lenders` are the git folders to borrow from. `sample` is any id of theirs, whose length tells SHA-1 from SHA-256.
   */
  constructor(host: Host, parent: string, lenders: readonly string[], sample: string | undefined, deadline?: number) {
    this.#host = host;
    this.#folder = join(parent, temporaryName());
    this.#deadline = deadline;
    for (const name of ['objects/info', 'objects/pack', 'refs']) makePrivateFolder(join(this.#folder, name));
    const objects = lenders.map((lender) => join(lender, 'objects')).filter(fs.existsSync);
    const shallow = lenders.map((lender) => readText(join(lender, 'shallow')) ?? '').join('');
    const files = {
      HEAD: 'ref: refs/heads/main\n',
      config: `[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\nobjectformat = ${objectFormatOf(sample)}\n`,
      'objects/info/alternates': objects.map((path) => `${path}\n`).join(''),
      ...(shallow && { shallow }),
    };
    for (const [name, text] of Object.entries(files)) fs.writeFileSync(join(this.#folder, name), text);
  }

  remove(): void {
    fs.rmSync(this.#folder, { recursive: true, force: true });
  }

  /** Those of some objects that are there. */
  existing(ids: readonly string[]): string[] {
    if (ids.length === 0) return [];
    return this.#output(['cat-file', '--batch-check'], `${ids.join('\n')}\n`).match(/^\w+(?= (?!missing))/gm) ?? [];
  }

  /** Null if the commit is not there. */
  changesOf(commit: string): RawChange[] | null {
    const flags = ['-r', '--raw', '-z', '--no-renames', '--root', '--diff-merges=first-parent', '--no-commit-id'];
    const { ok, stdout } = this.#run(['diff-tree', ...flags, commit], '');
    return ok ? rawChanges(decodePath(stdout)) : null;
  }

  /** The contents of those that are there. */
  blobs(ids: readonly string[]): Map<string, Buffer> {
    const { stdout } = this.#run(['cat-file', '--batch'], ids.map((id) => `${id}\n`).join(''));
    const found = new Map<string, Buffer>();
    for (let at = 0, end = stdout.indexOf('\n'); end !== -1; end = stdout.indexOf('\n', at)) {
      const [id = '', , size] = stdout.toString('latin1', at, end).split(' ');
      at = end + 1;
      if (size === undefined) continue;
      found.set(id, stdout.subarray(at, at + Number(size)));
      at += Number(size) + 1;
    }
    return found;
  }

  addBlob(data: Buffer): void {
    this.#output(['hash-object', '-w', '--no-filters', '--stdin'], data);
  }

  /** Whether every object in a range is there. */
  isComplete(range: HistoryRange): boolean {
    return this.#run(['rev-list', '--objects', '--quiet', '--stdin'], revisions(range)).ok;
  }

  commitsIn(range: HistoryRange): string[] | null {
    const { ok, stdout } = this.#run(['rev-list', '--ignore-missing', '--stdin'], revisions(range));
    return ok ? (stdout.toString().match(/\w+/g) ?? []) : null;
  }

  countCommits(range: HistoryRange): number | null {
    const { ok, stdout } = this.#run(['rev-list', '--count', '--stdin'], revisions(range));
    return ok ? Number(stdout) : null;
  }

  /** The bytes that a range takes. Missing objects are allowed, since a partial clone leaves some on its remote. */
  diskUsage(range: HistoryRange): number {
    return Number(
      this.#output(['rev-list', '--objects', '--disk-usage', '--missing=allow-any', '--stdin'], revisions(range)),
    );
  }

  /** Returns the pack's path without its ending, or null if it would be empty. */
  pack(range: HistoryRange): string | null {
    const base = join(this.#folder, 'pack');
    const flags = ['--revs', '--quiet', '--non-empty', '--delta-base-offset', '--missing=allow-any', '--threads=1'];
    const name = this.#output(['pack-objects', ...flags, base], revisions(range)).trim();
    return name ? `${base}-${name}` : null;
  }

  /** Fetches a remote's branches, with the user's own settings and credentials. Returns git's message if it fails. */
  fetch(url: string, cwd: string): string | null {
    const settings = configFlags(['core.hooksPath=/dev/null', 'gc.auto=0', 'maintenance.auto=false']);
    const refspec = `+refs/heads/*:refs/remotes/${temporaryName().slice(1, -4)}/*`;
    const git = new UserGit(this.#host, cwd, { GIT_DIR: this.#folder, GIT_TERMINAL_PROMPT: '0' });
    const args = [...settings, 'fetch', '--quiet', '--no-tags', '--no-recurse-submodules', '--', url, refspec];
    const { ok, stderr } = git.attempt(args, { timeout: FETCH_LIMIT });
    return ok ? null : stderr;
  }

  #run(args: readonly string[], input: string | Buffer): RunResult {
    const env = {
      PATH: this.#host.env.PATH,
      LC_ALL: 'C',
      GIT_DIR: this.#folder,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_CONFIG_GLOBAL: '/dev/null',
    };
    const timeout =
      this.#deadline === undefined ? undefined : Math.max(1, Math.floor(this.#deadline - this.#host.now()));
    return runProgram('git', args, { env, cwd: this.#folder, input, timeout });
  }

  #output(args: readonly string[], input: string | Buffer): string {
    const { ok, stdout, stderr, status } = this.#run(args, input);
    if (!ok) throw programFailure('git', stderr, status);
    return stdout.toString();
  }
}

export const packsIn = (gitFolder: string): string[] =>
  listFolder(join(gitFolder, 'objects/pack')).map((name) => join(gitFolder, 'objects/pack', name));

/** Git sees a pack only once its index is there, so that comes last. */
export function installPack(pack: string, gitFolder: string): void {
  const folder = join(gitFolder, 'objects/pack');
  for (const ending of ['.pack', '.idx']) {
    // `git gc` deletes old files named `tmp_pack_*`, so one that a crash leaves here does not stay for good.
    const temporary = join(folder, `tmp_pack_${basename(dirname(pack)).slice(1)}`);
    fs.copyFileSync(pack + ending, temporary, fs.constants.COPYFILE_FICLONE);
    flushPath(temporary);
    fs.renameSync(temporary, join(folder, basename(pack) + ending));
  }
  flushPath(folder);
}

/** They are found by halving, because each test runs git. */
export function tipsThatFail(tips: readonly string[], test: (some: readonly string[]) => boolean): string[] {
  if (tips.length === 0 || test(tips)) return [];
  if (tips.length === 1) return [...tips];
  const half = tips.length >> 1;
  return [tips.slice(0, half), tips.slice(half)].flatMap((part) => tipsThatFail(part, test));
}
