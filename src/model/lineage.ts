import type { Checkpoint, CheckpointId } from '../store/entries.ts';
import { isLocal } from '../store/entries.ts';
import type { Store } from '../store/store.ts';

export interface Placed {
  readonly checkpoint: Checkpoint;
  /** A rewind has left it behind. */
  readonly rewound: boolean;
}

/**
 * Tells which checkpoints are on their conversation's present line. Going back in time, the line leaps from each
 * rewind to its target. An undo is a rewind too, so its leap passes over the rewind that it took back.
 */
export function* withLineage(newestFirst: Iterable<Checkpoint>): Generator<Placed> {
  const leaps = new Map<string, CheckpointId>();
  const abandoned = new Set<CheckpointId | undefined>();
  const following = new Map<string, string | undefined>();
  for (const checkpoint of newestFirst) {
    if (!isLocal(checkpoint)) {
      yield { checkpoint, rewound: false };
      continue;
    }
    const { conversation = '', completes, trigger, anchor } = checkpoint;
    const target = leaps.get(conversation);
    if (target === checkpoint.id) leaps.delete(conversation);
    // A target that was taken before a prompt or a step names that prompt or step, which has been undone.
    const rewound =
      target !== undefined && (target !== checkpoint.id || trigger === 'prompt' || trigger === 'pre-tool');
    if (trigger === 'prompt' && (!rewound || target === checkpoint.id)) following.set(conversation, anchor?.session);
    // An agent that was never restarted has gone on in the old session, which this rewind did not cut.
    const wasHeeded = (following.get(conversation) ?? anchor?.session) === anchor?.session;
    if (!rewound && completes?.abandons && wasHeeded) {
      following.delete(conversation);
      leaps.set(conversation, completes.target);
      for (const turn of completes.abandons) abandoned.add(turn);
    }
    // A rewind to a step drops its whole turn, where the agent cannot be cut inside one.
    yield { checkpoint, rewound: rewound || abandoned.has(checkpoint.turn) };
  }
}

/** The local ones, unless `all`. Each of those is the parent of the one before it. */
export function* checkpointsNewestFirst(store: Store, all = false): Generator<Checkpoint> {
  for (const { entry } of store.journal.newestFirst()) if (all || isLocal(entry)) yield entry;
}

/** The prompts of all conversations after a checkpoint, newest first. */
export function promptsSince(store: Store, since: CheckpointId | null): Checkpoint[] {
  const prompts: Checkpoint[] = [];
  for (const checkpoint of checkpointsNewestFirst(store)) {
    if (checkpoint.id === since) break;
    if (checkpoint.prompt !== undefined) prompts.push(checkpoint);
  }
  return prompts;
}

/** A conversation's prompts that are still part of it, newest first. */
export function* livePrompts(store: Store, conversation: string): Generator<Checkpoint> {
  for (const { checkpoint, rewound } of withLineage(checkpointsNewestFirst(store))) {
    if (!rewound && checkpoint.conversation === conversation && checkpoint.prompt !== undefined) yield checkpoint;
  }
}

/** The turns that a conversation has now and would not have after a rewind to `target`. */
export function turnsAbandoned(store: Store, conversation: string, target: Checkpoint): CheckpointId[] {
  const abandoned: CheckpointId[] = [];
  const rewind = {
    ...target,
    id: '',
    origin: undefined,
    trigger: 'restore',
    completes: { kind: 'restore', target: target.id, safety: '', abandons: [] },
  } as const;
  function* afterRewind(): Generator<Checkpoint> {
    yield rewind;
    yield* checkpointsNewestFirst(store);
  }
  const future = withLineage(afterRewind());
  future.next();
  let reached = false;
  for (const { checkpoint, rewound } of withLineage(checkpointsNewestFirst(store))) {
    const willBeRewound = future.next().value?.rewound === true;
    reached ||= checkpoint.id === target.id;
    if (checkpoint.conversation !== conversation) continue;
    if (!rewound && willBeRewound && checkpoint.turn === checkpoint.id) abandoned.push(checkpoint.id);
    // From where the two lines meet, they are one.
    if (reached && !rewound && !willBeRewound) break;
  }
  future.return(undefined);
  return abandoned;
}
