// The recorder answers a hook before it flushes, so after a power cut the journal's last lines may name objects that
// never reached the disk. Each writer looks for that before it adds to the journal.

import fs from 'node:fs';
import { makePrivateFolder } from '../../base/files.ts';
import { count } from '../../base/text.ts';
import type { Checkpoint } from '../../store/entries.ts';
import { IntegrityCheck } from '../../store/integrity.ts';
import { decodeEntry, type Located } from '../../store/journal.ts';
import { recordProblem } from '../../store/problems.ts';
import type { JournalWriter, Store } from '../../store/store.ts';
import type { Context } from '../context.ts';
import { takeSnapshot } from './take-snapshot.ts';

/** When nothing says how much was flushed. Far more than a recorder ever has outstanding. */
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
    ({ entry }) => entry.begins || entry.completes || check.damageIn(entry, trusted) === null,
  );
  return sound === -1 ? doubtful : doubtful.slice(0, sound);
}

function* linesWithout(store: Store, dropped: readonly Located<Checkpoint>[]): Generator<Buffer> {
  const ids = new Set<string | null>(dropped.map(({ entry }) => entry.id));
  const aside = store.localPath('dropped-entries.jsonl');
  makePrivateFolder(store.localPath(''));
  for (const { bytes, start } of store.journal.lines()) {
    const line = Buffer.concat([bytes, Buffer.from('\n')]);
    const entry = start >= (dropped.at(-1)?.start ?? 0) ? decodeEntry(bytes) : null;
    if (
      entry &&
      entry !== 'unknown' &&
      ids.has('checkpoint' in entry ? entry.checkpoint : 'id' in entry ? entry.id : null)
    )
      fs.appendFileSync(aside, line, { mode: 0o600 });
    else yield line;
  }
}

/** Returns how many checkpoints had to go. */
export function repairTail(project: Context, writer: JournalWriter): number {
  const { host, store, scanner } = project;
  const flushed = store.flushedLength();
  if (
    flushed === fs.statSync(store.journal.file, { throwIfNoEntry: false })?.size ||
    brokenTail(store, flushed).length === 0
  )
    return 0;
  // Whatever the project still has can simply be stored again.
  scanner.distrust();
  takeSnapshot(project);
  const dropped = brokenTail(store, flushed);
  if (dropped.length === 0) return 0;
  writer.rewriteJournal(linesWithout(store, dropped));
  const message = `The last ${count(dropped.length, 'checkpoint')} had not fully reached the disk, so the journal was taken back to the one before.`;
  recordProblem(host, { folder: store.project, message });
  return dropped.length;
}
