// Cutting a session's own file, and the backups that make that safe.

import fs from 'node:fs';
import * as z from 'zod/mini';
import { Refusal } from '../../../base/errors.ts';
import { replaceFile, withOpen } from '../../../base/files.ts';
import { linesBackward } from '../../../base/lines.ts';
import { backupPath, packTranscript, unpackArchive } from '../../../store/archives.ts';
import type { SessionRef } from '../../../store/entries.ts';
import { sessionRefOf } from '../../../store/entries.ts';
import type { ObjectId } from '../../../store/object-id.ts';
import type { Store } from '../../../store/store.ts';
import { FOLDER, PLAIN } from '../../../store/trees.ts';
import type { InPlaceEditing, SessionBackup } from '../conversation-store.ts';
import { parseRecord, type TranscriptFormat } from './format.ts';
import { JsonlSessionReader } from './session-reader.ts';
import { readStateFiles, stateFilesAt, writeStateFiles } from './state-files.ts';
import { copyRange, writeCut } from './write-cut.ts';

const STATE_FILES = z.record(z.string(), z.string());
/** A backup of 0.2.0 is the transcript's bytes. If the session had state beside it, one more line follows, of this shape. */
const STATE_LINE = z.object({ transcriptBytes: z.number(), stateFiles: STATE_FILES });

/** Its pieces are those of the store's other copies of the session, so it takes little room. */
function writeBackup(format: TranscriptFormat, store: Store, session: SessionRef): ObjectId {
  const { tree } = packTranscript(store, session.transcript, undefined, undefined, true);
  const state = store.objects.write('blob', Buffer.from(JSON.stringify(readStateFiles(format, session))));
  return store.trees.write([
    ['transcript', { id: tree, mode: FOLDER }],
    ['state.json', { id: state, mode: PLAIN }],
  ]);
}

/** A file that begins with the transcript, or null if the backup is gone. */
function fileOf(store: Store, { file, tree }: SessionBackup): string | null {
  if (!tree) return fs.existsSync(backupPath(store, file)) ? backupPath(store, file) : null;
  const pieces = store.objects.tryRead(tree) && store.trees.read(tree).get('transcript');
  return pieces ? unpackArchive(store, pieces.id, pieces.id) : null;
}

function stateOf(store: Store, { tree }: SessionBackup, file: string): Partial<z.infer<typeof STATE_LINE>> {
  const id = tree && store.trees.read(tree).get('state.json')?.id;
  if (id) return { stateFiles: STATE_FILES.safeParse(parseRecord(store.objects.read(id))).data };
  const [last] = linesBackward(file);
  return STATE_LINE.safeParse(last && parseRecord(last.bytes)).data ?? {};
}

function restoreBackup(format: TranscriptFormat, store: Store, backup: SessionBackup): void {
  const file = fileOf(store, backup);
  if (!file) throw new Refusal('damaged', `The backup of ${backup.transcript} is gone.`);
  const { transcriptBytes = fs.statSync(file).size, stateFiles = {} } = stateOf(store, backup, file);
  const write = (target: number) => withOpen(file, 'r', (source) => copyRange(source, target, 0, transcriptBytes));
  replaceFile(backup.transcript, write, { flush: true });
  if (Object.keys(stateFiles).length > 0) writeStateFiles(format, backup, stateFiles);
}

export function inPlaceEditing(format: TranscriptFormat): InPlaceEditing {
  return {
    isSupported: true,
    remoteCopy: (host) => format.remoteCopy?.(host) ?? null,
    isOccupied: ({ transcript }) => fs.existsSync(transcript),
    backUp: (store, session) => writeBackup(format, store, session),
    openBackup(store, backup) {
      const file = fileOf(store, backup);
      return file === null ? null : new JsonlSessionReader(format, sessionRefOf(backup), file);
    },
    async truncate(reader, anchor) {
      if (!(reader instanceof JsonlSessionReader)) throw new Error('That session was opened by another store.');
      const cut = reader.cutAt(anchor);
      // Working out the state reads the calls that are about to be cut, so it must come before the file is overwritten.
      const state = stateFilesAt(cut, reader.session);
      writeCut(cut, reader.session.transcript);
      writeStateFiles(format, reader.session, state);
    },
    putBack: async (store, backup) => restoreBackup(format, store, backup),
  };
}
