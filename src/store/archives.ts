// The store's own copies of transcripts. Each is cut into pieces at fixed places, so that a session shares all but its
// last piece with its earlier copies, and a fork with its original.

import fs from 'node:fs';
import { join } from 'node:path';
import { listFolder, makePrivateFolder, readAt, replaceFile, withOpen } from '../base/files.ts';
import { linesForward } from '../base/lines.ts';
import { isSafeName } from '../base/project-paths.ts';
import type { Archive } from './entries.ts';
import type { SessionId } from './ids.ts';
import type { ObjectId } from './object-id.ts';
import { digest, hashObject } from './object-id.ts';
import type { ObjectStore, Store } from './store.ts';
import type { Item } from './trees.ts';
import { PLAIN } from './trees.ts';

const PIECE = 128 * 1024;
const nameAt = (offset: number): string => `${String(offset).padStart(12, '0')}.jsonl`;
const offsetOf = (name: string): number => Number.parseInt(name, 10);

/** Where the copy of a session that was overwritten is kept. The name comes from the journal, so it is not trusted. */
export const backupPath = (store: Store, name: string): string =>
  join(store.place.folder, 'backups', isSafeName(name) ? name : '-');

export function latestArchive(store: Store, session: SessionId): Archive | undefined {
  for (const archive of store.journal.ofType('archive')) if (archive.session === session) return archive;
  return undefined;
}

/**
 * The pieces of an earlier copy without its last, which may have grown. Empty if the file has been rewritten since,
 * which is judged by comparing the last but one.
 */
function reusable(store: ObjectStore, file: string, earlier: ObjectId | undefined): [string, Item][] {
  const pieces = earlier && store.objects.tryRead(earlier) ? [...store.trees.read(earlier)] : [];
  const [[name, item] = [], [next] = []] = pieces.slice(-2);
  if (!name || !item || !next) return [];
  const bytes = withOpen(file, 'r', (fd) => readAt(fd, offsetOf(name), offsetOf(next) - offsetOf(name)));
  return hashObject('blob', bytes) === item.id ? pieces.slice(0, -1) : [];
}

/**
 * Copies a transcript, reading only its end if `earlier` holds the rest. The `from` that it returns is the offset at
 * which it began to read: the start of a line, with nothing new before it. A last line with no ending may be
 * half written, and is left out unless `keepsLastPart` is set.
 */
export function packTranscript(
  store: ObjectStore,
  file: string,
  earlier?: ObjectId,
  edit = (line: Buffer) => line,
  keepsLastPart = false,
): { tree: ObjectId; from: number } {
  const pieces = reusable(store, file, earlier);
  const from = offsetOf(pieces.pop()?.[0] ?? '0');
  let start = from;
  let lines: Buffer[] = [];
  const close = (end: number): void => {
    if (lines.length > 0)
      pieces.push([nameAt(start), { mode: PLAIN, id: store.objects.write('blob', Buffer.concat(lines)) }]);
    start = end;
    lines = [];
  };
  for (const { bytes, end, complete } of linesForward(file, from, Infinity)) {
    if (complete) lines.push(edit(bytes), Buffer.from('\n'));
    else if (keepsLastPart) lines.push(bytes);
    // A fork changes the first line, which must not shift all the pieces after it.
    if (start === 0 || end - start >= PIECE) close(end);
  }
  close(0);
  return { tree: store.trees.write(pieces), from };
}

/** Whether a transcript has only grown since it was copied, going by the copy's last piece. */
export function hasGrownFrom(store: ObjectStore, file: string, tree: ObjectId): boolean {
  const [name, item] = [...store.trees.read(tree)].at(-1) ?? [];
  const piece = item && store.objects.tryRead(item.id);
  return !!name && !!piece && withOpen(file, 'r', (fd) => readAt(fd, offsetOf(name), piece.length)).equals(piece);
}

/** Returns a file that holds the transcript. It is a cache, which has the latest copy of each thing and which clean-up empties. */
export function unpackArchive(store: Store, tree: ObjectId, copyOf: string): string {
  const [folder, own] = [store.cachePath('transcripts'), `${digest(copyOf)}-`];
  const file = join(folder, `${own}${tree}.jsonl`);
  if (fs.existsSync(file)) return file;
  makePrivateFolder(folder);
  for (const name of listFolder(folder)) if (name.startsWith(own)) fs.rmSync(join(folder, name), { force: true });
  replaceFile(file, (fd) => {
    for (const { id } of store.trees.read(tree).values()) fs.writeFileSync(fd, store.objects.read(id));
  });
  return file;
}
