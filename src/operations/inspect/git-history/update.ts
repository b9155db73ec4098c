// Brings the store's readable git history up to the journal's end. It is a view: all of it can be built again.

import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { listFolder, makePrivateFolder, readState, replaceFile, writeState } from '../../../base/files.ts';
import { commitIndexFile, setRef, signature } from '../../../store/commits.ts';
import type { Entry } from '../../../store/entries.ts';
import { isLocal } from '../../../store/entries.ts';
import { decodeEntry } from '../../../store/journal.ts';
import type { ObjectId } from '../../../store/object-id.ts';
import type { Store } from '../../../store/store.ts';
import { currentBranch } from '../../../store/summary.ts';
import type { Project } from '../../context.ts';
import { appendEntries } from '../../transaction.ts';
import { archiveConversations } from './archive.ts';
import type { BuilderState } from './commit-builder.ts';
import { CommitBuilder, NeedsWholeJournal } from './commit-builder.ts';

interface Bookmark {
  /** The journal's inode, and how much of it has been taken in. */
  readonly inode: number;
  readonly offset: number;
  readonly builder: BuilderState;
  readonly archives: [session: string, tree: ObjectId][];
}

const bookmarkFile = (store: Store): string => store.cachePath('history.json');

/** Makes the next update start from nothing. */
export function discardHistory(store: Store): void {
  for (const path of [bookmarkFile(store), commitIndexFile(store), join(store.folder, 'logs')])
    fs.rmSync(path, { recursive: true, force: true });
  for (const name of listFolder(join(store.folder, 'refs/heads')))
    fs.rmSync(join(store.folder, 'refs/heads', name), { force: true });
}

function append(file: string, text: string): void {
  makePrivateFolder(dirname(file));
  fs.appendFileSync(file, text, { mode: 0o600 });
}

function publishMoves(store: Store, { lines, moves }: CommitBuilder): void {
  for (const { branch, from = '0'.repeat(40), to, checkpoint, subject } of moves) {
    const line = `${from} ${to} ${signature('rewind-tui', checkpoint.time)}\t${checkpoint.completes?.kind ?? 'commit'}: ${subject}\n`;
    for (const ref of ['HEAD', `refs/heads/${branch}`]) append(join(store.folder, 'logs', ref), line);
  }
  append(commitIndexFile(store), moves.map(({ to, checkpoint }) => `${to} ${checkpoint.id}\n`).join(''));
  for (const [branch, { commit }] of lines)
    if (moves.some((move) => move.branch === branch)) setRef(store, `refs/heads/${branch}`, commit);
  replaceFile(join(store.folder, 'HEAD'), `ref: refs/heads/${currentBranch(store.summary())}\n`, { flush: true });
}

async function takeIn(project: Project, inode: number, from: Bookmark | null): Promise<void> {
  const { store } = project;
  if (!from) discardHistory(store);
  const entries: Entry[] = [];
  let offset = from?.offset ?? 0;
  for (const { bytes, end } of store.journal.lines(offset)) {
    const entry = decodeEntry(bytes);
    if (entry && entry !== 'unknown') entries.push(entry);
    offset = end;
  }
  const known = entries.filter((entry) => entry.type === 'archive');
  const latest = new Map([...(from?.archives ?? []), ...known.map(({ session, tree }) => [session, tree] as const)]);
  const archived = new Set(known.map(({ checkpoint }) => checkpoint));
  const local = entries.filter((entry) => entry.type === 'checkpoint').filter(isLocal);
  const added = archiveConversations(store, local.slice(local.findLastIndex(({ id }) => archived.has(id)) + 1), latest);
  if (added.length > 0) await appendEntries(project, added);

  const archives = new Map([...known, ...added].map((archive) => [archive.checkpoint, archive]));
  const builder = new CommitBuilder(store, from?.builder);
  for (const entry of entries) {
    if (entry.type === 'branch-deleted') builder.deleteBranch(entry.name);
    // One whose files have been lost to damage cannot be a commit.
    else if (entry.type === 'checkpoint' && isLocal(entry) && store.objects.tryRead(entry.tree))
      builder.add(entry, archives.get(entry.id));
  }
  publishMoves(store, builder);
  writeState(bookmarkFile(store), {
    inode,
    offset,
    builder: builder.state,
    archives: [...latest].slice(-50),
  } satisfies Bookmark);
}

/** With the upkeep lock held. */
export async function updateHistoryNow(project: Project): Promise<void> {
  const { store, config } = project;
  if (!config['history.enabled']) return;
  const { ino, size } = fs.statSync(store.journal.file);
  const saved = readState<Bookmark>(bookmarkFile(store));
  const isUsable =
    saved?.inode === ino &&
    saved.offset <= size &&
    saved.builder.lines.every(([, { commit }]) => store.objects.tryRead(commit));
  try {
    await takeIn(project, ino, isUsable ? saved : null);
  } catch (error) {
    if (!(error instanceof NeedsWholeJournal)) throw error;
    await takeIn(project, ino, null);
  }
}

export const updateHistory = (project: Project): Promise<void> =>
  project.store.withUpkeepLock(() => updateHistoryNow(project));
