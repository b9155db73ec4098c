// Brings the store's readable git history up to the journal's end. It is a view: all of it can be built again.

import fs from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { listFolder, makePrivateFolder, replaceFile } from '../../base/files.ts';
import { readState, writeState } from '../../base/saved-state.ts';
import { Timeline } from '../../model/timeline.ts';
import { completionOf, isLocal } from '../../store/checkpoint-facts.ts';
import { commitIndexFile, setRef, signature } from '../../store/commits.ts';
import type { Archive, Entry } from '../../store/entries.ts';
import { OBJECT_ID } from '../../store/ids.ts';
import type { ObjectId } from '../../store/object-id.ts';
import type { Store } from '../../store/store.ts';
import { currentBranch } from '../../store/summary.ts';
import type { Context } from '../core/context.ts';
import { appendEntries } from '../core/transaction.ts';
import { archiveConversations } from './archive.ts';
import type { BranchTip, RefUpdate } from './commit-builder.ts';
import { CommitBuilder, NeedsWholeJournal } from './commit-builder.ts';

/**
 * Where the last update found no turn going on. Each update starts there again, since a commit that is made a second
 * time is the same commit.
 */
const BOOKMARK = z.object({
  /** The journal's inode, and how much of it lies before the bookmark. */
  inode: z.number(),
  offset: z.number(),
  lines: z.array(
    z.tuple([
      z.string(),
      z.object({
        commit: OBJECT_ID,
        files: OBJECT_ID,
        conversation: z.optional(OBJECT_ID),
        transcript: z.optional(OBJECT_ID),
      }),
    ]),
  ),
  /** How many of the commits after the bookmark the reflog has already. */
  logged: z.number(),
  /** Each session's latest copy. */
  archives: z.array(z.tuple([z.string(), OBJECT_ID])),
});
type Bookmark = z.infer<typeof BOOKMARK>;

const bookmarkFile = (store: Store): string => store.cachePath('history.json');

/** Makes the next update start from nothing. */
export function discardHistory(store: Store): void {
  for (const path of [bookmarkFile(store), commitIndexFile(store), join(store.place.folder, 'logs')])
    fs.rmSync(path, { recursive: true, force: true });
  for (const name of listFolder(join(store.place.folder, 'refs/heads')))
    fs.rmSync(join(store.place.folder, 'refs/heads', name), { force: true });
}

function append(file: string, text: string): void {
  makePrivateFolder(dirname(file));
  fs.appendFileSync(file, text, { mode: 0o600 });
}

function writeReflog(store: Store, moves: readonly RefUpdate[]): void {
  for (const { branch, from = '0'.repeat(40), to, checkpoint, subject } of moves) {
    const line = `${from} ${to} ${signature('rewind-tui', checkpoint.time)}\t${completionOf(checkpoint)?.kind ?? 'commit'}: ${subject}\n`;
    for (const ref of ['HEAD', `refs/heads/${branch}`]) append(join(store.place.folder, 'logs', ref), line);
  }
}

function moveRefs(store: Store, lines: ReadonlyMap<string, BranchTip>, moves: readonly RefUpdate[]): void {
  append(commitIndexFile(store), moves.map(({ to, checkpoint }) => `${to} ${checkpoint.id}\n`).join(''));
  for (const [branch, { commit }] of lines) {
    if (moves.some((move) => move.branch === branch)) setRef(store, `refs/heads/${branch}`, commit);
  }
  replaceFile(join(store.place.folder, 'HEAD'), `ref: refs/heads/${currentBranch(store.summary())}\n`, { flush: true });
}

/** Copies the conversations that have grown into the store, and returns every copy among the entries or new. */
async function archiveNew(
  project: Context,
  entries: readonly Entry[],
  latest: Map<string, ObjectId>,
): Promise<Archive[]> {
  const known = entries.filter((entry) => entry.type === 'archive');
  for (const { session, tree } of known) latest.set(session, tree);
  const archived = new Set(known.map(({ checkpoint }) => checkpoint));
  const local = entries.filter((entry) => entry.type === 'checkpoint').filter(isLocal);
  const fresh = local.slice(local.findLastIndex(({ id }) => archived.has(id)) + 1);
  const added = archiveConversations(project.store, fresh, latest);
  if (added.length > 0) await appendEntries(project, added);
  return [...known, ...added];
}

async function appendCommits(project: Context, inode: number, from: Bookmark | undefined): Promise<void> {
  const { store } = project;
  if (!from) discardHistory(store);
  const located = Timeline.of(store).entriesFrom(from?.offset);
  const latest = new Map(from?.archives);
  const archives = await archiveNew(
    project,
    located.map(({ entry }) => entry),
    latest,
  );

  const builder = new CommitBuilder(
    store,
    new Map(archives.map((archive) => [archive.checkpoint, archive])),
    from?.lines,
  );
  let idle = { offset: from?.offset ?? 0, lines: [...builder.lines], moves: 0 };
  for (const { entry, end } of located) {
    if (entry.type === 'branch-deleted') builder.deleteBranch(entry.name);
    // One whose files have been lost to damage cannot be a commit.
    else if (entry.type === 'checkpoint' && isLocal(entry) && store.objects.tryRead(entry.tree)) builder.add(entry);
    if (builder.isIdle) idle = { offset: end, lines: [...builder.lines], moves: builder.moves.length };
  }
  const settled = builder.moves.length;
  writeReflog(store, builder.moves.slice(from?.logged));
  // A later update replaces these last commits, so the reflog must not name them.
  builder.finish();
  moveRefs(store, builder.lines, builder.moves.slice(from?.logged));
  const { offset, lines } = idle;
  const bookmark: Bookmark = { inode, offset, lines, logged: settled - idle.moves, archives: [...latest].slice(-50) };
  writeState(bookmarkFile(store), bookmark);
}

/** With the upkeep lock held. */
export async function updateHistoryNow(project: Context): Promise<void> {
  const { store, config } = project;
  if (!config['history.enabled']) return;
  const { ino, size } = fs.statSync(store.journal.file);
  const saved = readState(bookmarkFile(store), BOOKMARK);
  const isUsable =
    saved?.inode === ino &&
    saved.offset <= size &&
    saved.lines.every(([, { commit }]) => store.objects.tryRead(commit));
  try {
    await appendCommits(project, ino, isUsable ? saved : undefined);
  } catch (error) {
    if (!(error instanceof NeedsWholeJournal)) throw error;
    await appendCommits(project, ino, undefined);
  }
}

export const updateHistory = (project: Context): Promise<void> =>
  project.store.withUpkeepLock(() => updateHistoryNow(project));
