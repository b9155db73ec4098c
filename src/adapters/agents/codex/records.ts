// What each line of a rollout is. There are two layouts. In the present one every line has an `ordinal`, and what was said
// is in `item_completed` events. In the legacy one it is in `user_message` and `agent_message` events, and Codex keeps to
// that layout when it goes on with such a session.

import type { Block, RecordFacts } from '../jsonl/format.ts';
import { amountOf, idOf, type JsonObject, objectOf, objectsOf, textOf } from '../payload.ts';

/** The editor extension says which files are open, and then gives the typed text under this heading. */
const EDITOR_CONTEXT =
  /^# (Context from my IDE setup|Files mentioned by the user):[\s\S]*?\n## My request for Codex:\n/;

export const asTyped = (text: string): string => text.replace(EDITOR_CONTEXT, '');

const textIn = (content: unknown): string =>
  objectsOf(content)
    .flatMap((part) => textOf(part.text) ?? [])
    .join('\n');

const textBlocks = (text: string): Block[] => [{ type: 'text', text }];
const lengthOf = (list: unknown): number => (Array.isArray(list) ? list.length : 0);

/** The model calls a single scripting tool. Each thing that its script did is an item, and those count as the calls. */
function callIn(item: JsonObject): { name: string; input: JsonObject } | null {
  switch (item.type) {
    case 'CommandExecution': {
      const command = Array.isArray(item.command) ? textOf(item.command.at(-1)) : undefined;
      return { name: 'Bash', input: { command } };
    }
    case 'FileChange':
      return { name: 'apply_patch', input: { file_path: Object.keys(objectOf(item.changes)).join(', ') } };
    case 'McpToolCall':
      return { name: textOf(item.tool) ?? 'mcp', input: objectOf(item.arguments) };
    default:
      return null;
  }
}

/** An item holds both a call and its result. */
function callBlocks(item: JsonObject): Block[] {
  const call = callIn(item);
  if (!call?.name) return [];
  const id = idOf(item.id) ?? '';
  return [
    { type: 'call', id, ...call },
    { type: 'result', id, text: textOf(item.aggregated_output ?? item.stdout) ?? '', failed: item.status === 'failed' },
  ];
}

function usageFacts(info: JsonObject): RecordFacts {
  const used = amountOf(objectOf(info.last_token_usage).total_tokens);
  return { kind: 'side', context: used > 0 ? { used, window: amountOf(info.model_context_window) } : undefined };
}

function itemFacts(item: JsonObject, line: Pick<RecordFacts, 'id' | 'promptId'>): RecordFacts {
  if (item.type === 'UserMessage') {
    const attachments = objectsOf(item.content).filter(({ type }) => /image/i.test(String(type))).length;
    return { ...line, kind: 'prompt', blocks: textBlocks(asTyped(textIn(item.content))), attachments };
  }
  const blocks = item.type === 'AgentMessage' ? textBlocks(textIn(item.content)) : callBlocks(item);
  return blocks.length > 0 ? { ...line, kind: 'reply', blocks } : { kind: 'side' };
}

function eventFacts(payload: JsonObject, id: string): RecordFacts {
  const promptId = idOf(payload.turn_id);
  const message = textOf(payload.message) ?? '';
  switch (payload.type) {
    case 'task_started':
      return { kind: 'other', promptId, opensTurn: true };
    // It takes back the turns before it, so a cut at the end of one of those must leave it out.
    case 'thread_rolled_back':
      return { kind: 'other', id: `${id}-rollback`, opensTurn: true };
    case 'task_complete':
    case 'turn_aborted':
      return { kind: 'other', id, promptId };
    // Plan mode has no flag, and comes back only by this record.
    case 'thread_settings_applied':
      return { kind: 'side', holdsSettings: true };
    case 'token_count':
      return usageFacts(objectOf(payload.info));
    case 'item_completed':
      return itemFacts(objectOf(payload.item), { id, promptId });
    // These have only a time for an id, which the next line may share.
    case 'user_message': {
      const attachments = lengthOf(payload.images) + lengthOf(payload.local_images);
      return { kind: 'prompt', id: `${id}-prompt`, blocks: textBlocks(asTyped(message)), attachments };
    }
    case 'agent_message':
      return { kind: 'reply', id: `${id}-reply`, blocks: textBlocks(message) };
    default:
      return { kind: 'side' };
  }
}

/** These are what the model is sent. A cut keeps them whether or not the events beside them were understood. */
function responseFacts(record: JsonObject, payload: JsonObject): RecordFacts {
  if (payload.role !== 'assistant') return { kind: 'side' };
  // The oldest rollouts have no event at the end of a turn, so it ends here.
  return { kind: record.ordinal === undefined ? 'other' : 'side', holdsHistory: true };
}

export function describe(record: JsonObject): RecordFacts {
  const payload = objectOf(record.payload);
  // No record has an id of its own, but a copy keeps each one's number.
  const id = `n${amountOf(record.ordinal) || textOf(record.timestamp)?.slice(0, 40)}`;
  switch (record.type) {
    case 'session_meta':
      // After a fork or a backtrack of Codex's own, the earlier turns stay in another file.
      return { kind: 'header', holdsHistory: Boolean(payload.history_base) };
    case 'compacted':
      return { kind: 'summary', id, promptId: idOf(payload.turn_id) };
    case 'event_msg':
      return eventFacts(payload, id);
    case 'response_item':
      return responseFacts(record, payload);
    default:
      return { kind: 'side', isUnread: record.payload === undefined };
  }
}
