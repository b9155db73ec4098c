import { join } from 'node:path';
import { replacing, type TranscriptFormat } from '../jsonl/format.ts';
import { objectOf } from '../payload.ts';
import { homeFolder } from './installer.ts';
import { describe } from './records.ts';
import { allFiles, droppedPrompts, whyNotResumable } from './rollouts.ts';
import { latestSettings } from './settings.ts';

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
  listing: {
    timeField: 'timestamp',
    filesIn: allFiles,
    mayBePrompt: (line) => line.includes('"UserMessage"') || line.includes('"user_message"'),
  },
  latestSettings,
  droppedPrompts,
  whyNotResumable,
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
  fork: (from, to) => ({
    replacements: [replacing(from.session, to.session)],
    // After a backtrack the header names the thread's own first file, which keeps its id.
    header: (record, original) => ({
      ...record,
      payload: { ...objectOf(record.payload), history_base: objectOf(original.payload).history_base },
    }),
  }),
};
