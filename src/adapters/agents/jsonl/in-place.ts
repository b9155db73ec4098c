// Cutting a session's own file, and the backups that make that safe.

import fs from 'node:fs';
import { dirname } from 'node:path';
import { flushPath, makePrivateFolder, replaceFile } from '../../../base/files.ts';
import { linesForward } from '../../../base/lines.ts';
import { backupPath } from '../../../store/archives.ts';
import type { InPlaceEditing } from '../conversation-store.ts';
import type { TranscriptFormat } from './format.ts';
import { JsonlSessionReader } from './session-reader.ts';
import { writeCut } from './write-cut.ts';

function copyTranscript(from: string, to: string): void {
  const write = (fd: number) => {
    for (const { bytes, complete } of linesForward(from, 0, Infinity))
      fs.writeFileSync(fd, complete ? Buffer.concat([bytes, Buffer.from('\n')]) : bytes);
  };
  replaceFile(to, write, { flush: true });
}

export function inPlaceEditing(format: TranscriptFormat): InPlaceEditing {
  return {
    isSupported: true,
    remoteCopy: (host) => format.remoteCopy?.(host) ?? null,
    isOccupied: ({ transcript }) => fs.existsSync(transcript),
    backUp(store, { transcript }, id) {
      const name = `${id}.jsonl`;
      makePrivateFolder(dirname(backupPath(store, name)));
      copyTranscript(transcript, backupPath(store, name));
      flushPath(store.folder);
      return name;
    },
    openBackup(store, { file, ...session }) {
      const path = backupPath(store, file);
      return fs.existsSync(path) ? new JsonlSessionReader(format, session, path) : null;
    },
    async truncate(reader, anchor) {
      if (!(reader instanceof JsonlSessionReader)) throw new Error('That session was opened by another store.');
      writeCut(reader.cutAt(anchor), reader.session.transcript);
    },
    putBack: async (store, backup) => copyTranscript(backupPath(store, backup.file), backup.transcript),
  };
}
