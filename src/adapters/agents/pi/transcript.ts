import { join } from 'node:path';
import type { Host } from '../../../base/host.ts';
import { withoutThinking } from '../anthropic/messages.ts';
import type { ListedFile, RecordFacts, TranscriptFormat } from '../jsonl/format.ts';
import { sessionsInSubfolders } from '../jsonl/session-files.ts';
import { firstRecord, recordsBackward } from '../jsonl/tail.ts';
import { idOf, textOf } from '../payload.ts';
import { homeFolder } from './installer.ts';
import { describe, withoutCalls } from './records.ts';

const sessionsFolder = (host: Host): string => join(homeFolder(host), 'sessions');
const folderNameOf = (project: string): string => `--${project.slice(1).replace(/[/\\:]/g, '-')}--`;

function filesIn(host: Host, project: string): ListedFile[] {
  const prefix = folderNameOf(project).slice(0, -1);
  return sessionsInSubfolders(sessionsFolder(host), prefix, (file) => {
    const header = firstRecord(file);
    const [session, folder] = [idOf(header?.id), textOf(header?.cwd)];
    return session && folder ? { file, session, folder } : null;
  });
}

/** After `/tree`, a line names another parent than the line before it. */
function wasRewound(file: string): boolean {
  let later: RecordFacts | undefined;
  let prompts = 0;
  for (const record of recordsBackward(file, ['"parentId"'])) {
    const facts = describe(record);
    if (later && later.parent !== facts.id) return true;
    if (facts.kind === 'prompt' && ++prompts === 2) break;
    later = facts;
  }
  return false;
}

export const transcript: TranscriptFormat = {
  describe,
  toolFields: {
    file: ['path'],
    detail: ['command', 'path', 'pattern', 'url', 'query'],
    removed: [],
    added: ['content'],
  },
  isTree: true,
  withoutCalls,
  protectedFields: ['thinkingSignature', 'textSignature', 'thoughtSignature', 'api', 'provider', 'stopReason'],
  withoutThinking,
  keepsEmptySessions: true,
  listing: { timeField: 'timestamp', filesIn, mayBePrompt: (line) => line.includes('"role":"user"') },
  wasRewound,
  fileFor(host, project, session) {
    const time = new Date(host.now()).toISOString().replace(/[:.]/g, '-');
    return join(sessionsFolder(host), folderNameOf(project), `${time}_${session}.jsonl`);
  },
  fork: (from, to) => ({
    header: (record) => ({ ...record, id: to.session, parentSession: from.transcript || undefined }),
  }),
};
