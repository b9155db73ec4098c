// The parts from which operations are named. Those names are kept in the journal, as descriptions.

import { headline } from '../../base/text.ts';
import type { Checkpoint, OperationKind } from '../../store/entries.ts';
import { INDEX, MERGE, STASH } from '../../store/git-values.ts';
import { shortId } from '../../store/ids.ts';
import type { GitMove } from './git/plan-git.ts';

export const nounOf = (kind: OperationKind): string => (kind === 'restore' ? 'rewind' : kind);

export const quoted = (text: string): string => `"${headline(text, 70)}"`;

/** A checkpoint as the end of the sentence "Rewind to …". */
export function describeTarget({ id, trigger, description }: Checkpoint): string {
  if (trigger === 'prompt') return `before ${quoted(description)}`;
  if (trigger === 'pre-tool') return `before ${headline(description, 70)}`;
  return `${shortId(id)} (${headline(description, 60)})`;
}

export function describeRef({ name, from, to }: GitMove): string {
  if (name === INDEX) return 'the index';
  if (name === MERGE) return 'the merge';
  if (name.startsWith(STASH)) return `the stash "${headline(to ?? from ?? '', 50)}"`;
  return name.replace('refs/heads/', 'the branch ').replace('refs/tags/', 'the tag ');
}
