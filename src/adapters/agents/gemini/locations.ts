// Where Gemini CLI keeps a project's sessions: in `tmp/SLUG/chats`, where `projects.json` gives each folder's slug.

import { basename, dirname, isAbsolute, join } from 'node:path';
import { MINUTE } from '../../../base/durations.ts';
import { listFolder } from '../../../base/files.ts';
import type { Host } from '../../../base/host.ts';
import { isSafeName, isWithin } from '../../../base/project-paths.ts';
import type { SessionRef } from '../../../store/entries.ts';
import type { ListedFile } from '../jsonl/format.ts';
import { sessionsIn } from '../jsonl/session-files.ts';
import { firstRecord } from '../jsonl/tail.ts';
import type { JsonObject } from '../payload.ts';
import { idOf, objectOf, readJsonObject, textOf } from '../payload.ts';
import { homeFolder } from './installer.ts';

const knownFolders = (host: Host): JsonObject =>
  objectOf(readJsonObject(join(homeFolder(host), 'projects.json'))?.projects);

export function filesIn(host: Host, project: string): ListedFile[] {
  return Object.entries(knownFolders(host)).flatMap(([folder, slug]) => {
    if (!isWithin(folder, project) || typeof slug !== 'string' || !isSafeName(slug)) return [];
    return sessionsIn(join(homeFolder(host), 'tmp', slug, 'chats'), (file) => {
      const header = firstRecord(file);
      const session = idOf(header?.sessionId);
      return session && header?.kind !== 'subagent' ? { file, session, folder } : null;
    });
  });
}

/** A file's name ends with the first eight characters of its session's id. Of several, the oldest is the real one. */
export function locate({ transcript, session }: SessionRef): string | null {
  if (!isAbsolute(transcript)) return null;
  const folder = dirname(transcript);
  const [oldest] = listFolder(folder)
    .filter((name) => name.endsWith(`-${session.slice(0, 8)}.jsonl`))
    .sort();
  return oldest ? join(folder, oldest) : null;
}

function slugOf(host: Host, project: string): string {
  const known = textOf(knownFolders(host)[project]);
  if (known && isSafeName(known)) return known;
  return basename(project)
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-');
}

export function fileFor(host: Host, project: string, session: string): string {
  // On resuming, Gemini makes and deletes a file named after the present minute. Ours must not have that name.
  const minute = new Date(host.now() - 2 * MINUTE).toISOString().slice(0, 16).replace(':', '-');
  const name = `session-${minute}-${session.slice(0, 8)}.jsonl`;
  return join(homeFolder(host), 'tmp', slugOf(host, project), 'chats', name);
}

export const plansFolder = ({ transcript, session }: SessionRef): string => join(transcript, '../..', session, 'plans');
