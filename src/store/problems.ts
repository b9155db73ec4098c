// Hooks must stay silent, so their failures are kept here for `status` and the browser. This is not the journal,
// because what failed may be the lock, the journal or the store itself.

import fs from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { makePrivateFolder, readIfFile, replaceFile } from '../base/files.ts';
import { dataFolder, type Host } from '../base/host.ts';
import { isWithin } from '../base/project-paths.ts';
import { parseChecked, TEXT } from '../base/saved-state.ts';
import { shorten } from '../base/text.ts';
import type { CheckpointId, SessionId } from './ids.ts';
import { CHECKPOINT_ID, SESSION_ID } from './ids.ts';

export interface Problem {
  readonly time: string;
  /** The project, or where there is none, the folder that the agent ran in. */
  readonly folder: string;
  readonly message: string;
  /** No checkpoint was taken. `after` is the newest one that there was. */
  readonly gap?: {
    readonly session?: SessionId;
    readonly what: string;
    readonly isPrompt?: true;
    /** It was a step's hook or the turn's last, so the agent was at work just before it. */
    readonly isInTurn?: true;
    readonly after: CheckpointId | null;
    /** The name of the hook's call, if it was handed to the recorder. */
    readonly delivery?: string;
  };
}

const PROBLEM: z.ZodMiniType<Problem> = z.lazy(() =>
  z.object({
    time: TEXT,
    folder: TEXT,
    message: TEXT,
    gap: z.optional(
      z.object({
        session: z.optional(SESSION_ID),
        what: TEXT,
        isPrompt: z.optional(z.literal(true)),
        isInTurn: z.optional(z.literal(true)),
        after: z.nullable(CHECKPOINT_ID),
        delivery: z.optional(TEXT),
      }),
    ),
  }),
);

const LARGEST_LOG = 256 * 1024;

export const problemsFile = (host: Host): string => join(dataFolder(host), 'problems.jsonl');

/** Never throws: there is nowhere left to report to. */
export function recordProblem(host: Host, problem: Omit<Problem, 'time'>): void {
  try {
    const file = problemsFile(host);
    makePrivateFolder(dirname(file));
    const entry = { time: new Date(host.now()).toISOString(), ...problem, message: shorten(problem.message, 1000) };
    fs.appendFileSync(file, `${JSON.stringify(entry)}\n`, { mode: 0o600 });
    if (fs.statSync(file).size <= LARGEST_LOG) return;
    const newer = fs.readFileSync(file).subarray(-LARGEST_LOG / 2);
    replaceFile(file, newer.subarray(newer.indexOf(10) + 1));
  } catch {}
}

/** The recorder and the hook's own process can both give up on one call. The first report stands for both. */
function eachCallOnce(problems: readonly Problem[]): Problem[] {
  const reported = new Set<string>();
  return problems.filter(({ folder, gap }) => {
    if (!gap?.delivery) return true;
    const call = `${gap.delivery} ${folder}`;
    const isNew = !reported.has(call);
    reported.add(call);
    return isNew;
  });
}

/** The problems recorded for a folder, or with `below` also inside it, oldest first. */
export function readProblems(host: Host, folder: string, below = false): Problem[] {
  const lines = readIfFile(problemsFile(host))?.toString().split('\n') ?? [];
  const problems = eachCallOnce(lines.flatMap((line) => parseChecked(line, PROBLEM) ?? []));
  return problems.filter((problem) => (below ? isWithin(problem.folder, folder) : problem.folder === folder));
}
