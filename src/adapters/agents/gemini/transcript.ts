// A Gemini CLI session file is a log of operations. So the file up to any line is the session as it was at that time.

import { listFolder, resolveLinks } from '../../../base/files.ts';
import { isWithin } from '../../../base/project-paths.ts';
import type { DroppedPrompt } from '../conversation-store.ts';
import type { TranscriptFormat } from '../jsonl/format.ts';
import { blocksText, replacing } from '../jsonl/format.ts';
import { filesAtCut } from '../jsonl/session-folder.ts';
import { recordsBackward } from '../jsonl/tail.ts';
import { hashPrompt, idOf } from '../payload.ts';
import { fileFor, filesIn, locate, plansFolder } from './locations.ts';
import { describe } from './records.ts';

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
  locate,
  isOwnFile: (session, path) => isWithin(path, resolveLinks(plansFolder(session))),
  sidecars: (cut, from, to) => filesAtCut(cut, listFolder(plansFolder(from)), plansFolder(from), plansFolder(to)),
  fileFor,
  fork: (from, to) => ({ replacements: [replacing(from.session, to.session)] }),
};
