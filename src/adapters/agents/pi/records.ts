// What each line of a Pi session is.

import { type Block, blocksText, type RecordFacts } from '../jsonl/format.ts';
import { amountOf, idOf, type JsonObject, objectOf, objectsOf, textOf } from '../payload.ts';

const SKILL = /^<skill name="([^"]+)" location="[^"]*">\n[\s\S]*?\n<\/skill>(?:\n\n|$)/;

/** Pi puts a skill's whole text in the place of its command. */
export const asTyped = (prompt: string): string =>
  SKILL.test(prompt) ? prompt.replace(SKILL, '/skill:$1 ').trimEnd() : prompt;

function blocksOf(content: unknown): Block[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }];
  return objectsOf(content).flatMap(({ type, text, id, name, arguments: input }): Block[] => {
    if (type === 'text') return [{ type, text: textOf(text) ?? '' }];
    if (type !== 'toolCall') return [];
    return [{ type: 'call', id: idOf(id) ?? '', name: textOf(name) ?? '', input: objectOf(input) }];
  });
}

function messageFacts(message: JsonObject): RecordFacts {
  const blocks = blocksOf(message.content);
  switch (message.role) {
    case 'user': {
      const attachments = objectsOf(message.content).filter(({ type }) => type === 'image').length;
      return { kind: 'prompt', blocks: [{ type: 'text', text: asTyped(blocksText(blocks)) }], attachments };
    }
    case 'assistant': {
      const used = amountOf(objectOf(message.usage).totalTokens);
      return { kind: 'reply', blocks, context: used > 0 ? { used } : undefined };
    }
    case 'toolResult': {
      const [id, failed] = [idOf(message.toolCallId) ?? '', message.isError === true];
      return { kind: 'results', blocks: [{ type: 'result', id, text: blocksText(blocks), failed }] };
    }
    default:
      return { kind: 'other', holdsHistory: message.role === 'bashExecution', isUnread: message.role === undefined };
  }
}

export function describe(record: JsonObject): RecordFacts {
  if (record.type === 'session') return { kind: 'header' };
  const id = idOf(record.id);
  if (!id) return { kind: 'side', isUnread: true };
  const link = { id, parent: idOf(record.parentId) };
  if (record.type === 'message') return { ...link, ...messageFacts(objectOf(record.message)) };
  if (record.type === 'compaction') return { ...link, kind: 'summary' };
  return { ...link, kind: 'other', holdsHistory: record.type === 'branch_summary' };
}

export function withoutCalls(record: JsonObject, dropped: ReadonlySet<string>): JsonObject {
  const message = objectOf(record.message);
  const content = objectsOf(message.content).filter(({ type, id }) => type !== 'toolCall' || !dropped.has(String(id)));
  return { ...record, message: { ...message, content } };
}
