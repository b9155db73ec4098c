// The files behind `visits.ts`. Hooks run at the same time, so each change is a line that is appended.

import fs from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { DAY } from '../base/durations.ts';
import { listFolder, makePrivateFolder, readIfFile } from '../base/files.ts';
import { dataFolder, type Host } from '../base/host.ts';
import { FLAG, parseChecked, TEXT } from '../base/saved-state.ts';
import { CHECKPOINT_ID, CONVERSATION_ID } from './ids.ts';
import { digest } from './object-id.ts';

const LINE = z.object({
  project: z.optional(TEXT),
  identity: z.optional(TEXT),
  isCurrent: z.optional(FLAG),
  lateIn: z.optional(CHECKPOINT_ID),
  conversation: z.optional(CONVERSATION_ID),
});

export type VisitLine = z.infer<typeof LINE>;

const KEPT_FOR = 180 * DAY;

export const visitsFolder = (host: Host): string => join(dataFolder(host), 'sessions');

/** The files are spread over many folders, so that a new session has only a few old ones to look through. */
export function visitsFile(host: Host, session: string): string {
  const name = digest(session);
  return join(visitsFolder(host), name.slice(0, 2), name);
}

/** Newest first. */
export function readVisitLines(file: string): VisitLine[] {
  const lines = readIfFile(file)?.toString().split('\n') ?? [];
  return lines.flatMap((line) => (line && parseChecked(line, LINE)) || []).reverse();
}

export const projectsInFile = (file: string): string[] => [
  ...new Set(readVisitLines(file).flatMap(({ project }) => project ?? [])),
];

/** A conversation that has stayed in one place loses nothing with its file. */
function sweep(folder: string): void {
  for (const file of listFolder(folder).map((name) => join(folder, name))) {
    const modified = fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - modified > KEPT_FOR && projectsInFile(file).length === 1) fs.rmSync(file, { force: true });
  }
}

export function appendVisitLine(file: string, line: VisitLine): void {
  makePrivateFolder(dirname(file));
  fs.appendFileSync(file, `${JSON.stringify(line)}\n`, { mode: 0o600 });
  sweep(dirname(file));
}
