// Who made each of the repository's commits, as far as that was recorded in any of its worktrees.

import { localOf } from '../store/checkpoint-facts.ts';
import type { Store } from '../store/store.ts';

export type CommitMaker = 'agent' | 'user';

/** By id. What a rebase or a cherry-pick has copied is still the work of whoever made the commit with that subject. */
export function commitMakers(store: Store): Map<string, CommitMaker> {
  const makers = new Map<string, CommitMaker>();
  const bySubject = new Map<string, CommitMaker>();
  for (const { entry } of store.journal.mentioningInAll('commits')) {
    for (const { id, subject, copy, step } of localOf(entry)?.commits ?? []) {
      if (!copy) bySubject.set(subject, step ? 'agent' : 'user');
      const maker = bySubject.get(subject);
      if (maker) makers.set(id, maker);
    }
  }
  return makers;
}
