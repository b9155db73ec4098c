// The conversation store for agents that keep each session as one file of JSON lines.

import fs from 'node:fs';
import { resolveLinks, unwritablePart } from '../../../base/files.ts';
import type { Host } from '../../../base/host.ts';
import { isWithin } from '../../../base/project-paths.ts';
import { packTranscript, unpackArchive } from '../../../store/archives.ts';
import type { SessionRef } from '../../../store/entries.ts';
import { sessionId } from '../../../store/ids.ts';
import type { ConversationStore, ListedSession } from '../conversation-store.ts';
import { droppedAmong } from './dropped.ts';
import { cutsInMidTurn, folderOfSessions, type TranscriptFormat } from './format.ts';
import { inPlaceEditing } from './in-place.ts';
import { listPrompts } from './list-prompts.ts';
import { readTurn } from './read-turn.ts';
import { isRegularFile } from './session-files.ts';
import { JsonlSessionReader, nameNewSession } from './session-reader.ts';
import { contextUsage, lastMessageId, runOf } from './tail.ts';
import { Transcript } from './transcript.ts';

const unwritableFolder = (folder: string): string | null => (fs.existsSync(folder) ? unwritablePart(folder) : null);

function listSessions(agent: string, format: TranscriptFormat, host: Host, project: string): ListedSession[] {
  return format.listing.filesIn(host, project).flatMap(({ file, session, folder }) => {
    const modified = fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs;
    if (modified === undefined || !isWithin(folder, project)) return [];
    return { session: { agent, session: sessionId(session), transcript: file }, folder, modified };
  });
}

export function jsonlStore(agent: string, format: TranscriptFormat): ConversationStore {
  const locate = (session: SessionRef): string | null =>
    isRegularFile(session.transcript) ? session.transcript : (format.locate?.(session) ?? null);
  const { promptsReceived } = format;
  return {
    forksBetweenTurnsOnly: !cutsInMidTurn(format),
    inPlace: format.whyNotInPlace ? { isSupported: false, reason: format.whyNotInPlace } : inPlaceEditing(format),
    locate,
    folderOf: (file) => folderOfSessions(format, file),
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
    runOf(session, call, since) {
      const file = locate(session);
      return file ? runOf(format, file, call, since) : {};
    },
    list: (host, project) => listSessions(agent, format, host, project),
    prompts: (session) => listPrompts(format, session, session.transcript),
    folderToStartIn: format.folderToStartIn,
    latestSettings(session, how) {
      const file = locate(session);
      return (file && format.latestSettings?.(file, how)) || {};
    },
    droppedPrompts(turnEnd, earlier = []) {
      const file = locate(turnEnd);
      if (file && format.wasRewound?.(file)) return droppedAmong(new Transcript(format, file), earlier);
      return (file && format.droppedPrompts?.(file, turnEnd)) || [];
    },
    wasBlocked(session) {
      const file = format.wasBlocked && locate(session);
      return file ? format.wasBlocked?.(file) === true : false;
    },
    isOwnFile: format.isOwnFile,
    async ownFileChanges(session) {
      const file = locate(session);
      const changes = (file && (await format.ownFileChanges?.(file))) || [];
      return changes.filter(({ path }) => format.isOwnFile?.(session, resolveLinks(path)));
    },
    // A new session's first call can come before its file does.
    unannouncedPrompt: (call) => format.unannouncedPrompt?.(locate(call) ?? call.transcript, call) ?? null,
    promptsReceived:
      promptsReceived &&
      ((event, since) => promptsReceived(locate(event.anchor) ?? event.anchor.transcript, event, since)),
    open: (session) => new JsonlSessionReader(format, session, session.transcript),
    openArchive: (store, session, tree) =>
      new JsonlSessionReader(format, session, unpackArchive(store, tree, session.session)),
    archive(store, session, earlier) {
      const file = locate(session);
      if (!file) return null;
      const { tree, from } = packTranscript(store, file, earlier);
      const recent = new Transcript(format, file, from);
      return { tree, location: file, recentTurnAt: (anchor) => readTurn(recent, anchor) };
    },
    newSession: (host, project, previous) => nameNewSession(format, host, project, previous),
    unwritableFolder: ({ transcript }) => unwritableFolder(folderOfSessions(format, transcript)),
  };
}
