// A thread's files. Each is `sessions/YYYY/MM/DD/rollout-TIME-THREAD.jsonl`. After a backtrack (Esc Esc) the thread goes on
// in `rollout-TIME-THREAD_PART.jsonl`, whose header names the file before it by the last id in that file's name.

import { basename, dirname, join } from 'node:path';
import { listFolder } from '../../../base/files.ts';
import type { Host } from '../../../base/host.ts';
import { linesForward } from '../../../base/lines.ts';
import type { Anchor, SessionRef } from '../../../store/entries.ts';
import type { DroppedPrompt } from '../conversation-store.ts';
import { type ListedFile, parseRecord } from '../jsonl/format.ts';
import { sessionsIn } from '../jsonl/session-files.ts';
import { firstRecord, recordsBackward } from '../jsonl/tail.ts';
import { amountOf, idOf, type JsonObject, objectOf, textOf } from '../payload.ts';
import { homeFolder } from './installer.ts';

const TURN_START = '"task_started"';

const sessionsFolderOf = (file: string): string => join(dirname(file), '../../..');

function dayFolders(sessions: string): string[] {
  const numbered = (folder: string) =>
    listFolder(folder)
      .filter((name) => /^\d+$/.test(name))
      .map((name) => join(folder, name));
  return numbered(sessions).flatMap(numbered).flatMap(numbered);
}

function filesNamed(folders: readonly string[], text: string): string[] {
  return folders.flatMap((folder) =>
    listFolder(folder)
      .filter((name) => name.includes(text))
      .map((name) => join(folder, name)),
  );
}

function identify(file: string): ListedFile | null {
  const header = objectOf(firstRecord(file)?.payload);
  const [session, folder] = [idOf(header.id), textOf(header.cwd)];
  const isSubagent = objectOf(header.source).subagent !== undefined;
  return session && folder && !isSubagent ? { file, session, folder } : null;
}

/** Rollouts are not grouped by project, so this gives every project's. */
export const allFiles = (host: Host): ListedFile[] =>
  dayFolders(join(homeFolder(host), 'sessions')).flatMap((folder) => sessionsIn(folder, identify));

export function whyNotResumable(header: JsonObject, { transcript }: SessionRef): string | null {
  const base = idOf(objectOf(objectOf(header.payload).history_base).thread_id);
  if (base === undefined) return null;
  const sessions = sessionsFolderOf(transcript);
  const folders = transcript ? [...dayFolders(sessions), join(sessions, '../archived_sessions')] : [];
  if (filesNamed(folders, `${base}.jsonl`).length > 0) return null;
  return `Codex keeps the start of that conversation in the rollout ${base}, which is not on this machine.`;
}

function turnsFrom(file: string, ordinal: number): DroppedPrompt[] {
  const turns: DroppedPrompt[] = [];
  for (const { bytes } of linesForward(file)) {
    const record = bytes.includes(TURN_START) ? parseRecord(bytes) : null;
    const promptId = idOf(objectOf(record?.payload).turn_id);
    if (promptId && amountOf(record?.ordinal) >= ordinal) turns.push({ promptId });
  }
  return turns;
}

function droppedByBacktrack(file: string, { session, promptId }: Anchor): DroppedPrompt[] {
  const isFirstTurn = objectOf(firstRecord(file, TURN_START)?.payload).turn_id === promptId;
  if (!isFirstTurn) return [];
  const base = objectOf(objectOf(firstRecord(file)?.payload).history_base);
  return filesNamed(dayFolders(sessionsFolderOf(file)), session)
    .filter((other) => other !== file)
    .flatMap((other) => turnsFrom(other, amountOf(base.end_ordinal_exclusive)));
}

/** In the legacy layout a backtrack is an event that says how many turns it takes back. */
function droppedByRollback(file: string, { promptId }: Anchor): DroppedPrompt[] {
  const dropped: DroppedPrompt[] = [];
  let turnsToDrop = 0;
  for (const record of recordsBackward(file, [TURN_START, '"thread_rolled_back"'])) {
    const payload = objectOf(record.payload);
    turnsToDrop += amountOf(payload.num_turns);
    if (payload.type !== 'task_started' || payload.turn_id === promptId) continue;
    if (turnsToDrop === 0) break;
    turnsToDrop--;
    dropped.unshift({ promptId: idOf(payload.turn_id) });
  }
  return dropped;
}

export function droppedPrompts(file: string, turnEnd: Anchor): DroppedPrompt[] {
  if (basename(file).includes(`${turnEnd.session}_`)) return droppedByBacktrack(file, turnEnd);
  return firstRecord(file)?.ordinal === undefined ? droppedByRollback(file, turnEnd) : [];
}
