// What each line of a Claude Code transcript is.

import { attachmentsIn, contentBlocks } from '../anthropic/messages.ts';
import { blocksText, type RecordFacts } from '../jsonl/format.ts';
import { amountOf, idOf, type JsonObject, objectOf } from '../payload.ts';
import { asTyped, isAcceptedPlan, isAskedByPerson } from './prompts.ts';

function promptContent(content: unknown): Pick<RecordFacts, 'blocks' | 'attachments'> {
  const text = asTyped(blocksText(contentBlocks(content)));
  return { blocks: [{ type: 'text', text }], attachments: attachmentsIn(content) };
}

function userFacts(record: JsonObject): RecordFacts {
  const { content } = objectOf(record.message);
  const blocks = contentBlocks(content);
  // A fork may rewrite `promptId`, but leaves `turnPromptId`. An accepted plan has neither, so its own id serves.
  const promptId = idOf(record.turnPromptId ?? record.promptId ?? (isAcceptedPlan(record) ? record.uuid : undefined));
  if (record.isCompactSummary) return { kind: 'summary', blocks, promptId };
  if (blocks.some(({ type }) => type === 'result')) return { kind: 'results', blocks, promptId };
  if (!isAskedByPerson(record, blocks)) return { kind: 'other', blocks, promptId };
  return { kind: 'prompt', promptId, ...promptContent(content) };
}

function replyFacts(message: JsonObject): RecordFacts {
  const usage = objectOf(message.usage);
  const used =
    amountOf(usage.input_tokens) +
    amountOf(usage.cache_creation_input_tokens) +
    amountOf(usage.cache_read_input_tokens);
  return {
    kind: 'reply',
    group: idOf(message.id),
    blocks: contentBlocks(message.content),
    context: used > 0 ? { used } : undefined,
  };
}

/** The copies of requests to the API have a `message` too, but are no part of the conversation. */
const holdsMessage = (record: JsonObject): boolean =>
  (record.message !== undefined || record.role !== undefined) && !String(record.type).startsWith('api-request');

function sideFacts(record: JsonObject): RecordFacts {
  if (record.type === 'last-prompt') return { kind: 'side', resumesAt: idOf(record.leafUuid) };
  // A `call-started` record whose call has been cut would bring the call back, as an interrupted one.
  return { kind: 'side', needs: idOf(record.toolUseId), isUnread: record.type === undefined || holdsMessage(record) };
}

export function describe(record: JsonObject): RecordFacts {
  if (record.isSidechain) return { kind: 'side', needs: idOf(record.toolUseId) };
  const id = idOf(record.uuid);
  if (!id) return sideFacts(record);
  const link = { id, parent: idOf(record.parentUuid ?? record.logicalParentUuid) };
  if (record.type === 'assistant') return { ...link, ...replyFacts(objectOf(record.message)) };
  if (record.type === 'user') return { ...link, ...userFacts(record) };
  const attachment = objectOf(record.attachment);
  if (attachment.type === 'queued_command' && (attachment.commandMode ?? 'prompt') === 'prompt') {
    return { ...link, kind: 'queued', ...promptContent(attachment.prompt) };
  }
  return {
    ...link,
    kind: record.subtype === 'compact_boundary' ? 'boundary' : 'other',
    isUnread: holdsMessage(record),
  };
}

/** A call is marked as it starts to run, which is after any dialog. Its result says whether it was refused or stopped. */
export function startOfCall(record: JsonObject, call: string): number | undefined {
  if (record.type === 'call-started' && record.toolUseId === call) return Date.parse(String(record.timestamp)) || 0;
  const isResult = contentBlocks(objectOf(record.message).content).some((block) => 'id' in block && block.id === call);
  if (isResult && record.toolDenialBeforeRun === true) return Infinity;
  return isResult && record.toolCallEnded === 'stopped_during_run' ? 0 : undefined;
}
