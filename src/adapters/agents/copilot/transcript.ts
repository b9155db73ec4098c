import { dirname, join } from 'node:path';
import { listFolder, resolveLinks } from '../../../base/files.ts';
import { replacing, type TranscriptFormat } from '../jsonl/format.ts';
import { filesAtCut } from '../jsonl/session-folder.ts';
import { recordsBackward } from '../jsonl/tail.ts';
import { objectOf } from '../payload.ts';
import { filesIn, sessionFile } from './locations.ts';
import { describe, withoutCalls } from './records.ts';
import { latestSettings, WITHOUT_GRANTS } from './settings.ts';

const PLAN = 'plan.md';

/** `/rewind` cuts the file, and leaves only a notice in the place of what it removed. */
function wasRewound(file: string): boolean {
  let prompts = 0;
  for (const record of recordsBackward(file, ['"user.message"', '"infoType":"rewind"'])) {
    if (objectOf(record.data).infoType === 'rewind') return true;
    if (describe(record).kind === 'prompt' && ++prompts === 2) break;
  }
  return false;
}

export const transcript: TranscriptFormat = {
  describe,
  toolFields: {
    file: ['path'],
    detail: ['command', 'path', 'pattern', 'url', 'query', 'description', 'patch'],
    removed: ['old_str'],
    added: ['new_str', 'file_text'],
  },
  isTree: false,
  withoutCalls,
  protectedFields: ['reasoningOpaque', 'encryptedContent'],
  withoutThinking(record) {
    const { reasoningOpaque, reasoningText: _text, encryptedContent, ...data } = objectOf(record.data);
    return (reasoningOpaque ?? encryptedContent) === undefined ? record : { ...record, data };
  },
  keepsEmptySessions: false,
  hasFolderPerSession: true,
  listing: { timeField: 'timestamp', filesIn, mayBePrompt: (line) => line.includes('"user.message"') },
  fileFor: (host, _project, session) => sessionFile(host, session),
  latestSettings,
  wasRewound,
  isOwnFile: ({ transcript }, path) => path === join(resolveLinks(dirname(transcript)), PLAN),
  sidecars(cut, from, to) {
    const names = listFolder(dirname(from.transcript)).filter((name) => name === PLAN);
    return filesAtCut(cut, names, dirname(from.transcript), dirname(to.transcript));
  },
  whyNotInPlace: 'Copilot CLI takes its permissions from the session, so a cut in place could bring back wider ones.',
  withoutGrants: WITHOUT_GRANTS,
  modesWithGrants: ['allow-all'],
  fork: (from, to) => ({ replacements: [replacing(from.session, to.session)] }),
};
