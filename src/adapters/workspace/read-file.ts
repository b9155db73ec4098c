import fs from 'node:fs';
import { errorCode, isMissing } from '../../base/errors.ts';
import { readAt, withOpen } from '../../base/files.ts';
import { decodePath, systemPath } from '../../base/path-bytes.ts';
import { ancestors } from '../../base/project-paths.ts';
import { isLink, LINK } from '../../store/trees.ts';

export const TOO_BIG = 'too big to capture';
export const UNREADABLE = 'unreadable';
export const SPECIAL = 'not a regular file';
const UNSETTLED = 'kept changing while it was read';

export type FileFacts = Pick<fs.Stats, 'mode' | 'nlink' | 'ino' | 'size' | 'mtimeMs' | 'ctimeMs'>;

export interface Content {
  readonly data: Buffer;
  readonly mode: number;
  readonly stats: fs.Stats;
}

/** A file's content; a reason why it cannot be captured; or null when nothing is there. */
export type Reading = Content | string | null;

const ATTEMPTS = 5;
const PAGE = 4096;
const LONGEST_WRITE = 250;
export const READ_FLAGS = fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK;
const NO_THROW = { throwIfNoEntry: false } as const;

export const pathIn = (project: string, path: string): string | Buffer =>
  systemPath(path === '' ? project : `${project}/${path}`);

export const modeOf = ({ mode }: { readonly mode: number }): number => (isLink(mode) ? LINK : mode);

/**
 * What a failed read says about a file: null if it is missing, or else `UNREADABLE`. Running out of descriptors or
 * memory says nothing about the file, so that is thrown again rather than recorded.
 */
export function asUnreadable(error: unknown): string | null {
  if (isMissing(error)) return null;
  if (['EMFILE', 'ENFILE', 'ENOMEM', undefined].includes(errorCode(error))) throw error;
  return UNREADABLE;
}

/** The names that Claude Code's sandbox keeps a command from making. */
const GUARDED = /\/\.(claude\/[^/]+|(bash|zsh|ripgrep)rc|(bash_|z)?profile|git(config|modules)|idea|vscode|mcp\.json)$/;

/** While a command runs, that sandbox has an empty read-only file in the place of each. It is no part of the project. */
const isPlaceholder = (path: string | Buffer, { size, mode }: fs.Stats): boolean =>
  size === 0 && mode === (fs.constants.S_IFREG | 0o444) && GUARDED.test(path.toString());

export function statPath(path: string | Buffer): fs.Stats | string | null {
  try {
    const stats = fs.lstatSync(path, NO_THROW);
    return stats && !isPlaceholder(path, stats) ? stats : null;
  } catch (error) {
    return asUnreadable(error);
  }
}

export const nameOf = ({ name }: fs.Dirent<string | Buffer>): string =>
  typeof name === 'string' ? name : decodePath(name);

export function readFolder(path: string | Buffer): fs.Dirent<string | Buffer>[] | string | null {
  try {
    const entries = fs.readdirSync(path, { withFileTypes: true });
    if (!entries.some(({ name }) => name.includes('\ufffd'))) return entries;
    return fs.readdirSync(path, { withFileTypes: true, encoding: 'buffer' });
  } catch (error) {
    return asUnreadable(error);
  }
}

export const isCapturable = (mode: number): boolean =>
  (mode & fs.constants.S_IFMT) === fs.constants.S_IFREG || isLink(mode);

export function whyUncapturable(
  stats: { readonly mode: number; readonly size: number },
  largest: number,
): string | null {
  if (!isCapturable(stats.mode)) return SPECIAL;
  return stats.size > largest ? TOO_BIG : null;
}

function readRegular(path: string | Buffer, largest: number, known: FileFacts): Reading {
  return withOpen(path, READ_FLAGS, (fd) => {
    const data = readAt(fd, 0, known.size);
    const stats = fs.fstatSync(fd);
    const same = stats.ino === known.ino && stats.ctimeMs === known.ctimeMs && stats.mtimeMs === known.mtimeMs;
    if (!same || stats.size !== data.length) return UNSETTLED;
    // One long write sets the times as it starts, and may still be going on. Only a second reading shows that.
    const mayBeMixed = data.length > PAGE && Date.now() - stats.ctimeMs < LONGEST_WRITE;
    if (mayBeMixed && !readAt(fd, 0, data.length).equals(data)) return UNSETTLED;
    return whyUncapturable(stats, largest) ?? { data, mode: modeOf(stats), stats };
  });
}

/** Null unless it is still the regular file that was listed. */
function readAsListed(path: string | Buffer, largest: number, listed: FileFacts): Content | null {
  try {
    const reading = isLink(listed.mode) ? null : readRegular(path, largest, listed);
    return typeof reading === 'string' ? null : reading;
  } catch {
    return null;
  }
}

/** Reads a file or link without following it. The bytes are ones that the file really had, never a mix of two writes. */
export function readFile(path: string | Buffer, largest: number, listed?: FileFacts): Reading {
  const content = listed && readAsListed(path, largest, listed);
  if (content) return content;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const stats = statPath(path);
    if (stats === null || typeof stats === 'string') return stats;
    try {
      if (stats.isSymbolicLink()) return { data: fs.readlinkSync(path, 'buffer'), mode: LINK, stats };
      const reading = whyUncapturable(stats, largest) ?? readRegular(path, largest, stats);
      if (reading !== UNSETTLED) return reading;
    } catch (error) {
      return asUnreadable(error);
    }
  }
  return UNSETTLED;
}

/** The first of a path's folders that is not a real folder: a link, a file, or missing. */
export function brokenAncestor(project: string, path: string): string | undefined {
  return ancestors(path).find((folder) => {
    const stats = statPath(pathIn(project, folder));
    return stats === null || (typeof stats !== 'string' && !stats.isDirectory());
  });
}

/** Like `readFile`, for a path that no scan has vouched for. Nothing is read through a link. */
export function readProjectFile(project: string, path: string, largest: number): Reading {
  return brokenAncestor(project, path) === undefined ? readFile(pathIn(project, path), largest) : null;
}
