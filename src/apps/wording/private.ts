// Ignored files in words.

import { count, listPaths } from '../../base/text.ts';
import type { Omission, Omitted, Status } from '../../operations/index.ts';

export const OMISSION_WORDS: Readonly<Record<Omission, string>> = {
  regenerable: 'can be made again',
  'too-big': 'too big',
  'over-budget': 'over the budget',
  unreadable: 'unreadable',
  special: 'not a regular file',
  barred: 'barred by .rewindignore',
  'turned-off': 'private files are turned off',
  repository: "a repository's own files",
  worktree: 'a linked worktree',
  forgotten: 'forgotten',
};

export const omittedName = ({ path, isFolder }: Omitted): string => (isFolder ? `${path}/` : path);

export const describeOmitted = (omitted: Omitted): string =>
  `${omittedName(omitted)} (${OMISSION_WORDS[omitted.reason]})`;

/** The rows of `status`. */
export function protectionRows({ enabled, files, paths = [], leftOut = [] }: Status['private']): [string, string][] {
  if (!enabled) return [['Private', 'not captured; `rewind-tui config set private.enabled true` turns that on']];
  if (files === undefined) return [];
  const reasons = [...new Set(leftOut.map(({ reason }) => reason))];
  return [
    [
      'Private',
      files === 0
        ? 'there was no ignored file at the last checkpoint'
        : `${count(files, 'ignored file')} protected: ${listPaths(paths, 6)}`,
    ],
    ...reasons.map((reason): [string, string] => {
      const names = leftOut.filter((omitted) => omitted.reason === reason).map(omittedName);
      return ['Unprotected', `${OMISSION_WORDS[reason]}: ${listPaths(names, 6)}`];
    }),
  ];
}

export const PRIVATE_FILES_NOTICE =
  'Ignored files that cannot be made again, such as .env and a dev database, are kept too, and are never published or synced. `rewind-tui config set private.enabled false` turns that off.';

export const describeVanished = (paths: readonly Omitted[]): string =>
  `Gone, and cannot come back, since no checkpoint holds them: ${listPaths(paths.map(describeOmitted))}.`;

export const describeLost = (paths: readonly Omitted[]): string =>
  `The agent's steps changed or deleted these, and they cannot go back: ${listPaths(paths.map(describeOmitted))}.`;

export const describeStillPrivate = (paths: readonly string[]): string =>
  `Left out, since a private file, or a copy of one, stays private until you add it to git yourself: ${listPaths(paths)}.`;
