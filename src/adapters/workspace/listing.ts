// What a scan remembers of one folder. Files are packed into one buffer a folder, because a project may have 200,000.

import type fs from 'node:fs';
import { childPath } from '../../base/project-paths.ts';
import type { ObjectId } from '../../store/object-id.ts';
import { objectIdAt } from '../../store/object-id.ts';
import type { FileStamp } from '../../store/private-files.ts';
import type { FolderNote } from '../../store/snapshot.ts';
import type { Item } from '../../store/trees.ts';
import { type FileFacts, modeOf } from './read-file.ts';

export interface Listing {
  /** The keys of the ignore rules that its names were judged by: those around the folder, and those inside it. */
  readonly outerKey: string;
  readonly key: string;
  /** The folder's own inode and times. While they stay the same, so do the names in it. */
  readonly stamp: string;
  /** The names that are neither ignored nor folders, joined by `/`. Each has a record. */
  readonly names: string;
  readonly records: Buffer;
  /** The ignored names, joined by `/`. A folder's ends in NUL. */
  readonly ignored: string;
  readonly folders: ReadonlyMap<string, Listing>;
  /** It holds hard links, which can change without any event in this folder. */
  readonly linked: boolean;
  /** Events are not enough here or somewhere below: there are hard links, or a repository with its index. */
  readonly volatile: boolean;
  /** Totals, with all the folders below. */
  readonly files: number;
  readonly bytes: number;
  note: FolderNote;
  /** Null when it holds no captured file. Undefined until the scan has read its files. */
  tree: ObjectId | null | undefined;
}

export const splitNames = (joined: string): string[] => (joined === '' ? [] : joined.split('/'));

export function listingAt(root: Listing | undefined, folder: string): Listing | undefined {
  return splitNames(folder).reduce<Listing | undefined>((listing, name) => listing?.folders.get(name), root);
}

/** The outermost ignored paths that a scan met. */
export function ignoredIn(listing: Listing | undefined, folder = ''): { path: string; isFolder: boolean }[] {
  const own = splitNames(listing?.ignored ?? '').map((name) => ({
    path: childPath(folder, name.replace('\0', '')),
    isFolder: name.endsWith('\0'),
  }));
  return [
    ...own,
    ...[...(listing?.folders ?? [])].flatMap(([name, child]) => ignoredIn(child, childPath(folder, name))),
  ];
}

/**
 * A record is a file's size, mtime, ctime and inode as doubles, then its mode and its blob's id, at the offsets below.
 */
export const RECORD_SIZE = 56;
const [SIZE, MODIFIED, CHANGED, INODE, MODE, ID] = [0, 8, 16, 24, 32, 36];

/**
 * A clock has ticks, and a file can be written twice within one without its times showing it. So times are trusted only
 * once they are older than a tick: two seconds on file systems that keep whole seconds, and far less on the others.
 */
export function hasSettled(stats: fs.Stats, scanStarted: number): boolean {
  return scanStarted - stats.ctimeMs > (stats.ctimeMs % 1000 === 0 ? 2500 : 50);
}

/** Empty while the folder's times cannot be trusted. Those that were trusted once still are, if the clock is set back. */
export function folderStamp(stats: fs.Stats, scanStarted: number, trusted: string | undefined): string {
  const stamp = `${stats.ino}:${stats.mtimeMs}:${stats.ctimeMs}`;
  return stamp === trusted || hasSettled(stats, scanStarted) ? stamp : '';
}

/**
 * Whether a file is still as its record says. This runs for every file, mostly before V8 has optimised it. So it takes
 * a `DataView`, which is quick from the start where a `Buffer` is not.
 */
export function recordMatches(records: DataView, index: number, stats: FileFacts): boolean {
  const at = index * RECORD_SIZE;
  return (
    records.getFloat64(at + CHANGED, true) === stats.ctimeMs &&
    records.getFloat64(at + MODIFIED, true) === stats.mtimeMs &&
    records.getFloat64(at + SIZE, true) === stats.size &&
    records.getFloat64(at + INODE, true) === stats.ino &&
    records.getUint32(at + MODE, true) === modeOf(stats)
  );
}

/** Null unless the record has the file's content. */
export function storedSize(records: DataView, index: number): number | null {
  const at = index * RECORD_SIZE;
  return records.getUint32(at + MODE, true) === 0 ? null : records.getFloat64(at + SIZE, true);
}

export function writeRecord(records: Buffer, index: number, stats: fs.Stats, id: ObjectId, settled: boolean): void {
  const at = index * RECORD_SIZE;
  records.writeDoubleLE(stats.size, at + SIZE);
  records.writeDoubleLE(stats.mtimeMs, at + MODIFIED);
  records.writeDoubleLE(settled ? stats.ctimeMs : -1, at + CHANGED);
  records.writeDoubleLE(stats.ino, at + INODE);
  records.writeUInt32LE(modeOf(stats), at + MODE);
  records.write(id, at + ID, 'hex');
}

export function copyRecord(from: Buffer, fromIndex: number, to: Buffer, toIndex: number): void {
  from.copy(to, toIndex * RECORD_SIZE, fromIndex * RECORD_SIZE, (fromIndex + 1) * RECORD_SIZE);
}

/** Null for a blank record: a file that was skipped, or had gone by the time it was read. */
export function recordedItem(records: Buffer, index: number): Item | null {
  const at = index * RECORD_SIZE;
  const mode = records.readUInt32LE(at + MODE);
  return mode === 0 ? null : { mode, id: objectIdAt(records, at + ID) };
}

export function clearRecord(records: Buffer, index: number): void {
  records.fill(0, index * RECORD_SIZE, (index + 1) * RECORD_SIZE);
}

/** Leaves only the file's size and time in its record, which then matches no file. */
export function markUnread(records: Buffer, index: number, { size, modified }: FileStamp): void {
  clearRecord(records, index);
  records.writeDoubleLE(modified, index * RECORD_SIZE + MODIFIED);
  records.writeDoubleLE(size, index * RECORD_SIZE + SIZE);
  records.writeDoubleLE(-1, index * RECORD_SIZE + CHANGED);
}

/** Null for a blank record. */
export function recordedSize(records: Buffer, index: number): number | null {
  const at = index * RECORD_SIZE;
  const isBlank = records.readUInt32LE(at + MODE) === 0 && records.readDoubleLE(at + CHANGED) === 0;
  return isBlank ? null : records.readDoubleLE(at + SIZE);
}

export function recordedStamp(records: Buffer, index: number): FileStamp {
  const at = index * RECORD_SIZE;
  return { size: records.readDoubleLE(at + SIZE), modified: records.readDoubleLE(at + MODIFIED) };
}
