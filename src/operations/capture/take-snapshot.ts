import type { ScanOptions } from '../../adapters/workspace/scanner.ts';
import { DamagedObject } from '../../store/objects.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Context } from '../context.ts';

export type SnapshotOptions = Partial<Omit<ScanOptions, 'config'>>;

/** The files as they are now, with every edited file so far and those in `options.edited`. */
export function takeSnapshot({ scanner, store, config }: Context, options: SnapshotOptions = {}): Snapshot {
  const edited = [...store.summary().edited.map(({ path }) => path), ...(options.edited ?? [])];
  const scan = () => {
    const snapshot = scanner.snapshot({ ...options, config, edited });
    store.snapshots.view(snapshot);
    store.trees.read(snapshot.tree);
    return snapshot;
  };
  try {
    return scan();
  } catch (error) {
    if (!(error instanceof DamagedObject)) throw error;
    // The stat cache vouched for something that the store has lost. Reading everything again stores it anew.
    scanner.distrust();
    return scan();
  }
}
