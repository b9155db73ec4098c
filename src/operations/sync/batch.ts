// Everything that a sync can send. Each machine has one ref on the remote, `refs/rewind-tui/ORIGIN`: a chain of
// commits, each holding `batch.json`, and the trees that it names under `trees/`. This is a released format.

import * as z from 'zod/mini';
import { isSafePath } from '../../base/project-paths.ts';
import { TRIGGERS } from '../../store/entries.ts';
import { CHECKPOINT_ID, CONVERSATION_ID, OBJECT_ID, SESSION_ID } from '../../store/ids.ts';
import { isPlainName } from '../rewind/branches.ts';

const id = CHECKPOINT_ID.check(z.refine((value) => /^[0-9A-HJKMNP-TV-Z]{26}$/.test(value)));
const tree = OBJECT_ID;
const isShort = z.refine<string>((value) => value.length <= 200);
const text = (most: number) => z.string().check(z.maxLength(most));
const name = z.string().check(z.refine(isPlainName));
const token = z.optional(text(200));

/** Sent only with `--with-conversation`. */
const WORDS = z.object({
  description: text(2000),
  prompt: z.optional(text(10_000)),
  reply: z.optional(text(2000)),
  tags: z.optional(z.array(text(200))),
  turn: z.optional(id),
  conversation: z.optional(CONVERSATION_ID.check(isShort)),
  anchor: z.optional(
    z.object({
      agent: text(40),
      session: SESSION_ID.check(isShort),
      at: z.enum(['before-prompt', 'before-call', 'after-call', 'after-turn', 'after-message']),
      promptId: token,
      callId: token,
      message: token,
      hash: token,
      ordinal: z.optional(z.int()),
      queued: z.optional(z.literal(true)),
      subagent: z.optional(z.object({ id: text(200), type: text(200) })),
    }),
  ),
});

export const SYNCED_CHECKPOINT = z.object({
  id,
  /** The checkpoint that its code follows on from, and one that was merged into it. */
  parent: z.nullable(id),
  merged: z.optional(id),
  time: z.string().check(
    z.regex(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/),
    z.refine((time) => !Number.isNaN(Date.parse(time))),
  ),
  tree,
  trigger: z.enum(TRIGGERS),
  major: z.boolean(),
  branch: name,
  skipped: z.array(z.string().check(z.refine(isSafePath))),
  words: z.optional(WORDS),
});

export const BATCH = z.object({
  format: z.literal(1),
  checkpoints: z.array(SYNCED_CHECKPOINT),
  /** A digest of each path that the sender ignores, so that a restore elsewhere does not take it for deleted. */
  withheld: z.optional(z.array(text(16))),
  /** All of the sender's pins. */
  pins: z.array(z.object({ name: text(200), checkpoint: id })),
  root: z.optional(text(4096).check(z.startsWith('/'), z.minLength(2))),
  transcripts: z.array(z.object({ agent: text(40), session: SESSION_ID.check(isShort), checkpoint: id, tree })),
});

export type SyncedCheckpoint = z.infer<typeof SYNCED_CHECKPOINT>;
export type Batch = z.infer<typeof BATCH>;
