// The conversation store for agents that keep each session as one file of JSON lines.

import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { listFolder } from '../../../base/files.ts';
import type { Host } from '../../../base/host.ts';
import { packTranscript, unpackArchive } from '../../../store/archives.ts';
import type { SessionRef } from '../../../store/entries.ts';
import { sessionId } from '../../../store/ids.ts';
import type { ConversationStore } from '../conversation-store.ts';
import type { TranscriptFormat } from './format.ts';
import { inPlaceEditing } from './in-place.ts';
import { readTurn } from './read-turn.ts';
import { JsonlSessionReader, nameNewSession } from './session-reader.ts';
import { contextUsage, lastMessageId } from './tail.ts';
import { Transcript } from './transcript.ts';

const isRegularFile = (path: string): boolean => fs.existsSync(path) && fs.statSync(path).isFile();

function unwritableFolder({ transcript }: SessionRef): string | null {
  const folder = dirname(transcript);
  if (!fs.existsSync(folder)) return null;
  try {
    fs.accessSync(folder, fs.constants.W_OK);
    return null;
  } catch {
    return folder;
  }
}

function listSessions(agent: string, format: TranscriptFormat, host: Host, project: string) {
  if (!format.listing) return [];
  const folder = dirname(format.fileFor(host, project, sessionId('any')));
  return listFolder(folder)
    .filter((name) => name.endsWith('.jsonl'))
    .flatMap((name) => {
      const transcript = join(folder, name);
      const stats = fs.statSync(transcript, { throwIfNoEntry: false });
      if (!stats?.isFile()) return [];
      return { session: { agent, session: sessionId(basename(name, '.jsonl')), transcript }, modified: stats.mtimeMs };
    });
}

export function jsonlStore(agent: string, format: TranscriptFormat): ConversationStore {
  const locate = (session: SessionRef): string | null =>
    isRegularFile(session.transcript) ? session.transcript : (format.locate?.(session) ?? null);
  return {
    forksBetweenTurnsOnly: !format.withoutCalls,
    inPlace: format.whyNotInPlace ? { isSupported: false, reason: format.whyNotInPlace } : inPlaceEditing(format),
    locate,
    stateOf(session) {
      const file = locate(session);
      if (!file) return 'missing';
      return format.keepsEmptySessions || lastMessageId(format, file) !== undefined ? 'resumable' : 'empty';
    },
    lastMessage(session) {
      const file = locate(session);
      return file ? lastMessageId(format, file) : undefined;
    },
    contextUsage(session, window) {
      const file = locate(session);
      return file ? contextUsage(format, file, window) : undefined;
    },
    list: (host, project) => listSessions(agent, format, host, project),
    open: (session) => new JsonlSessionReader(format, session, session.transcript),
    openArchive: (store, session, tree) => new JsonlSessionReader(format, session, unpackArchive(store, tree)),
    archive(store, session, earlier) {
      const file = locate(session);
      if (!file) return null;
      const { tree, from } = packTranscript(store, file, earlier);
      const recent = new Transcript(format, file, from);
      return { tree, location: file, recentTurnAt: (anchor) => readTurn(recent, anchor) };
    },
    newSession: (host, project, previous) => nameNewSession(format, host, project, previous),
    unwritableFolder,
  };
}
