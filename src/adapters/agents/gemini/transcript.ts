// The file is a log of operations, so any start of it is the session as it was then.

import { basename, dirname, isAbsolute, join } from 'node:path';
import { MINUTE } from '../../../base/durations.ts';
import { listFolder } from '../../../base/files.ts';
import { isSafeName } from '../../../base/project-paths.ts';
import { digest } from '../../../store/object-id.ts';
import type { Block, RecordFacts, TranscriptFormat } from '../jsonl/format.ts';
import { blocksText, replacing } from '../jsonl/format.ts';
import type { JsonObject } from '../payload.ts';
import { amountOf, idOf, objectOf, objectsOf, readJsonObject, textOf } from '../payload.ts';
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
    return typeof part.text === 'string' ? [{ type: 'text', text: part.text }] : [];
  });
}

function describe(record: JsonObject): RecordFacts {
  const id = idOf(record.id);
  if (record.projectHash !== undefined) return { kind: 'header' };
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
  if (!id) return { kind: 'side' };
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
  return isTyped ? { kind: 'prompt', id, blocks } : { kind: 'other', id };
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
    const known = textOf(objectOf(readJsonObject(join(homeFolder(host), 'projects.json'))?.projects)[project]);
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
