// The recorder answers a hook before it flushes, so after a power cut the journal's last lines may name objects that
// never reached the disk. Each writer looks for that before it adds to the journal.

import fs from 'node:fs';
import { makePrivateFolder } from '../../base/files.ts';
import { count } from '../../base/text.ts';
import { completionOf, intentOf } from '../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../store/entries.ts';
import { IntegrityCheck } from '../../store/integrity.ts';
import type { Located } from '../../store/journal.ts';
import { decodeEntry, withNewline } from '../../store/journal-line.ts';
import { recordProblem } from '../../store/problems.ts';
import type { JournalWriter, Store } from '../../store/store.ts';
import type { Context } from './context.ts';
import { takeSnapshot } from './take-snapshot.ts';

/**
 * How many checkpoints to check if the flushed length is not known. A recorder never has nearly this many unflushed.
 */
const CHECKED_WHEN_UNKNOWN = 20;

/** The checkpoints at the journal's very end that cannot be restored, newest first. */
function brokenTail(store: Store, flushed: number | null): Located<Checkpoint>[] {
  const doubtful: Located<Checkpoint>[] = [];
  let trusted: Checkpoint | undefined;
  for (const located of store.journal.newestFirst()) {
    trusted = located.entry;
    if (flushed === null ? doubtful.length >= CHECKED_WHEN_UNKNOWN : located.end <= flushed) break;
    doubtful.push(located);
    trusted = undefined;
  }
  const check = new IntegrityCheck(store);
  // An operation's checkpoints are flushed before it goes on, so damage to them has another cause.
  const sound = doubtful.findIndex(
    ({ entry }) => intentOf(entry) || completionOf(entry) || check.damageIn(entry, trusted) === null,
  );
  return sound === -1 ? doubtful : doubtful.slice(0, sound);
}

export const droppedEntriesFile = (store: Store): string => store.localPath('dropped-entries.jsonl');

/** Keeps a copy of a line that is about to be taken out of the journal. */
export function keepDroppedLine(store: Store, line: Buffer): void {
  makePrivateFolder(store.localPath(''));
  fs.appendFileSync(droppedEntriesFile(store), withNewline(line), { mode: 0o600 });
}

/** The checkpoint that a line records or refers to. */
function checkpointIn(line: Buffer): string | null {
  const entry = decodeEntry(line);
  if (!entry || entry === 'unknown') return null;
  if ('checkpoint' in entry) return entry.checkpoint;
  return 'id' in entry ? entry.id : null;
}

function* linesWithout(store: Store, dropped: readonly Located<Checkpoint>[]): Generator<Buffer> {
  const ids = new Set<string | null>(dropped.map(({ entry }) => entry.id));
  const firstDropped = dropped.at(-1)?.start ?? 0;
  for (const { bytes, start } of store.journal.lines()) {
    if (start >= firstDropped && store.journal.isOwn(bytes) && ids.has(checkpointIn(bytes)))
      keepDroppedLine(store, bytes);
    else yield withNewline(bytes);
  }
}

export function repairTail(project: Context, writer: JournalWriter): void {
  const { host, store, scanner } = project;
  const flushed = store.flushedLength();
  const isAllFlushed = flushed === fs.statSync(store.journal.file, { throwIfNoEntry: false })?.size;
  if (isAllFlushed || brokenTail(store, flushed).length === 0) return;
  // A scan without the cache stores every file again, which restores the lost objects that the project still has.
  scanner.distrust();
  takeSnapshot(project);
  const dropped = brokenTail(store, flushed);
  if (dropped.length === 0) return;
  writer.rewriteJournal(linesWithout(store, dropped));
  const message = `The last ${count(dropped.length, 'checkpoint')} had not fully reached the disk, so the journal was taken back to the one before.`;
  recordProblem(host, { folder: store.project, message });
}
