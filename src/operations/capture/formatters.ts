// The user's own hooks run beside ours, so a formatter may rewrite a file just after we have recorded the agent's edit.
// That change counts as part of the edit, so that taking the edit back takes the formatting with it.

import { ADAPTERS } from '../../adapters/agents/registry.ts';
import { SECOND } from '../../base/durations.ts';
import type { Claim } from '../../model/attribution.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import type { Context } from '../context.ts';
import { changeTime } from './change-time.ts';
import { stepClaim } from './claims.ts';

const LONGEST_FORMATTING = 10 * SECOND;
const LARGEST_COMPARED = 1024 * 1024;

/** A formatter moves white space, and adds or drops quotes, brackets and separators. */
const withoutLayout = (data: Buffer): string => data.toString('latin1').replace(/[\s;,'"`()]+/g, '');

function differsOnlyInLayout(store: Store, before: Snapshot, after: Snapshot, path: string): boolean {
  const [old, current] = [before, after].map((snapshot) => {
    const item = store.snapshots.view(snapshot).file(path);
    return item && store.objects.tryRead(item.id);
  });
  if (!old || !current || current.length > LARGEST_COMPARED) return false;
  return withoutLayout(old) === withoutLayout(current);
}

/**
 * Claims for the edits that have just ended. Each covers the changes to its files that a formatter is likely to have
 * made.
 */
export function formatterClaims({ host, store }: Context, snapshot: Snapshot): Claim[] {
  const { head, sessions } = store.summary();
  if (!head) return [];
  return sessions.flatMap(({ conversation, anchor, justEdited = [] }) =>
    justEdited.map((step): Claim => {
      const installer = ADAPTERS.find(({ name }) => name === anchor.agent)?.installer;
      const only = (path: string) =>
        changeTime(store.project, path) - step.ended < LONGEST_FORMATTING &&
        (differsOnlyInLayout(store, head, snapshot, path) ||
          installer?.hasOwnHooksAfterEdits?.(host, store.project) === true);
      return { ...stepClaim(conversation, step), only };
    }),
  );
}
