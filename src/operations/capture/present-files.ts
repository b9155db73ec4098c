import { DamagedObject } from '../../store/objects.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Context } from '../context.ts';
import { askRecorder, type Rigour } from './ask-recorder.ts';
import { type SnapshotOptions, takeSnapshot } from './take-snapshot.ts';

export interface PresentFiles {
  readonly snapshot: Snapshot;
  readonly files: number;
  /** This process has looked at every file itself, so its scanner knows them. */
  readonly isOwnScan: boolean;
}

/** The files as they are now, for a command: from the recorder if that can tell, and otherwise from a scan. */
export function presentFiles(project: Context, rigour: Rigour, options: SnapshotOptions = {}): PresentFiles {
  const { store, scanner } = project;
  // The recorder would go on vouching for what this process has found to be damaged.
  const told = scanner.hasFoundDamage ? null : askRecorder(project, rigour, [...(options.edited ?? [])]);
  try {
    if (told) store.snapshots.view(told.snapshot);
    if (told) return { ...told, isOwnScan: false };
  } catch (error) {
    if (!(error instanceof DamagedObject)) throw error;
  }
  const snapshot = takeSnapshot(project, options);
  return { snapshot, files: scanner.root?.files ?? 0, isOwnScan: true };
}
