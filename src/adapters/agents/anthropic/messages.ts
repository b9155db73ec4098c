// Messages in the form of Anthropic's API, which both Claude Code and Droid keep under a record's `message`.

import type { Block } from '../jsonl/format.ts';
import { idOf, type JsonObject, objectOf, objectsOf, textOf } from '../payload.ts';

function resultText(content: unknown): string {
  if (typeof content === 'string') return content;
  return objectsOf(content)
    .map((part) => textOf(part.text) ?? '')
    .join('\n');
}

/** A message's content is a text or a list of blocks. */
export function contentBlocks(content: unknown): Block[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }];
  return objectsOf(content).flatMap((block): Block[] => {
    const id = idOf(block.id ?? block.tool_use_id) ?? '';
    switch (block.type) {
      case 'text':
        return [{ type: 'text', text: textOf(block.text) ?? '' }];
      case 'tool_use':
        return [{ type: 'call', id, name: textOf(block.name) ?? '', input: objectOf(block.input) }];
      case 'tool_result':
        return [{ type: 'result', id, text: resultText(block.content), failed: block.is_error === true }];
      default:
        return [];
    }
  });
}

export const attachmentsIn = (content: unknown): number =>
  objectsOf(content).filter(({ type }) => type === 'image' || type === 'document').length;

/** Whether a line can be a user's message other than the results of calls. Quotes inside a text are escaped. */
export const mayBeUserText = (line: Buffer): boolean => line.includes('"user"') && !line.includes('"tool_result"');

/** The record without some calls and their results. */
export function withoutCalls(record: JsonObject, dropped: ReadonlySet<string>): JsonObject {
  const message = objectOf(record.message);
  const content = objectsOf(message.content).filter((block) => !dropped.has(String(block.id ?? block.tool_use_id)));
  return { ...record, message: { ...message, content } };
}

/** A record that held nothing else stays, since the next one names it as its parent. */
export function withoutThinking(record: JsonObject): JsonObject {
  const message = objectOf(record.message);
  if (!Array.isArray(message.content)) return record;
  const content = message.content.filter((block) => !/^(redacted_)?thinking$/.test(String(objectOf(block).type)));
  return { ...record, message: { ...message, content } };
}

/** The API rejects a thinking block whose signature has been changed. */
export const SIGNED_FIELDS = ['signature'];
