// A reference such as `git:main` or `ws:NAME` stands for a checkpoint that no journal has. It is virtual, so that
// looking records nothing. An operation or a pin that comes to rely on it records it.

import { Refusal } from '../../base/errors.ts';
import { Timeline } from '../../model/timeline.ts';
import type { Checkpoint, ForeignCheckpoint } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import { IntegrityCheck } from '../../store/integrity.ts';
import type { Store } from '../../store/store.ts';
import type { Transaction } from './transaction.ts';

export function addVirtual(store: Store, checkpoint: ForeignCheckpoint): Checkpoint {
  const known = Timeline.of(store).find(checkpoint.id);
  if (!known) store.journal.virtual.set(checkpoint.id, checkpoint);
  return known ?? checkpoint;
}

/** A virtual checkpoint, with those that it descends from. Oldest first. */
export function virtualUpTo({ journal }: Store, id: CheckpointId | null): ForeignCheckpoint[] {
  const line: ForeignCheckpoint[] = [];
  for (let next = id && journal.virtual.get(id); next; next = next.parent && journal.virtual.get(next.parent))
    line.unshift(next);
  return line;
}

/** Only their files are recorded. The conversation of another worktree's checkpoint stays in that worktree. */
export function recordVirtual({ store, appendFlushed }: Transaction, line: readonly ForeignCheckpoint[]): void {
  for (const { id } of line) store.journal.virtual.delete(id);
  const missing = line.filter(({ id }) => !Timeline.of(store).find(id));
  if (missing.length === 0) return;
  const check = new IntegrityCheck(store);
  if (missing.some((checkpoint) => check.damageIn(checkpoint, store.summary().head ?? undefined) !== null))
    throw new Refusal('plan-changed', 'Clean-up has run meanwhile. Nothing was written.', 'Run the command again.');
  appendFlushed(missing.map((each) => ({ ...each, prompt: undefined, anchor: undefined, conversation: undefined })));
}
