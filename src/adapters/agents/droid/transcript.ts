import { join } from 'node:path';
import { JsonDocument } from '../../../base/json-document.ts';
import type { SessionRef } from '../../../store/entries.ts';
import { contentBlocks, SIGNED_FIELDS, withoutCalls } from '../anthropic/messages.ts';
import type { ForkEdits, RecordFacts, TranscriptFormat } from '../jsonl/format.ts';
import type { JsonObject } from '../payload.ts';
import { idOf, objectOf, readJsonObject } from '../payload.ts';
import { homeFolder } from './installer.ts';

function describe(record: JsonObject): RecordFacts {
  const id = idOf(record.id);
  if (record.type === 'session_start') return { kind: 'header' };
  if (record.type === 'compaction_state') return { kind: 'summary', id };
  if (record.type === 'agent_turn_outcome') return { kind: 'other' };
  const message = objectOf(record.message);
  if (record.type !== 'message') return { kind: 'side' };
  // Every run of a hook is recorded, as a message that only the user sees.
  if (message.visibility === 'user_only') return { kind: 'side', needs: idOf(message.hookToolCallId) };
  if (message.visibility === 'llm_only') return { kind: 'other', id, needs: /^context-(.+)/.exec(id ?? '')?.[1] };
  const blocks = contentBlocks(message.content);
  if (message.role === 'assistant') return { kind: 'reply', id, blocks };
  if (blocks.some(({ type }) => type === 'result')) return { kind: 'results', id, blocks };
  return blocks.length > 0 ? { kind: 'prompt', id, promptId: id, blocks } : { kind: 'other', id };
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
  keepsEmptySessions: true,
  listing: { timeField: 'timestamp' },
  fileFor: (host, project, session) =>
    join(homeFolder(host), 'sessions', project.replaceAll('/', '-'), `${session}.jsonl`),
  fork: (from, to, title, forkedAtMessageId) => ({
    header: (record) => ({ ...record, id: to.session, title, parent: from.session, forkedAtMessageId }),
    sidecars: copySidecar(from, to),
  }),
  remoteCopy(host) {
    const isSynced = JsonDocument.read(join(homeFolder(host), 'settings.json')).get(['cloudSessionSync']) !== false;
    return isSynced ? "Factory's cloud" : null;
  },
};
