// An agent's `git clean`, `git stash -u` or change of branch may take `.rewindignore` away. That is not the user lifting
// their bars, so those go on holding until there is such a file again.

import { DamagedObject } from '../../store/objects.ts';
import type { Store } from '../../store/store.ts';

export function lastingRules(store: Store): string | undefined {
  const { head, sessions } = store.summary();
  try {
    const view = head && store.snapshots.view(head);
    const rules = view?.extra.notes.get('')?.rewindignore;
    if (!view || !rules) return undefined;
    const wasGoneAlready = !view.file('.rewindignore') && !view.whyAbsent('.rewindignore');
    const isDuringStep = sessions.some(({ steps }) => steps.length > 0);
    return wasGoneAlready || isDuringStep ? rules.replace(/^!.*/gm, '') : undefined;
  } catch (error) {
    // The scan must go on, since it is what stores a lost object again.
    if (error instanceof DamagedObject) return undefined;
    throw error;
  }
}
