// How our copies of opencode's sessions are read. `copies.ts` describes them.

import type { Block, RecordFacts, TranscriptFormat } from '../jsonl/format.ts';
import { amountOf, idOf, type JsonObject, objectOf, objectsOf, textOf } from '../payload.ts';

function blockOf(block: JsonObject): Block {
  const [id, text] = [idOf(block.id) ?? '', textOf(block.text) ?? ''];
  if (block.type === 'call') return { type: 'call', id, name: textOf(block.name) ?? '', input: objectOf(block.input) };
  return block.type === 'result' ? { type: 'result', id, text, failed: block.failed === true } : { type: 'text', text };
}

function describe(record: JsonObject): RecordFacts {
  const { kind } = record;
  if (kind === 'header') return { kind };
  const id = idOf(record.key);
  if (!id) return { kind: 'side', isUnread: true };
  const blocks = objectsOf(record.blocks).map(blockOf);
  const used = amountOf(record.tokens);
  switch (kind) {
    case 'prompt':
      return { kind, id, blocks, attachments: amountOf(record.attachments) };
    case 'reply':
      return { kind, id, blocks, context: used > 0 ? { used } : undefined };
    case 'results':
    case 'summary':
      return { kind, id, blocks };
    default:
      return { kind: 'other', id, opensTurn: kind === 'note' };
  }
}

export const transcript: TranscriptFormat = {
  describe,
  toolFields: {
    file: ['filePath', 'path'],
    detail: ['command', 'filePath', 'path', 'pattern', 'url', 'query', 'description', 'patchText'],
    removed: ['oldString'],
    added: ['newString', 'content'],
  },
  isTree: false,
  cutsWholeMessages: true,
  keepsEmptySessions: true,
  protectedFields: ['key', 'kind'],
  // There is a copy only of a session that has been recorded, so there are no earlier ones to list.
  listing: { timeField: 'time', filesIn: () => [], mayBePrompt: (line) => line.includes('"kind":"prompt"') },
  // `/undo` leaves no trace once the next prompt has deleted its messages.
  wasRewound: () => true,
  whyNotInPlace: "opencode's sessions are in its database, which rewind-tui never writes.",
  // A session that only we have named has no copy.
  fileFor: () => '',
  fork: () => ({}),
};
