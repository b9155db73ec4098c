// The file is a log of operations, so any start of it is the session as it was then.

import { basename, dirname, isAbsolute, join } from 'node:path';
import { MINUTE } from '../../../base/durations.ts';
import { listFolder } from '../../../base/files.ts';
import type { Host } from '../../../base/host.ts';
import { isSafeName, isWithin } from '../../../base/project-paths.ts';
import { digest } from '../../../store/object-id.ts';
import type { Block, DroppedPrompt, ListedFile, RecordFacts, TranscriptFormat } from '../jsonl/format.ts';
import { blocksText, replacing } from '../jsonl/format.ts';
import { sessionsIn } from '../jsonl/session-files.ts';
import { firstRecord, recordsBackward } from '../jsonl/tail.ts';
import type { JsonObject } from '../payload.ts';
import { amountOf, hashPrompt, idOf, objectOf, objectsOf, readJsonObject, textOf } from '../payload.ts';
import { homeFolder } from './installer.ts';

/** That of every Gemini model that the tested version knows. Nothing that it writes says so. */
const WINDOW = 1_048_576;

function partsOf(content: unknown): Block[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }];
  return objectsOf(content).flatMap((part): Block[] => {
    const { id, response } = objectOf(part.functionResponse);
    const { output, error } = objectOf(response);
    if (response)
      return [{ type: 'result', id: idOf(id) ?? '', text: textOf(output ?? error) ?? '', failed: error !== undefined }];
    // What a hook tells the model is added to the prompt, as a part of its own.
    return typeof part.text === 'string' && !part.text.startsWith('<hook_context>')
      ? [{ type: 'text', text: part.text }]
      : [];
  });
}

function describe(record: JsonObject): RecordFacts {
  const id = idOf(record.id);
  if (record.projectHash !== undefined) return { kind: 'header', isUnread: record.messages !== undefined };
  // These take messages away, so a cut has to know which side of them it is on.
  if (record.$patch ?? record.$rewindTo)
    return {
      kind: 'other',
      id: digest(
        JSON.stringify(
          record.$rewindTo ??
            objectOf(record.$patch).removeIds ??
            objectsOf(objectOf(record.$patch).updates).map((update) => update.id),
        ),
      ),
    };
  const { messages } = objectOf(record.$set);
  // A session in the older layout, one JSON document, is taken over in a single record.
  if (objectsOf(messages).some(({ type }) => type === 'gemini')) return { kind: 'other', holdsHistory: true };
  if (!id) return { kind: 'side', isUnread: record.$set === undefined };
  const blocks = partsOf(record.content);
  if (record.type === 'gemini') {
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
    return { kind: 'reply', id, blocks: [...blocks, ...calls], context };
  }
  if (blocks.some(({ type }) => type === 'result')) return { kind: 'results', id, blocks };
  const isTyped = record.type === 'user' && !/^<(session_context|state_snapshot|summary)>/.test(blocksText(blocks));
  if (!isTyped) return { kind: 'other', id };
  // A custom command or an `@file` is expanded for the model.
  const typed = blocksText(partsOf(record.displayContent)) || undefined;
  return {
    kind: 'prompt',
    id,
    blocks,
    typed,
    attachments: typed ? 0 : objectsOf(record.content).filter(({ inlineData }) => inlineData).length,
  };
}

/** Its own rewind appends a record that names the first message to go. */
function droppedPrompts(file: string): DroppedPrompt[] {
  const dropped = new Map<string | undefined, DroppedPrompt>();
  const rewoundTo = new Set<string | undefined>();
  let opening: string | undefined;
  for (const record of recordsBackward(file, ['"type":"user"', '"$rewindTo"'])) {
    if (record.$rewindTo !== undefined) rewoundTo.add(idOf(record.$rewindTo));
    const { kind, id, blocks } = describe(record);
    if (kind !== 'prompt') continue;
    opening ??= id;
    if (id === opening) continue;
    if (rewoundTo.size === 0) break;
    dropped.set(id, { hash: hashPrompt(blocksText(blocks)) });
    rewoundTo.delete(id);
  }
  // If the message was not found, nothing is known of how far the rewind went.
  return rewoundTo.size === 0 ? [...dropped.values()].reverse() : [];
}

const knownFolders = (host: Host): JsonObject =>
  objectOf(readJsonObject(join(homeFolder(host), 'projects.json'))?.projects);

function filesIn(host: Host, project: string): ListedFile[] {
  return Object.entries(knownFolders(host)).flatMap(([folder, slug]) => {
    if (!isWithin(folder, project) || typeof slug !== 'string' || !isSafeName(slug)) return [];
    return sessionsIn(join(homeFolder(host), 'tmp', slug, 'chats'), (file) => {
      const header = firstRecord(file);
      const session = idOf(header?.sessionId);
      return session && header?.kind !== 'subagent' ? { file, session, folder } : null;
    });
  });
}

export const transcript: TranscriptFormat = {
  describe,
  toolFields: {
    file: ['file_path', 'filePath'],
    detail: ['command', 'file_path', 'pattern', 'url', 'query', 'description', 'input'],
    removed: ['old_string'],
    added: ['new_string', 'content'],
  },
  isTree: false,
  keepsEmptySessions: false,
  isCompleteAtPrompt: true,
  rewritesRecords: true,
  listing: { timeField: 'timestamp', filesIn, mayBePrompt: (line) => line.includes('"user"') },
  droppedPrompts,
  locate({ transcript: reported, session }) {
    const folder = dirname(reported);
    const [oldest] = isAbsolute(reported)
      ? listFolder(folder)
          .filter((name) => name.endsWith(`-${session.slice(0, 8)}.jsonl`))
          .sort()
      : [];
    return oldest ? join(folder, oldest) : null;
  },
  fileFor(host, project, session) {
    const known = textOf(knownFolders(host)[project]);
    const slug =
      known && isSafeName(known)
        ? known
        : basename(project)
            .toLowerCase()
            .replace(/[^a-z0-9]+/g, '-');
    // On resuming, Gemini makes and deletes a file named after the present minute. Ours must not have that name.
    const minute = new Date(host.now() - 2 * MINUTE).toISOString().slice(0, 16).replace(':', '-');
    return join(homeFolder(host), 'tmp', slug, 'chats', `session-${minute}-${session.slice(0, 8)}.jsonl`);
  },
  fork: (from, to) => ({ replacements: [replacing(from.session, to.session)] }),
};
