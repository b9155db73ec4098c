// A SQLite database is up to four files, which mean something only together. A server may be writing them as we read.
//
// A copy is sound if it is what a power cut could have left, because SQLite recovers from that:
//
// - With a write-ahead log, the database only ever gets pages that the log has too, until the log starts again under a
//   new header. So the database is read first and the log after it, and the log's header must not have changed.
// - Without one, old pages reach the journal before they are overwritten. So the journal is read after the database,
//   and the database must then still be the same.

import fs from 'node:fs';
import { isMissing } from '../../base/errors.ts';
import { readAt, withOpen } from '../../base/files.ts';
import { platform } from '../../base/platform/index.ts';
import type { OpenFile } from '../../base/platform/open-files.ts';
import { hashObject } from '../../store/object-id.ts';
import type { Item } from '../../store/trees.ts';
import {
  asUnreadable,
  type Content,
  type FileFacts,
  pathIn,
  READ_FLAGS,
  type Reading,
  readFile,
  TOO_BIG,
} from './read-file.ts';

const MAGIC = Buffer.from('SQLite format 3\0');
const SMALLEST_PAGE = 512;
const LOG_HEADER = 32;
const FRAME_HEADER = 24;
const ATTEMPTS = 4;

/** These hold data. The `-shm` is only an index of the log, which SQLite builds again. */
const LOG_ENDINGS = ['-wal', '-journal'] as const;
const SIDECAR_ENDINGS = [...LOG_ENDINGS, '-shm'] as const;

/** The database that a path would belong to by its name, which for most paths is the path itself. */
export const databaseOf = (path: string): string => path.replace(/([^/])-(wal|journal|shm)$/, '$1');

/** The database comes first. */
export const filesOfDatabase = (database: string): string[] =>
  ['', ...SIDECAR_ENDINGS].map((ending) => database + ending);

/** A process that has each of these databases open, if any has. */
export function usersOf(project: string, databases: readonly string[]): Map<string, OpenFile> {
  if (databases.length === 0) return new Map();
  const open = platform.openFiles(databases.flatMap(filesOfDatabase).map((path) => `${project}/${path}`));
  return new Map(open.map((file) => [databaseOf(file.path.slice(project.length + 1)), file]));
}

export const isDatabaseContent = (data: Buffer): boolean => data.subarray(0, MAGIC.length).equals(MAGIC);

/** A database as it would be with the transactions of its write-ahead log folded in. */
export function withLogApplied(database: Buffer, log: Buffer): Buffer {
  if (log.length < LOG_HEADER) return database;
  const pageSize = log.readUInt32BE(8);
  const salt = log.subarray(16, 24);
  const frames: Buffer[] = [];
  for (let at = LOG_HEADER; at + FRAME_HEADER + pageSize <= log.length; at += FRAME_HEADER + pageSize) {
    // One with another salt is left from before the log started again.
    if (!log.subarray(at + 8, at + 16).equals(salt)) break;
    frames.push(log.subarray(at, at + FRAME_HEADER + pageSize));
  }
  // A frame begins with its page's number. If it ends a transaction, the number of pages then follows.
  const committed = frames.slice(0, frames.findLastIndex((frame) => frame.readUInt32BE(4) > 0) + 1);
  const size = (committed.at(-1)?.readUInt32BE(4) ?? 0) * pageSize;
  if (size === 0 || size > database.length + log.length) return database;
  const folded = Buffer.concat([database], size);
  for (const frame of committed) {
    const offset = (frame.readUInt32BE(0) - 1) * pageSize;
    if (offset >= 0) frame.copy(folded, offset, FRAME_HEADER);
  }
  return folded;
}

/** Null when there is no regular file. Its times are from before the reading, so a later scan sees any change since. */
function readStart(path: string | Buffer, most: number): Content | null {
  try {
    return withOpen(path, READ_FLAGS, (fd) => {
      const stats = fs.fstatSync(fd);
      return stats.isFile() ? { data: readAt(fd, 0, Math.min(most, stats.size)), mode: stats.mode, stats } : null;
    });
  } catch (error) {
    if (isMissing(error)) return null;
    throw error;
  }
}

