import { DamagedObject } from '../../store/objects.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Context } from '../core/context.ts';
import { type SnapshotOptions, takeSnapshot } from '../core/take-snapshot.ts';
import { askRecorder, type Rigour } from './ask.ts';

interface PresentFiles {
  readonly snapshot: Snapshot;
  readonly files: number;
  /** This process has looked at every file itself, so its scanner knows them. */
  readonly isOwnScan: boolean;
}

/** Null when there is no recorder, or its snapshot cannot be used. */
function fromRecorder(project: Context, rigour: Rigour, edited: readonly string[]): PresentFiles | null {
  // The recorder does not know of damage that this process has found, so it would reuse the damaged objects.
  if (project.scanner.hasFoundDamage) return null;
  const answer = askRecorder(project, rigour, edited);
  if (!answer) return null;
  try {
    project.store.snapshots.view(answer.snapshot);
    return { ...answer, isOwnScan: false };
  } catch (error) {
    if (error instanceof DamagedObject) return null;
    throw error;
  }
}

/** The files as they are now, for a command: from the recorder if there is one, and otherwise from a scan. */
export function presentFiles(project: Context, rigour: Rigour, options: SnapshotOptions = {}): PresentFiles {
  const known = fromRecorder(project, rigour, [...(options.edited ?? [])]);
  if (known) return known;
  const snapshot = takeSnapshot(project, options);
  return { snapshot, files: project.scanner.root?.files ?? 0, isOwnScan: true };
}
