import { mayBeUserText, SIGNED_FIELDS, withoutCalls, withoutThinking } from '../anthropic/messages.ts';
import type { TranscriptFormat } from '../jsonl/format.ts';
import { droppedPrompts, promptsReceived, unannouncedPrompt, wasBlocked } from './last-turn.ts';
import { fileFor, filesIn, folderToStartIn, isOwnFile, locate } from './locations.ts';
import { describe, startOfCall } from './records.ts';
import { latestSettings } from './settings.ts';
import { subagentsOf } from './subagents.ts';
import { taskList } from './tasks.ts';

export const transcript: TranscriptFormat = {
  describe,
  toolFields: {
    file: ['file_path', 'filePath'],
    detail: ['command', 'file_path', 'notebook_path', 'pattern', 'url', 'query', 'description', 'input'],
    removed: ['old_string'],
    added: ['new_string', 'content'],
  },
  isTree: true,
  withoutCalls,
  protectedFields: SIGNED_FIELDS,
  withoutThinking,
  keepsEmptySessions: false,
  listing: { timeField: 'timestamp', filesIn, mayBePrompt: mayBeUserText },
  withoutGrants: [[/"permissionMode":"\w*"/g, '"permissionMode":"default"']],
  fileFor,
  locate,
  folderToStartIn,
  state: taskList,
  latestSettings,
  droppedPrompts,
  unannouncedPrompt,
  promptsReceived,
  wasBlocked,
  startOfCall,
  isOwnFile,
  ownFileChanges: async (file) => (await import('./own-files.ts')).changesIn(file),
  sidecars: subagentsOf,
  // The file's name decides the id. The records keep the old one, which the agent's own /rewind needs for its backups.
  // `/resume` enters plan mode if the last record of a mode says so, and the one that left it may have been cut off.
  fork: (_from, { session: sessionId }, customTitle, _lastMessage, permissionMode) => ({
    trailer: [
      ...(permissionMode ? [{ type: 'permission-mode', permissionMode, sessionId }] : []),
      { type: 'custom-title', customTitle, sessionId },
    ],
  }),
};