export function isDatabaseFile(project: string, path: string): boolean {
  try {
    const start = readStart(pathIn(project, path), MAGIC.length);
    return start !== null && isDatabaseContent(start.data);
  } catch (error) {
    asUnreadable(error);
    return false;
  }
}

interface Copy {
  readonly files: Map<string, Content | null>;
  readonly isSound: boolean;
}

function copyOnce(project: string, database: string, largest: number): Copy {
  const read = (path: string, most = largest) => readStart(pathIn(project, path), most);
  const logHeader = () => read(`${database}-wal`, LOG_HEADER)?.data.toString('hex');
  const header = logHeader();
  const main = read(database);
  const logs = LOG_ENDINGS.map((ending) => [database + ending, read(database + ending)] as const);
  const files = new Map([[database, main], ...logs]);
  const copied = files.get(`${database}-wal`)?.data.toString('hex', 0, LOG_HEADER);
  if (copied !== header || logHeader() !== header) return { files, isSound: false };
  if (header?.length === 2 * LOG_HEADER) return { files, isSound: true };
  return { files, isSound: main !== null && read(database)?.data.equals(main.data) === true };
}

/** Reads the files of one scan. Those of a database are read together, the first time that any is asked for. */
export class FileReader {
  readonly #project: string;
  readonly #largest: number;
  /** By database. A file leaves its copy once it has been handed out. */
  readonly #copies = new Map<string, Copy>();

  /** No file is ever asked for that is larger than `largest`. */
  constructor(project: string, largest: number) {
    this.#project = project;
    this.#largest = largest;
  }

  /** `size` is the file's size when it was listed. */
  read(path: string, size: number, largest: number, listed?: FileFacts): Reading {
    const database = databaseOf(path);
    const mayBelong = path === database ? size > 0 && size % SMALLEST_PAGE === 0 : !path.endsWith('-shm');
    const files = (this.#copies.get(database) ?? (mayBelong ? this.#copy(database) : undefined))?.files;
    const content = files?.get(path);
    if (content === undefined) return readFile(pathIn(this.#project, path), largest, listed);
    files?.delete(path);
    return content && content.stats.size > largest ? TOO_BIG : content;
  }

  /**
   * The databases whose copy may be unsound, given those of the last scan. `held` says what the snapshot has at a path,
   * with undefined for one that it leaves out.
   */
  doubtful(before: readonly string[], held: (path: string) => Item | null | undefined): string[] {
    // A file is still in its copy if the scan took it for unchanged or absent, and so never asked for it. If it has
    // changed since the scan looked, the snapshot holds files from two moments, which may not fit together.
    const isAsHeld = ([path, content]: [string, Content | null]) => {
      const item = held(path);
      if (item === undefined) return true;
      return item ? content !== null && hashObject('blob', content.data) === item.id : !content?.data.length;
    };
    const unsound = [...this.#copies].filter(([, { isSound, files }]) => !isSound || ![...files].every(isAsHeld));
    const unread = before.filter((database) => !this.#copies.has(database));
    return [...unread, ...unsound.map(([database]) => database)].filter(held).sort();
  }

  #copy(database: string): Copy | undefined {
    if (!isDatabaseFile(this.#project, database)) return undefined;
    try {
      let copy = copyOnce(this.#project, database, this.#largest);
      for (let attempt = 1; attempt < ATTEMPTS && !copy.isSound; attempt++)
        copy = copyOnce(this.#project, database, this.#largest);
      this.#copies.set(database, copy);
      return copy;
    } catch (error) {
      asUnreadable(error);
      // Its files are then read one by one, and nothing says that they fit together.
      const copy = { files: new Map(), isSound: false };
      this.#copies.set(database, copy);
      return copy;
    }
  }
}
