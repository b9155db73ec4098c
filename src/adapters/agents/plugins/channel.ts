// How a rewind gives orders to our plugin inside a running agent: through files in a folder that is the user's alone.
//
//   1. The plugin writes `PROCESS.json`, to say that it is listening.
//   2. A rewind writes `PROCESS.NAME.order`. The plugin removes it, and carries it out.
//   3. The plugin writes `PROCESS.NAME.answer`. The rewind reads it, and removes it.
//
// An order names a session and may hold a prompt to fill in. It never names a program, and nothing is sent to a model.

import { join } from 'node:path';
import * as z from 'zod/mini';
import type { ProcessId } from '../../../base/processes.ts';
import { FLAG, NUMBER, TEXT } from '../../../base/saved-state.ts';

export const ORDER = z.lazy(() =>
  z.union([
    z.object({ kind: z.literal('interrupt'), session: TEXT }),
    z.object({ kind: z.literal('open'), session: TEXT, transcript: TEXT, isNew: FLAG, prompt: z.nullable(TEXT) }),
    // For an agent that alone can write its sessions. `through` is the last message to keep.
    z.object({ kind: z.literal('fork'), session: TEXT, through: z.nullable(TEXT), folder: TEXT }),
  ]),
);
export type Order = z.infer<typeof ORDER>;

export const PRESENCE = z.lazy(() => z.object({ pid: NUMBER, started: TEXT, agent: TEXT, folder: TEXT }));
/** Who is listening, and in which folder it works. */
export type Presence = z.infer<typeof PRESENCE>;

/** `session` is the one that a fork has made. */
export const ANSWER = z.lazy(() => z.object({ failure: z.nullable(TEXT), session: z.optional(TEXT) }));

export const channelFolder = (dataFolder: string): string => join(dataFolder, 'plugins');

/** What the names of all the files for one process begin with. */
export const prefixOf = ({ pid, started }: ProcessId): string => `${pid}-${started}.`;

export const presenceFile = (dataFolder: string, process: ProcessId): string =>
  join(channelFolder(dataFolder), `${prefixOf(process)}json`);

export const answerFileOf = (orderFile: string): string => orderFile.replace(/order$/, 'answer');
