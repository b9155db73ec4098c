// The places that each conversation has worked in. This is kept beside the stores, since a hook needs it to find them.
// Hooks run at the same time, so each change is a line that is appended to a file. A conversation's file is that of its
// first session, and the file of each later session only names it.

import fs from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { DAY } from '../base/durations.ts';
import { listFolder, makePrivateFolder, readIfFile } from '../base/files.ts';
import { dataFolder, type Host } from '../base/host.ts';
import { FLAG, parseChecked, TEXT } from '../base/saved-state.ts';
import type { TurnElsewhere } from './entries.ts';
import { CHECKPOINT_ID, CONVERSATION_ID, type ConversationId, type SessionId } from './ids.ts';
import { digest } from './object-id.ts';
import { presentPath } from './places.ts';
import type { Store } from './store.ts';

export interface Visits {
  /** The project that the main agent was last in. */
  readonly current: string | undefined;
  /** Also those that only a subagent or a single step has worked in. The one that was entered last comes first. */
  readonly all: readonly string[];
  /** The turns in which it came to a project in mid-step, so that what the step did there has no checkpoint before it. */
  readonly late: readonly TurnElsewhere[];
}

const LINE = z.object({
  project: z.optional(TEXT),
  isCurrent: z.optional(FLAG),
  lateIn: z.optional(CHECKPOINT_ID),
  conversation: z.optional(CONVERSATION_ID),
});

type Line = z.infer<typeof LINE>;

const KEPT_FOR = 180 * DAY;

export const visitsFolder = (host: Host): string => join(dataFolder(host), 'sessions');

/** The files are spread over many folders, so that a new session has only a few old ones to look through. */
function fileOf(host: Host, session: string): string {
  const name = digest(session);
  return join(visitsFolder(host), name.slice(0, 2), name);
}

/** Newest first. */
function readLines(file: string): Line[] {
  const lines = readIfFile(file)?.toString().split('\n') ?? [];
  return lines.flatMap((line) => (line && parseChecked(line, LINE)) || []).reverse();
}

export const projectsInFile = (file: string): string[] => [
  ...new Set(readLines(file).flatMap(({ project }) => project ?? [])),
];

function readConversation(host: Host, session: string): { readonly file: string; readonly lines: Line[] } {
  const lines = readLines(fileOf(host, session));
  const first = lines.find(({ conversation }) => conversation)?.conversation;
  if (first === undefined) return { file: fileOf(host, session), lines };
  return { file: fileOf(host, first), lines: readLines(fileOf(host, first)) };
}

export function visitsOf(host: Host, id: SessionId | ConversationId): Visits {
  const { lines } = readConversation(host, id);
  const recorded = new Set(lines.flatMap(({ project }) => project ?? []));
  const present = new Map(Array.from(recorded, (project) => [project, presentPath(host, project)]));
  const visits = lines.flatMap(({ project = '', ...rest }) => {
    const path = present.get(project);
    return path === undefined ? [] : { ...rest, project: path };
  });
  return {
    current: visits.find(({ isCurrent }) => isCurrent)?.project,
    all: [...new Set(present.values())],
    late: visits.flatMap(({ project, lateIn }) => (lateIn ? { project, turn: lateIn } : [])),
  };
}

/** A conversation that has stayed in one place loses nothing with its file. */
function sweep(folder: string): void {
  for (const file of listFolder(folder).map((name) => join(folder, name))) {
    const modified = fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - modified > KEPT_FOR && projectsInFile(file).length === 1) fs.rmSync(file, { force: true });
  }
}

function append(file: string, line: Line): void {
  makePrivateFolder(dirname(file));
  fs.appendFileSync(file, `${JSON.stringify(line)}\n`, { mode: 0o600 });
  sweep(dirname(file));
}

export function recordVisit(host: Host, id: SessionId | ConversationId, visit: Omit<Line, 'conversation'>): void {
  append(readConversation(host, id).file, visit);
}

export function joinConversation(host: Host, session: SessionId, conversation: ConversationId): void {
  if (readConversation(host, session).file !== fileOf(host, conversation))
    append(fileOf(host, session), { conversation });
}

/** The other places that a conversation has worked in. Their folders may be gone. */
export function otherPlacesOf(store: Store, id: SessionId | ConversationId): Store[] {
  const others = visitsOf(store.host, id).all.filter((project) => project !== store.project);
  return others.flatMap((project) => store.at(project) ?? []).filter((other) => other !== store);
}

/** The place that a conversation's agent was last in. */
export function homeOf(store: Store, id: SessionId | ConversationId): Store {
  const { current } = visitsOf(store.host, id);
  return (current && store.at(current)) || store;
}
