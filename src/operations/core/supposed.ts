// A reference such as `git:main` or `ws:NAME` stands for a checkpoint that no journal has. It is only supposed, so that
// looking records nothing. An operation or a pin that comes to rely on it records it.

import { Refusal } from '../../base/errors.ts';
import { Timeline } from '../../model/timeline.ts';
import type { Checkpoint, ForeignCheckpoint } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import { IntegrityCheck } from '../../store/integrity.ts';
import type { Store } from '../../store/store.ts';
import type { Transaction } from './transaction.ts';

export function suppose(store: Store, checkpoint: ForeignCheckpoint): Checkpoint {
  const known = Timeline.of(store).find(checkpoint.id);
  if (!known) store.journal.supposed.set(checkpoint.id, checkpoint);
  return known ?? checkpoint;
}

/** A checkpoint that is only supposed, with those that it descends from. Oldest first. */
export function supposedUpTo({ journal }: Store, id: CheckpointId | null): ForeignCheckpoint[] {
  const line: ForeignCheckpoint[] = [];
  for (let next = id && journal.supposed.get(id); next; next = next.parent && journal.supposed.get(next.parent))
    line.unshift(next);
  return line;
}

/** Only their files are recorded. The conversation of another worktree's checkpoint stays in that worktree. */
export function recordSupposed({ store, appendFlushed }: Transaction, line: readonly ForeignCheckpoint[]): void {
  for (const { id } of line) store.journal.supposed.delete(id);
  const missing = line.filter(({ id }) => !Timeline.of(store).find(id));
  if (missing.length === 0) return;
  const check = new IntegrityCheck(store);
  if (missing.some((checkpoint) => check.damageIn(checkpoint, store.summary().head ?? undefined) !== null))
    throw new Refusal('plan-changed', 'Clean-up has run meanwhile. Nothing was written.', 'Run the command again.');
  appendFlushed(missing.map((each) => ({ ...each, prompt: undefined, anchor: undefined, conversation: undefined })));
}
