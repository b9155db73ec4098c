import fs from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { errorCode, isMissing } from './errors.ts';

const TEMPORARY = /^\.rewind-tui-\d+-[0-9a-z]+\.tmp$/;

/** Every file that we write and then rename has a name like this, so that leftovers are easy to recognise. */
export const temporaryName = (): string => `.rewind-tui-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`;
export const isTemporaryName = (name: string): boolean => name.charCodeAt(0) === 46 && TEMPORARY.test(name);

export function makePrivateFolder(path: string): void {
  fs.mkdirSync(path, { recursive: true, mode: 0o700 });
}

export function withOpen<T>(path: fs.PathLike, flags: string | number, use: (fd: number) => T, mode = 0o600): T {
  const fd = fs.openSync(path, flags, mode);
  try {
    return use(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** Some file systems cannot flush a folder. */
const cannotFlush = (error: unknown): boolean => errorCode(error) === 'EINVAL' || errorCode(error) === 'ENOTSUP';

/** Flushes a file's bytes, or a folder's names, to disk. */
export function flushPath(path: fs.PathLike): void {
  try {
    withOpen(path, 'r', fs.fsyncSync);
  } catch (error) {
    if (!cannotFlush(error)) throw error;
  }
}

export async function flushPathInBackground(path: fs.PathLike): Promise<void> {
  let handle: fs.promises.FileHandle | undefined;
  try {
    handle = await fs.promises.open(path, 'r');
    await handle.sync();
  } catch (error) {
    if (!isMissing(error) && !cannotFlush(error)) throw error;
  } finally {
    await handle?.close();
  }
}

export interface ReplaceOptions {
  readonly mode?: number;
  readonly flush?: boolean;
  /** How to open the new file. */
  readonly flags?: number | 'wx';
}

/** Replaces a file in one step: a reader, or a crash, sees the old content or the new. */
export function replaceFile(
  path: string,
  content: string | Buffer | ((fd: number) => void),
  { mode = 0o600, flush = false, flags = 'wx' }: ReplaceOptions = {},
): void {
  const temporary = join(dirname(path), temporaryName());
  try {
    withOpen(temporary, flags, (fd) => {
      if (typeof content === 'function') content(fd);
      else fs.writeFileSync(fd, content);
      if (mode !== 0o600) fs.fchmodSync(fd, mode);
      if (flush) fs.fsyncSync(fd);
    });
    fs.renameSync(temporary, path);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
  if (flush) flushPath(dirname(path));
}

/** The file's bytes, or null when there is no regular file there. Never blocks on a FIFO. */
export function readIfFile(path: fs.PathLike): Buffer | null {
  if (!fs.existsSync(path)) return null;
  try {
    const flags = fs.constants.O_RDONLY | fs.constants.O_NONBLOCK;
    return withOpen(path, flags, (fd) => (fs.fstatSync(fd).isFile() ? fs.readFileSync(fd) : null));
  } catch (error) {
    if (isMissing(error)) return null;
    throw error;
  }
}

export function readAt(fd: number, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  let filled = 0;
  while (filled < length) {
    const count = fs.readSync(fd, buffer, filled, length - filled, position + filled);
    if (count === 0) break;
    filled += count;
  }
  return buffer.subarray(0, filled);
}

export function listFolder(path: string): string[] {
  try {
    return fs.readdirSync(path);
  } catch (error) {
    if (isMissing(error)) return [];
    throw error;
  }
}

/** `realpath` for a path whose end may not exist. */
export function resolveLinks(path: string): string {
  const absolute = resolve(path);
  try {
    return fs.realpathSync.native(absolute);
  } catch {
    const parent = dirname(absolute);
    return parent === absolute ? absolute : join(resolveLinks(parent), basename(absolute));
  }
}

function linkTarget(file: string): string {
  const resolved = resolveLinks(file);
  const dangles = fs.lstatSync(resolved, { throwIfNoEntry: false })?.isSymbolicLink();
  return dangles ? resolve(dirname(resolved), fs.readlinkSync(resolved)) : resolved;
}

/** Writes through any link and keeps the file's mode, so that a file that is kept among dotfiles stays there. */
export function saveUserFile(file: string, text: string): void {
  const target = linkTarget(file);
  fs.mkdirSync(dirname(target), { recursive: true });
  const mode = fs.statSync(target, { throwIfNoEntry: false })?.mode ?? 0o644;
  replaceFile(target, text, { mode: mode & 0o777, flush: true });
}

/** A short text that changes whenever the file does. */
export const statsStamp = ({ ino, size, mtimeMs, ctimeMs }: fs.Stats): string => `${ino}:${size}:${mtimeMs}:${ctimeMs}`;

/** The `statsStamp` of a path, or a word that says why it has none. */
export function fileStamp(path: fs.PathLike): string {
  try {
    const stats = fs.statSync(path, { throwIfNoEntry: false });
    return stats ? statsStamp(stats) : 'missing';
  } catch {
    return 'unreadable';
  }
}

export function folderBytes(path: string): number {
  let total = 0;
  for (const name of listFolder(path)) {
    const stats = fs.lstatSync(`${path}/${name}`, { throwIfNoEntry: false });
    if (stats) total += stats.isDirectory() ? folderBytes(`${path}/${name}`) : stats.size;
  }
  return total;
}

/** Writes to a FIFO without waiting. False if nobody is reading it. With null, that is all that it finds out. */
export function sendLine(fifo: string, line: string | null): boolean {
  try {
    withOpen(
      fifo,
      fs.constants.O_WRONLY | fs.constants.O_NONBLOCK,
      (fd) => line === null || fs.writeSync(fd, `${line}\n`),
    );
    return true;
  } catch {
    return false;
  }
}

/** Null if a path can be written, or made. Otherwise it is that path, or the folder above it that is in the way. */
export function unwritablePart(path: string): string | null {
  try {
    fs.accessSync(path, fs.constants.W_OK);
    return null;
  } catch (error) {
    return errorCode(error) === 'ENOENT' ? unwritablePart(dirname(path)) : path;
  }
}
