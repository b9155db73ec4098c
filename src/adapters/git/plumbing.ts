// The forms of arguments, input and output that git's plumbing commands share.

import { decodePath, encodePath } from '../../base/path-bytes.ts';

/** Turns settings, each given as `key=value`, into arguments that apply them to one command. */
export const configFlags = (settings: readonly string[]): string[] => settings.flatMap((setting) => ['-c', setting]);

/** The input of a command that is run with `-z --stdin`. */
export const pathList = (paths: readonly string[]): Buffer => encodePath(paths.map((path) => `${path}\0`).join(''));

/** The records in the output of a command that was run with `-z`. */
export const splitRecords = (output: Buffer): string[] => decodePath(output).split('\0').filter(Boolean);

/** The records of `ls-files -z` or `ls-tree -z`, by path: the words before the tab. */
export function listing(output: Buffer): Map<string, string[]> {
  return new Map(
    splitRecords(output).map((record) => [
      record.slice(record.indexOf('\t') + 1),
      record.slice(0, record.indexOf('\t')).split(/ +/),
    ]),
  );
}

/** `before` and `after` are each a mode, a space and an id, which are zeros where there is no file. */
export interface RawChange {
  readonly path: string;
  readonly before: string;
  readonly after: string;
  readonly status: string;
}

/** The output of a diff that was run with `--raw -z --no-renames`. */
export function rawChanges(output: string): RawChange[] {
  return Array.from(output.matchAll(/:(\d+) (\d+) (\w+) (\w+) (\w+)\0([^\0]*)\0/g), (match) => ({
    path: match[6] ?? '',
    before: `${match[1]} ${match[3]}`,
    after: `${match[2]} ${match[4]}`,
    status: match[5] ?? '',
  }));
}

/** The mode of a submodule's entry. */
export const GITLINK = '160000';

/** The input of `update-index -z --index-info`. Removals come first, where a file and a folder trade places. */
export function indexInfo(entries: Iterable<readonly [path: string, entry: string]>): Buffer {
  return pathList([...entries].sort(([, a], [, b]) => (a < b ? -1 : 1)).map(([path, entry]) => `${entry}\t${path}`));
}
