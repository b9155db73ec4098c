import { join } from 'node:path';
import { readState } from '../../../base/files.ts';
import { JsonDocument } from '../../../base/json-document.ts';
import type { SessionRef } from '../../../store/entries.ts';
import type { ForkEdits, JsonObject, TranscriptFormat } from '../adapter.ts';
import { idOf, objectOf } from '../payload.ts';
import { contentBlocks, type RecordFacts } from '../transcript.ts';
import { homeFolder } from './settings.ts';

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
  const sidecar = readState<JsonObject>(sidecarOf(from));
  if (!sidecar) return [];
  const kept = Object.entries(sidecar).filter(([key]) => !/tokenUsage/i.test(key));
  const text = `${JSON.stringify(Object.fromEntries(kept), null, 2)}\n`;
  return [{ file: sidecarOf(to), text }];
}

export const transcript: TranscriptFormat = {
  describe,
  isTree: false,
  keepsEmptySessions: true,
  listsSessions: true,
  locate: () => null,
  fileFor: (host, project, session) =>
    join(homeFolder(host), 'sessions', project.replaceAll('/', '-'), `${session}.jsonl`),
  fork: (from, to, title, forkedAtMessageId) => ({
    header: (record) => ({ ...record, id: to.session, title, parent: from.session, forkedAtMessageId }),
    sidecars: copySidecar(from, to),
  }),
  inPlaceWarning(host) {
    if (JsonDocument.read(join(homeFolder(host), 'settings.json')).get(['cloudSessionSync']) === false) return null;
    return "Droid syncs sessions to Factory's cloud, whose copy may still hold what is cut. A new session is safer.";
  },
};
