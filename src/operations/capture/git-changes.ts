// Whether a step has changed git's refs, stashes or index.

import type { Claim } from '../../model/attribution.ts';
import type { GitChange } from '../../store/entries.ts';
import { DamagedObject } from '../../store/objects.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';

const USES_GIT = /\b(git|gh|jj)\s/;

/**
 * Names the step that changed git's state since the newest checkpoint. Only a command that visibly runs git counts. A
 * script may run git too, but so may the user in another terminal, so in that case nobody is named.
 */
export function gitChangeSinceHead(store: Store, snapshot: Snapshot, claims: readonly Claim[]): GitChange | undefined {
  const { head, sessions } = store.summary();
  if (!head || head.extra === snapshot.extra) return undefined;
  const commandOf = ({ step }: Claim) =>
    sessions.flatMap(({ steps }) => steps).find(({ id }) => id === step)?.tool.detail;
  const candidates = claims
    .filter(({ paths, isDoubtful, isWeak, deadSession }) => !paths && !isDoubtful && !isWeak && !deadSession)
    .filter((claim) => claim.movesHead || USES_GIT.test(commandOf(claim) ?? ''));
  const { conversation, turn, step } = candidates.at(-1) ?? {};
  if (!conversation || candidates.some((claim) => claim.conversation !== conversation)) return undefined;
  try {
    const from = store.snapshots.view(head).git;
    return from && from !== store.snapshots.view(snapshot).git ? { conversation, turn, step, from } : undefined;
  } catch (error) {
    if (error instanceof DamagedObject) return undefined;
    throw error;
  }
}
