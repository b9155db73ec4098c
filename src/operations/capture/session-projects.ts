// Which projects a session has worked in. It is kept beside the stores, since it belongs to none of them, and holds
// only folders and times. Hooks run at the same time, so each change is a line that is appended to the session's file.

import fs from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { DAY } from '../../base/durations.ts';
import { listFolder, makePrivateFolder, readIfFile } from '../../base/files.ts';
import { dataFolder, type Host } from '../../base/host.ts';
import { FLAG, NUMBER, parseChecked, TEXT } from '../../base/saved-state.ts';
import type { SessionId } from '../../store/ids.ts';
import { digest } from '../../store/object-id.ts';

export interface SessionProjects {
  /** The project that the main agent was last in. */
  readonly current: string | undefined;
  /** Also those that only a subagent or a single step has worked in. The one that was entered last comes first. */
  readonly all: readonly string[];
  /** When it came to a project in the middle of a step, so that what the step did there has no checkpoint before it. */
  readonly lateArrivals: readonly { readonly project: string; readonly time: number }[];
}

interface Arrival {
  readonly project: string;
  readonly isCurrent: boolean;
  readonly lateAt?: number;
}

const ARRIVAL: z.ZodMiniType<Arrival> = z.object({ project: TEXT, isCurrent: FLAG, lateAt: z.optional(NUMBER) });
const KEPT_FOR = 180 * DAY;

/** The files are spread over many folders, so that a new session has only a few old ones to look through. */
function fileOf(host: Host, session: SessionId): string {
  const name = digest(session);
  return join(dataFolder(host), 'sessions', name.slice(0, 2), name);
}

export function projectsOfSession(host: Host, session: SessionId): SessionProjects {
  const lines = readIfFile(fileOf(host, session))?.toString().split('\n') ?? [];
  const entries = lines.flatMap((line) => (line && parseChecked(line, ARRIVAL)) || []).reverse();
  return {
    current: entries.find(({ isCurrent }) => isCurrent)?.project,
    all: [...new Set(entries.map(({ project }) => project))],
    lateArrivals: entries.flatMap(({ project, lateAt }) => (lateAt === undefined ? [] : { project, time: lateAt })),
  };
}

function sweep(folder: string, now: number): void {
  for (const name of listFolder(folder)) {
    const modified = fs.statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? now;
    if (now - modified > KEPT_FOR) fs.rmSync(join(folder, name), { force: true });
  }
}

export function recordArrival(host: Host, session: SessionId, arrival: Arrival): void {
  const file = fileOf(host, session);
  makePrivateFolder(dirname(file));
  fs.appendFileSync(file, `${JSON.stringify(arrival)}\n`, { mode: 0o600 });
  sweep(dirname(file), Date.now());
}
