// The summary as it is kept beside the journal. One that does not have this shape is folded again from the journal.

import * as z from 'zod/mini';
import { FLAG, NUMBER, readState, TEXT } from '../base/saved-state.ts';
import { CHECKPOINT_ID, CONVERSATION_ID, OBJECT_ID, SESSION_ID } from './ids.ts';
import type { Summary } from './summary.ts';

/** Raise this when `Summary` or its fold changes. Older caches are then rebuilt from the journal. */
export const SUMMARY_VERSION = 8;

/** How much of the journal is folded in; and its inode and last bytes up to there, to tell if it has been replaced. */
export interface JournalPosition {
  offset: number;
  mark: string;
}

export interface SummaryCache extends JournalPosition {
  readonly version: number;
  readonly summary: Summary;
}

const POSITION = { offset: NUMBER, mark: TEXT };
const SESSION = { agent: TEXT, session: SESSION_ID, transcript: TEXT };
const SNAPSHOT = { tree: OBJECT_ID, extra: OBJECT_ID };

// The objects are loose: the fields that readers rely on are checked, and the optional ones pass through as they are.
const UNDOABLE = z.looseObject({
  kind: z.enum(['restore', 'revert', 'switch', 'merge', 'pick', 'review', 'undo', 'redo']),
  target: CHECKPOINT_ID,
  safety: CHECKPOINT_ID,
  code: FLAG,
  conversation: FLAG,
});

const OPEN_STEP = z.looseObject({
  id: CHECKPOINT_ID,
  tool: z.looseObject({ name: TEXT, kind: z.enum(['write', 'edit', 'shell']), detail: TEXT }),
});

const SESSION_STATE = z.looseObject({
  anchor: z.looseObject({
    ...SESSION,
    at: z.enum(['before-prompt', 'before-call', 'after-call', 'after-turn', 'after-message']),
  }),
  conversation: CONVERSATION_ID,
  activity: z.enum(['idle', 'working', 'ended']),
  time: TEXT,
  steps: z.array(OPEN_STEP),
  edits: z.array(NUMBER),
});

const SUMMARY: z.ZodMiniType<Summary> = z.looseObject({
  checkpoints: NUMBER,
  tips: NUMBER,
  damagedLines: NUMBER,
  head: z.nullable(z.looseObject({ ...SNAPSHOT, id: CHECKPOINT_ID, time: TEXT })),
  branches: z.array(z.looseObject({ name: TEXT, tip: CHECKPOINT_ID })),
  worktrees: z.array(z.looseObject({ type: z.literal('worktree'), name: TEXT, path: TEXT, from: CHECKPOINT_ID })),
  pins: z.array(z.looseObject({ name: TEXT, checkpoint: CHECKPOINT_ID })),
  edited: z.array(z.looseObject({ path: TEXT, snapshot: z.looseObject(SNAPSHOT) })),
  sessions: z.array(SESSION_STATE),
  links: z.array(z.looseObject({ ...SESSION, conversation: CONVERSATION_ID })),
  backups: z.array(z.looseObject({ ...SESSION, file: TEXT })),
  undo: z.array(UNDOABLE),
  redo: z.array(UNDOABLE),
  unfinished: z.nullable(UNDOABLE),
});

const CACHE = z.object({ version: z.literal(SUMMARY_VERSION), ...POSITION, summary: SUMMARY });
const POSITION_ONLY = z.object(POSITION);

export const readSummaryCache = (file: string): SummaryCache | null => readState(file, CACHE);

/** A cache of any version says how much of the journal had reached the disk when it was written. */
export const readCachedPosition = (file: string): JournalPosition | null => readState(file, POSITION_ONLY);
