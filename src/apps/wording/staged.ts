// What has been staged, and what could not be, in words.

import { count } from '../../base/text.ts';
import type { Staged, Unstaged } from '../../operations/index.ts';

const CAUSES: Readonly<Record<Unstaged['cause'], string>> = {
  mixed: "its lines there cannot be parted from another author's",
  private: 'it has been private, so only your own `git add` stages it',
  unmerged: 'it is in conflict',
  'too-large': 'it is too large to be divided',
};

export const whyUnstaged = ({ cause }: Unstaged): string => CAUSES[cause];

export function describeStaged({ changes, left }: Staged, dryRun = false): string[] {
  const verb = dryRun ? 'Would stage' : 'Staged';
  return [
    changes.length > 0 ? `${verb} changes in ${count(changes.length, 'file')}.` : 'There is nothing to stage.',
    ...left.map(
      (file) =>
        `Not staged: ${file.path}${file.lines?.length ? `:${file.lines.join(',')}` : ''} (${whyUnstaged(file)}).`,
    ),
  ];
}
