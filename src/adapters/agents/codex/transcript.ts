import { join } from 'node:path';
import type { Block, RecordFacts, TranscriptFormat } from '../jsonl/format.ts';
import { replacing } from '../jsonl/format.ts';
import type { JsonObject } from '../payload.ts';
import { amountOf, idOf, objectOf, objectsOf, textOf } from '../payload.ts';
import { homeFolder } from './installer.ts';

const asText = (content: unknown): Block[] => [
  {
    type: 'text',
    text: objectsOf(content)
      .map((part) => textOf(part.text) ?? '')
      .join('\n'),
  },
];

/** The model sees one scripting tool. The items say what that went on to do, each with its outcome. */
function callBlocks(item: JsonObject): Block[] {
  const id = idOf(item.id) ?? '';
  const command = Array.isArray(item.command) ? textOf(item.command.at(-1)) : undefined;
  const calls: Record<string, [string, JsonObject]> = {
    CommandExecution: ['Bash', { command }],
    FileChange: ['apply_patch', { file_path: Object.keys(objectOf(item.changes)).join(', ') }],
    McpToolCall: [textOf(item.tool) ?? 'mcp', objectOf(item.arguments)],
  };
  const [name, input] = (Object.hasOwn(calls, String(item.type)) && calls[String(item.type)]) || [];
  if (!name || !input) return [];
  return [
    { type: 'call', id, name, input },
    { type: 'result', id, text: textOf(item.aggregated_output ?? item.stdout) ?? '', failed: item.status === 'failed' },
  ];
}

function describe(record: JsonObject): RecordFacts {
  const payload = objectOf(record.payload);
  // No record has an id of its own, but a copy keeps each one's number.
  const line = {
    id: `n${amountOf(record.ordinal) || textOf(record.timestamp)?.slice(0, 40)}`,
    promptId: idOf(payload.turn_id),
  };
  if (record.type === 'session_meta') return { kind: 'header' };
  if (record.type === 'compacted') return { ...line, kind: 'summary' };
  if (record.type !== 'event_msg') return { kind: 'side' };
  if (payload.type === 'task_started') return { kind: 'other', promptId: line.promptId };
  if (payload.type === 'task_complete' || payload.type === 'turn_aborted') return { ...line, kind: 'other' };
  if (payload.type === 'token_count') {
    const info = objectOf(payload.info);
    const [used, window] = [
      amountOf(objectOf(info.last_token_usage).total_tokens),
      amountOf(info.model_context_window),
    ];
    return { kind: 'side', context: used > 0 ? { used, window } : undefined };
  }
  const item = payload.type === 'item_completed' ? objectOf(payload.item) : {};
  if (item.type === 'UserMessage') return { ...line, kind: 'prompt', blocks: asText(item.content) };
  const blocks = item.type === 'AgentMessage' ? asText(item.content) : callBlocks(item);
  return blocks.length > 0 ? { ...line, kind: 'reply', blocks } : { kind: 'side' };
}

export const transcript: TranscriptFormat = {
  describe,
  toolFields: {
    file: ['file_path', 'filePath'],
    detail: ['command', 'file_path', 'pattern', 'url', 'query', 'description', 'input'],
    removed: [],
    added: ['content'],
  },
  isTree: false,
  keepsEmptySessions: true,
  whyNotInPlace:
    'Codex keeps offsets into its transcripts, so cutting one in place would break its history and its forks.',
  withoutGrants: [[/"approval_policy":"never"/g, '"approval_policy":"on-request"']],
  fileFor(host, _, session) {
    const now = new Date(host.now()).toISOString();
    return join(
      homeFolder(host),
      'sessions',
      now.slice(0, 10).replaceAll('-', '/'),
      `rollout-${now.slice(0, 19).replaceAll(':', '-')}-${session}.jsonl`,
    );
  },
  fork: (from, to) => ({ replacements: [replacing(from.session, to.session)] }),
};
