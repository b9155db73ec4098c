import type { ScanOptions } from '../../adapters/workspace/scanner.ts';
import { TooLarge } from '../../adapters/workspace/too-large.ts';
import type { ProjectWatcher } from '../../adapters/workspace/watchers/project-watcher.ts';
import { DamagedObject } from '../../store/objects.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Context } from './context.ts';
import { forgetTooLarge, rememberTooLarge } from './over-limit.ts';

export interface SnapshotOptions extends Partial<Omit<ScanOptions, 'config' | 'hints'>> {
  /** Its file events say what to look at. Only a snapshot may use them up, since many hooks take none. */
  readonly watcher?: Pick<ProjectWatcher, 'during'>;
}

function scan({ scanner, store, config }: Context, { watcher, ...options }: SnapshotOptions): Snapshot {
  const edited = [...store.summary().edited.map(({ path }) => path), ...(options.edited ?? [])];
  const look = (hints?: ScanOptions['hints']) => scanner.snapshot({ ...options, config, edited, hints });
  const snapshot = watcher ? watcher.during(look) : look();
  // Reading it back throws `DamagedObject` if the store has lost an object that the scanner took to be there.
  store.snapshots.view(snapshot);
  store.trees.read(snapshot.tree);
  return snapshot;
}

/**
 * A snapshot of the files as they are now. It includes the ignored files that agents have edited, and `options.edited`.
 */
export function takeSnapshot(project: Context, options: SnapshotOptions = {}): Snapshot {
  try {
    const snapshot = scan(project, options);
    forgetTooLarge(project);
    return snapshot;
  } catch (error) {
    if (error instanceof TooLarge) rememberTooLarge(project, error);
    if (!(error instanceof DamagedObject)) throw error;
    // The scanner's cache names an object that the store has lost. A scan without the cache stores it again.
    project.scanner.distrust();
    return scan(project, options);
  }
}
