// Where Claude Code keeps a project's sessions.

import fs from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { listFolder, resolveLinks } from '../../../base/files.ts';
import type { Host } from '../../../base/host.ts';
import { isSafeName, isWithin } from '../../../base/project-paths.ts';
import type { SessionRef } from '../../../store/entries.ts';
import type { ListedFile } from '../jsonl/format.ts';
import { isRegularFile, sessionsInSubfolders } from '../jsonl/session-files.ts';
import { firstRecord, recordsBackward } from '../jsonl/tail.ts';
import { textOf } from '../payload.ts';
import { homeFolder } from './installer.ts';

const LONGEST_NAME = 200;

const plainName = (folder: string): string => folder.replace(/[^a-zA-Z0-9]/g, '-');

/** A long name is cut, and gets a hash of the whole path. */
function folderName(folder: string): string {
  const name = plainName(folder);
  if (name.length <= LONGEST_NAME) return name;
  let hash = 0;
  for (let at = 0; at < folder.length; at++) hash = (hash * 31 + folder.charCodeAt(at)) | 0;
  return `${name.slice(0, LONGEST_NAME)}-${Math.abs(hash).toString(36)}`;
}

export function fileFor(host: Host, project: string, session: string): string {
  return join(homeFolder(host), 'projects', folderName(project), `${session}.jsonl`);
}

/** `/cd` moves a session's file, and a session that is resumed from another folder reports a wrong path at first. */
export function locate({ transcript, session }: SessionRef): string | null {
  const name = `${session}.jsonl`;
  const projects = dirname(dirname(transcript));
  if (!projects.endsWith('/projects') || !isSafeName(name)) return null;
  const candidates = listFolder(projects).map((folder) => join(projects, folder, name));
  return candidates.find(fs.existsSync) ?? null;
}

/** A plan, or a file of a project's memory. A worktree's session has the memory of the main one. */
export function isOwnFile({ transcript }: SessionRef, path: string): boolean {
  const inHome = relative(resolveLinks(join(transcript, '../../..')), path);
  return transcript !== '' && /^(plans|projects\/[^/]+\/memory)\//.test(inHome);
}

const SETTINGS_FILES = ['.claude/settings.json', '.claude/settings.local.json'];

/**
 * Claude Code reads a project's settings only from the folder that it starts in. So after a `cd` in its shell,
 * restarting it in the shell's folder would drop their rules. If the folder that the transcript is filed under has
 * settings, it starts there. A session in one of Claude Code's own worktrees goes to that worktree's root, wherever it
 * is started.
 */
export function folderToStartIn({ transcript }: SessionRef, shellFolder: string, project: string): string {
  if (dirname(project).endsWith('/.claude/worktrees')) return project;
  const candidates = [project];
  for (let at = shellFolder; at !== project && isWithin(at, project); at = dirname(at)) candidates.push(at);
  const home = candidates.find((folder) => folderName(folder) === basename(dirname(transcript)));
  return home && SETTINGS_FILES.some((file) => fs.existsSync(join(home, file))) ? home : shellFolder;
}

/** Several folders can have the same name here, so only the records say whose a session is. */
export function workingFolder(file: string, project: string): string | undefined {
  const name = basename(dirname(file));
  const started = textOf(firstRecord(file, '"cwd":')?.cwd);
  if (started === undefined) return name === folderName(project) ? project : undefined;
  if (folderName(started) === name) return started;
  return relocatedFolder(file) ?? started;
}

/** Where the session was last moved to, as by `/cd`. */
export function relocatedFolder(file: string): string | undefined {
  const [moved] = recordsBackward(file, ['"type":"relocated"']);
  return textOf(moved?.relocatedCwd);
}

export function hasLeftWorktree(file: string): boolean {
  const [left] = isRegularFile(file) ? recordsBackward(file, ['"worktreeSession":null']) : [];
  return left !== undefined;
}

export function filesIn(host: Host, project: string): ListedFile[] {
  const projects = join(homeFolder(host), 'projects');
  const start = plainName(project).slice(0, LONGEST_NAME);
  const identify = (file: string): ListedFile | null => {
    const session = basename(file, '.jsonl');
    // Older versions put their subagents' files here too.
    const folder = session.startsWith('agent-') ? undefined : workingFolder(file, project);
    // One of the agent's worktrees is another project, also after it has been removed.
    if (!folder || folder.startsWith(`${project}/.claude/worktrees/`)) return null;
    return { file, session, folder };
  };
  return sessionsInSubfolders(projects, start, identify);
}
