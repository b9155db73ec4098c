// What each line of a Copilot CLI session is.

import type { Block, RecordFacts } from '../jsonl/format.ts';
import { amountOf, idOf, type JsonObject, objectOf, objectsOf, textOf } from '../payload.ts';

/** These change how the session goes on, though nobody said them. */
const STATE_CHANGES = new Set<unknown>([
  'abort',
  'assistant.turn_end',
  'session.mode_changed',
  'session.mode_notice_delivered',
  'session.model_change',
  'session.permissions_changed',
  'system.message',
  'tool.user_requested',
]);

/** The input of `apply_patch` is the patch itself, and that of every other tool is an object. */
export const inputOf = (value: unknown): JsonObject => (typeof value === 'string' ? { patch: value } : objectOf(value));

function replyFacts(data: JsonObject): RecordFacts {
  const calls = objectsOf(data.toolRequests).map(
    (call): Block => ({
      type: 'call',
      id: idOf(call.toolCallId) ?? '',
      name: textOf(call.name) ?? '',
      input: inputOf(call.arguments),
    }),
  );
  return { kind: 'reply', blocks: [{ type: 'text', text: textOf(data.content) ?? '' }, ...calls] };
}

function resultFacts(data: JsonObject): RecordFacts {
  // The user's own `!` command has a result and no call.
  if (data.isUserRequested) return { kind: 'other' };
  const text = textOf(objectOf(data.result).content ?? objectOf(data.error).message) ?? '';
  return {
    kind: 'results',
    blocks: [{ type: 'result', id: idOf(data.toolCallId) ?? '', text, failed: !data.success }],
  };
}

function userFacts(data: JsonObject): RecordFacts {
  // No hook tells of a message that steers a running turn, so it is part of that turn.
  if (data.delivery === 'steering') return { kind: 'other' };
  const blocks: Block[] = [{ type: 'text', text: textOf(data.content) ?? '' }];
  return { kind: 'prompt', blocks, attachments: objectsOf(data.attachments).filter(isPasted).length };
}

/** A file that was mentioned with `@` is still in the prompt's text. */
const isPasted = ({ type }: JsonObject): boolean => type === 'blob';

function usageFacts({ usage }: JsonObject): RecordFacts {
  const { inputTokens, maxPromptTokens } = objectOf(usage);
  const [used, window] = [amountOf(inputTokens), amountOf(maxPromptTokens)];
  return { kind: 'side', context: used > 0 && window > 0 ? { used, window } : undefined };
}

function factsOf(type: unknown, data: JsonObject): RecordFacts {
  switch (type) {
    case 'session.start':
      return { kind: 'header' };
    case 'user.message':
      return userFacts(data);
    case 'assistant.message':
      return replyFacts(data);
    case 'tool.execution_complete':
      return resultFacts(data);
    case 'system.notification':
      return { kind: 'other', opensTurn: true };
    case 'session.compaction_complete':
      return { kind: data.success ? 'summary' : 'side' };
    case 'session.usage_record':
      return usageFacts(data);
    default:
      if (STATE_CHANGES.has(type)) return { kind: 'other' };
      return { kind: 'side', needs: idOf(data.toolCallId), isUnread: typeof type !== 'string' };
  }
}

export function describe(record: JsonObject): RecordFacts {
  const data = objectOf(record.data);
  // A subagent's lines stand among its parent's, and go when the call that started it does.
  if (record.agentId !== undefined) return { kind: 'side', needs: idOf(data.parentToolCallId) };
  return { ...factsOf(record.type, data), id: idOf(record.id) };
}

export function withoutCalls(record: JsonObject, dropped: ReadonlySet<string>): JsonObject {
  const data = objectOf(record.data);
  const toolRequests = objectsOf(data.toolRequests).filter(({ toolCallId }) => !dropped.has(String(toolCallId)));
  return { ...record, data: { ...data, toolRequests } };
}
