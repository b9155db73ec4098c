// All that differs between Linux and macOS. Nothing outside this folder asks which system it is on.

import type { Environment } from '../host.ts';
import type { OpenFile } from './open-files.ts';

/** A process id alone can be reused. With its start time it names one process for good. */
export interface ProcessId {
  readonly pid: number;
  readonly started: string;
}

export interface ProcessInfo extends ProcessId {
  readonly parent: number;
  readonly group: number;
  /** The process group in the foreground of its terminal; 0 or less without one. */
  readonly foreground: number;
  /** It has been suspended, by Ctrl-z or a signal such as SIGSTOP. */
  readonly isStopped: boolean;
}

export interface OrderedEvents {
  readonly kind: 'ordered';
  queueLength(): number;
  /** How many more watches the user's programs can have, all together. */
  watchesLeft(): number;
}

export interface Platform {
  /** Null when the process has ended. */
  processInfo(pid: number): ProcessInfo | null;
  /** Each question about a process starts a program, so answers are worth keeping. */
  readonly asksByProgram: boolean;
  /** Names the set of processes whose ids mean something here. A container that shares our files has another. */
  processSpace(): string;
  /** Empty when the process has ended. */
  commandLine(pid: number): string[];
  /** When false, an argument that held a space comes back from `commandLine` in pieces. */
  readonly hasExactCommandLines: boolean;
  /** Null where the system does not tell. */
  startEnvironment(pid: number): Environment | null;
  /** The device number of a process's terminal, to compare with a `stat` of that device. */
  terminalDevice(pid: number): number | null;
  /** Whether something is mounted at a folder, as a container's project is. */
  isMountPoint(folder: string): boolean;
  /** Who has any of these files open. The paths are absolute, with links resolved. */
  openFiles(paths: readonly string[]): OpenFile[];
  /**
   * With `ordered`, each folder has a watch, and all their events come through one queue, so that they can stand in for
   * a scan. With `lossy`, one watch covers a whole tree, and its events can be late or dropped without notice.
   */
  readonly fileEvents: OrderedEvents | { readonly kind: 'lossy' };
  /**
   * With `file`, a flush covers one file, and is cheap. With `drive`, it has the drive write out all that it has been
   * handed so far, which takes many milliseconds.
   */
  readonly flushCovers: 'file' | 'drive';
}
