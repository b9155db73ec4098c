// Cutting a session's own file, and the backups that make that safe.

import fs from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod/mini';
import { flushPath, makePrivateFolder, replaceFile, withOpen } from '../../../base/files.ts';
import { linesBackward } from '../../../base/lines.ts';
import { backupPath } from '../../../store/archives.ts';
import type { SessionRef } from '../../../store/entries.ts';
import type { InPlaceEditing } from '../conversation-store.ts';
import { parseRecord, type TranscriptFormat } from './format.ts';
import { JsonlSessionReader } from './session-reader.ts';
import { readStateFiles, stateFilesAt, writeStateFiles } from './state-files.ts';
import { copyRange, writeCut } from './write-cut.ts';

/** A backup is the transcript's bytes. If the session has state beside it, one more line follows, of this shape. */
const STATE_LINE = z.object({ transcriptBytes: z.number(), stateFiles: z.record(z.string(), z.string()) });

function copyStart(from: string, to: string, length: number, ending = ''): void {
  const write = (target: number) => {
    withOpen(from, 'r', (source) => copyRange(source, target, 0, length));
    fs.writeFileSync(target, ending);
  };
  replaceFile(to, write, { flush: true });
}

function writeBackup(format: TranscriptFormat, session: SessionRef, file: string): void {
  const transcriptBytes = fs.statSync(session.transcript).size;
  const stateFiles = readStateFiles(format, session);
  const ending = Object.keys(stateFiles).length > 0 ? `\n${JSON.stringify({ transcriptBytes, stateFiles })}\n` : '';
  copyStart(session.transcript, file, transcriptBytes, ending);
}

function restoreBackup(format: TranscriptFormat, session: SessionRef, file: string): void {
  const [last] = linesBackward(file);
  const state = STATE_LINE.safeParse(last && parseRecord(last.bytes)).data;
  copyStart(file, session.transcript, state?.transcriptBytes ?? fs.statSync(file).size);
  if (state) writeStateFiles(format, session, state.stateFiles);
}

export function inPlaceEditing(format: TranscriptFormat): InPlaceEditing {
  return {
    isSupported: true,
    remoteCopy: (host) => format.remoteCopy?.(host) ?? null,
    isOccupied: ({ transcript }) => fs.existsSync(transcript),
    backUp(store, session, id) {
      const name = `${id}.jsonl`;
      makePrivateFolder(dirname(backupPath(store, name)));
      writeBackup(format, session, backupPath(store, name));
      flushPath(store.folder);
      return name;
    },
    openBackup(store, { file, ...session }) {
      const path = backupPath(store, file);
      return fs.existsSync(path) ? new JsonlSessionReader(format, session, path) : null;
    },
    async truncate(reader, anchor) {
      if (!(reader instanceof JsonlSessionReader)) throw new Error('That session was opened by another store.');
      const cut = reader.cutAt(anchor);
      // Working out the state reads the calls that are about to be cut, so it must come before the file is overwritten.
      const state = stateFilesAt(cut, reader.session);
      writeCut(cut, reader.session.transcript);
      writeStateFiles(format, reader.session, state);
    },
    putBack: async (store, backup) => restoreBackup(format, backup, backupPath(store, backup.file)),
  };
}
