import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { listFolder } from '../../../base/files.ts';
import { isSafeName } from '../../../base/project-paths.ts';
import { contentBlocks, SIGNED_FIELDS, withoutCalls } from '../anthropic/messages.ts';
import type { Block, RecordFacts, TranscriptFormat } from '../jsonl/format.ts';
import { blocksText } from '../jsonl/format.ts';
import type { JsonObject } from '../payload.ts';
import { amountOf, idOf, objectOf } from '../payload.ts';
import { homeFolder } from './installer.ts';

/** How the texts begin that the agent files under the user's name. Older versions mark them in no other way. */
const NOT_TYPED = /^\s*(<(command-|local-command-|bash-|task-notification|system-reminder)|\[Request interrupted)/;

function userKind(record: JsonObject, blocks: readonly Block[]): RecordFacts['kind'] {
  if (record.isCompactSummary) return 'summary';
  if (blocks.some(({ type }) => type === 'result')) return 'results';
  const origin = objectOf(record.origin).kind;
  const isTyped = origin === undefined ? !record.isMeta && !NOT_TYPED.test(blocksText(blocks)) : origin === 'human';
  return isTyped ? 'prompt' : 'other';
}

function describe(record: JsonObject): RecordFacts {
  const id = idOf(record.uuid);
  // A `call-started` record whose call has been cut would bring the call back, as an interrupted one.
  if (!id || record.isSidechain) return { kind: 'side', needs: idOf(record.toolUseId) };
  const link = { id, parent: idOf(record.parentUuid ?? record.logicalParentUuid) };
  const message = objectOf(record.message);
  const attachment = objectOf(record.attachment);
  if (record.type === 'assistant') {
    const usage = objectOf(message.usage);
    const used =
      amountOf(usage.input_tokens) +
      amountOf(usage.cache_creation_input_tokens) +
      amountOf(usage.cache_read_input_tokens);
    return {
      ...link,
      kind: 'reply',
      group: idOf(message.id),
      blocks: contentBlocks(message.content),
      context: used > 0 ? { used } : undefined,
    };
  }
  if (record.type === 'user') {
    const blocks = contentBlocks(message.content);
    const kind = userKind(record, blocks);
    // A fork may rewrite `promptId`, but leaves `turnPromptId`.
    return { ...link, kind, blocks, promptId: idOf(record.turnPromptId ?? record.promptId) };
  }
  if (attachment.type === 'queued_command' && (attachment.commandMode ?? 'prompt') === 'prompt') {
    return { ...link, kind: 'queued', blocks: contentBlocks(attachment.prompt) };
  }
  return { ...link, kind: record.subtype === 'compact_boundary' ? 'boundary' : 'other' };
}

export const transcript: TranscriptFormat = {
  describe,
  toolFields: {
    file: ['file_path', 'filePath'],
    detail: ['command', 'file_path', 'notebook_path', 'pattern', 'url', 'query', 'description', 'input'],
    removed: ['old_string'],
    added: ['new_string', 'content'],
  },
  isTree: true,
  withoutCalls,
  protectedFields: SIGNED_FIELDS,
  keepsEmptySessions: false,
  listing: { timeField: 'timestamp' },
  withoutGrants: [[/"permissionMode":"\w*"/g, '"permissionMode":"default"']],
  fileFor: (host, project, session) =>
    join(homeFolder(host), 'projects', project.replace(/[^a-zA-Z0-9]/g, '-'), `${session}.jsonl`),
  // A session that is resumed from another folder reports that folder's path at first, but stays where it was.
  locate({ transcript: reported, session }) {
    const name = `${session}.jsonl`;
    const projects = dirname(dirname(reported));
    if (!projects.endsWith('/projects') || !isSafeName(name)) return null;
    return (
      listFolder(projects)
        .map((folder) => join(projects, folder, name))
        .find(fs.existsSync) ?? null
    );
  },
  // The file's name decides the id. The records keep the old one, which the agent's own /rewind needs for its backups.
  fork: (_from, { session: sessionId }, customTitle) => ({ trailer: { type: 'custom-title', customTitle, sessionId } }),
};
