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
