import { Refusal } from '../../base/errors.ts';
import { withActions } from '../../base/hint.ts';
import type { Host } from '../../base/host.ts';
import { Timeline } from '../../model/timeline.ts';
import type { Pin } from '../../store/entries.ts';
import { MAIN } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import { shortId } from '../../store/ids.ts';
import type { Store } from '../../store/store.ts';
import type { Context } from '../core/context.ts';
import { transact } from '../core/transaction.ts';
import { recordVirtual, virtualUpTo } from '../core/virtual-checkpoints.ts';

/** Any text will do, unless it would be read as another kind of reference, or is taken. */
export function checkPinName(store: Store, name: string, forCheckpoint?: CheckpointId): void {
  if (name.trim() === '' || name.length > 200 || /^(HEAD(~\d*)?$|@\{|sha1:|ws:)/.test(name)) {
    throw new Refusal(
      'invalid',
      `"${name}" cannot name a pin.`,
      'Choose a short name that does not look like a reference.',
    );
  }
  if (name === MAIN || store.summary().branches.some((branch) => branch.name === name))
    throw new Refusal('already-exists', `"${name}" is the name of a branch.`, 'Choose another name.');
  const taken = store.summary().pins.find((pin) => pin.name === name && pin.checkpoint !== forCheckpoint);
  if (taken) {
    throw new Refusal(
      'already-exists',
      `The pin "${name}" is already on ${shortId(taken.checkpoint)}.`,
      withActions`Choose another name, or first ${'unpin'} to free that one.`,
    );
  }
}

export function pinEntry(host: Host, name: string, checkpoint: CheckpointId | null): Pin {
  return { type: 'pin', name, checkpoint, time: new Date(host.now()).toISOString() };
}

export function pin(project: Context, name: string, checkpoint: CheckpointId): Promise<void> {
  return transact(project, (transaction) => {
    const { host, store, appendFlushed } = transaction;
    // The repair at the transaction's start, or clean-up, may have taken it since it was looked up.
    if (!Timeline.of(store).find(checkpoint)) {
      throw new Refusal(
        'damaged',
        `Checkpoint ${shortId(checkpoint)} is no longer in the store, so nothing was pinned.`,
        '`rewind-tui status` says if a crash has cost it.',
      );
    }
    checkPinName(store, name, checkpoint);
    recordVirtual(transaction, virtualUpTo(store, checkpoint));
    appendFlushed([pinEntry(host, name, checkpoint)]);
  });
}

/** Returns the checkpoint that had the name. */
export function unpin(project: Context, name: string): Promise<CheckpointId> {
  return transact(project, ({ host, store, appendFlushed }) => {
    const { pins } = store.summary();
    const found = pins.find((candidate) => candidate.name === name);
    if (!found) {
      const names = pins.map((known) => known.name).join(', ');
      throw new Refusal(
        'not-found',
        `There is no pin "${name}".`,
        names ? `The pins are: ${names}.` : withActions`${'pin'} to make one.`,
      );
    }
    appendFlushed([pinEntry(host, name, null)]);
    return found.checkpoint;
  });
}
