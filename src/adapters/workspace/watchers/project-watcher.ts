import type fs from 'node:fs';
import type { Hints } from '../walk.ts';

/** What file events tell the recorder about a project. */
export interface ProjectWatcher {
  /** Called for each event, with the project path that it is about. */
  onEvent: ((path: string) => void) | undefined;
  /** The project's folder has a watch. */
  readonly hasRoot: boolean;
  /** No folder is left without a watch. */
  readonly isComplete: boolean;
  /** Events can stand in for a scan. */
  readonly isReliable: boolean;
  /** Returns once every event from before the call has been seen, or it is known that all must be scanned. */
  catchUp(): Promise<void>;
  /** Has the next scan look at every file. */
  distrust(): void;
  /** Runs a scan with what is known, and renews the watches. */
  during<T>(scan: (hints: Hints | undefined) => T): T;
  close(): void;
}

/** Tells a folder from a later one of the same name. */
export const folderIdentity = ({ dev, ino, birthtimeMs }: fs.Stats): string => `${dev}:${ino}:${birthtimeMs}`;
