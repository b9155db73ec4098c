// An agent's `git clean`, `git stash -u` or change of branch may take `.rewindignore` away. That is not the user lifting
// their bars, so those go on holding until there is such a file again.

import type { Store } from '../../store/store.ts';

export function lastingRules(store: Store): string | undefined {
  const { head, sessions } = store.summary();
  const rules = head && store.snapshots.view(head).extra.notes.get('')?.rewindignore;
  if (!head || !rules) return undefined;
  const wasGoneAlready =
    !store.snapshots.view(head).file('.rewindignore') && !store.snapshots.view(head).whyAbsent('.rewindignore');
  const isDuringStep = sessions.some(({ steps }) => steps.length > 0);
  return wasGoneAlready || isDuringStep ? rules.replace(/^!.*/gm, '') : undefined;
}
