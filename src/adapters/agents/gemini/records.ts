// What each line of a Gemini CLI session is.

import { digest } from '../../../store/object-id.ts';
import { type Block, blocksText, type RecordFacts } from '../jsonl/format.ts';
import { amountOf, idOf, type JsonObject, objectOf, objectsOf, textOf } from '../payload.ts';

/** The context window of every Gemini model that the tested version knows. The session does not record it. */
const WINDOW = 1_048_576;

function partsOf(content: unknown): Block[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }];
  return objectsOf(content).flatMap((part): Block[] => {
    const { id, response } = objectOf(part.functionResponse);
    const { output, error } = objectOf(response);
    if (response)
      return [{ type: 'result', id: idOf(id) ?? '', text: textOf(output ?? error) ?? '', failed: error !== undefined }];
    // What a hook tells the model is added to the prompt, as a part of its own.
    if (typeof part.text !== 'string' || part.text.startsWith('<hook_context>')) return [];
    return [{ type: 'text', text: part.text }];
  });
}

/**
 * A patch or a rewind takes messages away, so an anchor must be able to say which side of it it is on. Such a record
 * has no id, so it gets one from the messages that it names.
 */
function idOfEdit(record: JsonObject): string {
  const patch = objectOf(record.$patch);
  return digest(JSON.stringify(record.$rewindTo ?? patch.removeIds ?? objectsOf(patch.updates).map(({ id }) => id)));
}

function replyFacts(record: JsonObject, blocks: readonly Block[]): RecordFacts {
  const calls = objectsOf(record.toolCalls).map(
    (call): Block => ({
      type: 'call',
      id: idOf(call.id) ?? '',
      name: textOf(call.name) ?? '',
      input: objectOf(call.args),
    }),
  );
  const used = amountOf(objectOf(record.tokens).input);
  const context = used > 0 && textOf(record.model)?.startsWith('gemini') ? { used, window: WINDOW } : undefined;
  return { kind: 'reply', blocks: [...blocks, ...calls], context };
}

function messageFacts(record: JsonObject): RecordFacts {
  const blocks = partsOf(record.content);
  if (record.type === 'gemini') return replyFacts(record, blocks);
  if (blocks.some(({ type }) => type === 'result')) return { kind: 'results', blocks };
  const isTyped = record.type === 'user' && !/^<(session_context|state_snapshot|summary)>/.test(blocksText(blocks));
  if (!isTyped) return { kind: 'other' };
  // A custom command or an `@file` is expanded for the model.
  const typed = blocksText(partsOf(record.displayContent)) || undefined;
  const attachments = typed ? 0 : objectsOf(record.content).filter(({ inlineData }) => inlineData).length;
  return { kind: 'prompt', blocks, typed, attachments };
}

export function describe(record: JsonObject): RecordFacts {
  if (record.projectHash !== undefined) return { kind: 'header', isUnread: record.messages !== undefined };
  if (record.$patch ?? record.$rewindTo) return { kind: 'other', id: idOfEdit(record) };
  const { messages } = objectOf(record.$set);
  // A session in the older layout, one JSON document, is taken over in a single record.
  if (objectsOf(messages).some(({ type }) => type === 'gemini')) return { kind: 'other', holdsHistory: true };
  const id = idOf(record.id);
  return id ? { ...messageFacts(record), id } : { kind: 'side', isUnread: record.$set === undefined };
}
