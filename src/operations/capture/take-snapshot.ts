import type { ScanOptions } from '../../adapters/workspace/scanner.ts';
import { TooLarge } from '../../adapters/workspace/too-large.ts';
import { DamagedObject } from '../../store/objects.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Context } from '../context.ts';
import { noteTooLarge, noteWithinLimit } from './over-limit.ts';

export type SnapshotOptions = Partial<Omit<ScanOptions, 'config'>>;

function scan({ scanner, store, config }: Context, options: SnapshotOptions): Snapshot {
  const edited = [...store.summary().edited.map(({ path }) => path), ...(options.edited ?? [])];
  const snapshot = scanner.snapshot({ ...options, config, edited });
  store.snapshots.view(snapshot);
  store.trees.read(snapshot.tree);
  return snapshot;
}

/** The files as they are now, with every edited file so far and those in `options.edited`. */
export function takeSnapshot(project: Context, options: SnapshotOptions = {}): Snapshot {
  try {
    const snapshot = scan(project, options);
    noteWithinLimit(project);
    return snapshot;
  } catch (error) {
    if (error instanceof TooLarge) noteTooLarge(project, error);
    if (!(error instanceof DamagedObject)) throw error;
    // The stat cache vouched for something that the store has lost. Reading everything again stores it anew.
    project.scanner.distrust();
    return scan(project, options);
  }
}
