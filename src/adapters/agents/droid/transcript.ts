import { basename, dirname, join } from 'node:path';
import type { Host } from '../../../base/host.ts';
import { JsonDocument } from '../../../base/json-document.ts';
import type { SessionRef } from '../../../store/entries.ts';
import {
  attachmentsIn,
  contentBlocks,
  mayBeUserText,
  SIGNED_FIELDS,
  withoutCalls,
  withoutThinking,
} from '../anthropic/messages.ts';
import type { ForkEdits, ListedFile, RecordFacts, TranscriptFormat } from '../jsonl/format.ts';
import { sessionsInSubfolders } from '../jsonl/session-files.ts';
import { firstRecord } from '../jsonl/tail.ts';
import type { JsonObject } from '../payload.ts';
import { idOf, objectOf, readJsonObject, textOf } from '../payload.ts';
import { homeFolder } from './installer.ts';

function describe(record: JsonObject): RecordFacts {
  const id = idOf(record.id);
  if (record.type === 'session_start') return { kind: 'header' };
  if (record.type === 'compaction_state') return { kind: 'summary', id };
  if (record.type === 'agent_turn_outcome') return { kind: 'other' };
  const message = objectOf(record.message);
  if (record.type !== 'message')
    return { kind: 'side', isUnread: (record.message ?? record.role) !== undefined || record.type === undefined };
  // Every run of a hook is recorded, as a message that only the user sees.
  if (message.visibility === 'user_only') return { kind: 'side', needs: idOf(message.hookToolCallId) };
  if (message.visibility === 'llm_only') return { kind: 'other', id, needs: /^context-(.+)/.exec(id ?? '')?.[1] };
  const blocks = contentBlocks(message.content);
  if (message.role === 'assistant') return { kind: 'reply', id, blocks };
  if (blocks.some(({ type }) => type === 'result')) return { kind: 'results', id, blocks };
  if (blocks.length === 0) return { kind: 'other', id, isUnread: message.content === undefined };
  return { kind: 'prompt', id, promptId: id, blocks, attachments: attachmentsIn(message.content) };
}

const folderName = (project: string): string => project.replaceAll('/', '-');

/** `/a/b-c` and `/a/b/c` have the same name here, so only the header says whose a session is. */
function filesIn(host: Host, project: string): ListedFile[] {
  return sessionsInSubfolders(join(homeFolder(host), 'sessions'), folderName(project), (file) => {
    const isInProjectsFolder = basename(dirname(file)) === folderName(project);
    const folder = textOf(firstRecord(file)?.cwd) ?? (isInProjectsFolder ? project : undefined);
    return folder ? { file, session: basename(file, '.jsonl'), folder } : null;
  });
}

const sidecarOf = ({ transcript: file }: SessionRef): string => file.replace(/\.jsonl$/, '.settings.json');

/** Without its sidecar a session loses its model and autonomy. The token totals belong to the old session. */
function copySidecar(from: SessionRef, to: SessionRef): ForkEdits['sidecars'] {
  const sidecar = readJsonObject(sidecarOf(from));
  if (!sidecar) return [];
  const kept = Object.entries(sidecar).filter(([key]) => !/tokenUsage/i.test(key));
  const text = `${JSON.stringify(Object.fromEntries(kept), null, 2)}\n`;
  return [{ file: sidecarOf(to), text }];
}

export const transcript: TranscriptFormat = {
  describe,
  toolFields: {
    file: ['file_path', 'filePath'],
    detail: ['command', 'file_path', 'pattern', 'url', 'query', 'description', 'input'],
    removed: ['old_str'],
    added: ['new_str', 'content'],
  },
  isTree: false,
  withoutCalls,
  protectedFields: SIGNED_FIELDS,
  withoutThinking,
  keepsEmptySessions: true,
  listing: { timeField: 'timestamp', filesIn, mayBePrompt: mayBeUserText },
  fileFor: (host, project, session) => join(homeFolder(host), 'sessions', folderName(project), `${session}.jsonl`),
  fork: (from, to, title, forkedAtMessageId) => ({
    header: (record) => ({ ...record, id: to.session, title, parent: from.session, forkedAtMessageId }),
    sidecars: copySidecar(from, to),
  }),
  remoteCopy(host) {
    const isSynced = JsonDocument.read(join(homeFolder(host), 'settings.json')).get(['cloudSessionSync']) !== false;
    return isSynced ? "Factory's cloud" : null;
  },
};
