import { Refusal } from '../../base/errors.ts';
import type { Host } from '../../base/host.ts';
import type { Pin } from '../../store/entries.ts';
import { type CheckpointId, MAIN, shortId } from '../../store/entries.ts';
import type { Store } from '../../store/store.ts';

/** Any text will do, unless it would be read as another kind of reference, or is taken. */
export function checkPinName(store: Store, name: string, forCheckpoint?: CheckpointId): void {
  if (name.trim() === '' || name.length > 200 || /^(HEAD(~\d*)?$|@\{|sha1:|ws:)/.test(name)) {
    throw new Refusal(`"${name}" cannot name a pin.`, 'Choose a short name that does not look like a reference.');
  }
  if (name === MAIN || store.summary().branches.some((branch) => branch.name === name))
    throw new Refusal(`"${name}" is the name of a branch.`, 'Choose another name.');
  const taken = store.summary().pins.find((pin) => pin.name === name && pin.checkpoint !== forCheckpoint);
  if (taken) {
    throw new Refusal(
      `The pin "${name}" is already on ${shortId(taken.checkpoint)}.`,
      'Choose another name, or `rewind-tui unpin` it first.',
    );
  }
}

export function pinEntry(host: Host, name: string, checkpoint: CheckpointId | null): Pin {
  return { type: 'pin', name, checkpoint, time: new Date(host.now()).toISOString() };
}

export function pin(host: Host, store: Store, name: string, checkpoint: CheckpointId): Promise<void> {
  return store.withLock(() => {
    checkPinName(store, name, checkpoint);
    store.appendFlushed([pinEntry(host, name, checkpoint)]);
  });
}

/** Returns the checkpoint that had the name. */
export function unpin(host: Host, store: Store, name: string): Promise<CheckpointId> {
  return store.withLock(() => {
    const { pins } = store.summary();
    const found = pins.find((candidate) => candidate.name === name);
    if (!found) {
      const names = pins.map((known) => known.name).join(', ');
      throw new Refusal(
        `There is no pin "${name}".`,
        names ? `The pins are: ${names}.` : 'Make one with `rewind-tui pin REF NAME`.',
      );
    }
    store.appendFlushed([pinEntry(host, name, null)]);
    return found.checkpoint;
  });
}
