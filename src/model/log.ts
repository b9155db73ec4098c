import type { Checkpoint } from '../store/entries.ts';
import { isLocal } from '../store/entries.ts';
import type { CheckpointId, ConversationId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';
import { opensTurn } from './boundaries.ts';
import { checkpointsNewestFirst } from './checkpoints.ts';
import { historyOf } from './file-history.ts';
import { type Placed, withLineage } from './lineage.ts';
import type { WorkAuthor } from './work.ts';
import { authorOf } from './work.ts';

export interface LogFilter {
  /** Minor checkpoints too. */
  readonly all?: boolean;
  /** None from elsewhere. */
  readonly local?: boolean;
  readonly since?: number;
  readonly conversation?: ConversationId;
  readonly tag?: string;
  readonly tree?: string;
  readonly paths?: readonly string[];
  /** Go on under a file's earlier names. */
  readonly follow?: boolean;
}

export interface LogEntry extends Placed {
  /** In a search, or a list by path: who changed the files that it is listed for. */
  readonly changedBy?: readonly WorkAuthor[];
}

function* candidates(store: Store, { paths, follow, local }: LogFilter): Generator<LogEntry> {
  if (!paths?.length) {
    yield* withLineage(checkpointsNewestFirst(store, !local));
    return;
  }
  for (const { checkpoint, rewound, work } of historyOf(store, paths, follow)) {
    if (!local || isLocal(checkpoint)) yield { checkpoint, rewound, changedBy: [...new Set(work.map(authorOf))] };
  }
}

function matches(checkpoint: Checkpoint, { since, conversation, tag, tree }: LogFilter): boolean {
  return (
    (since === undefined || Date.parse(checkpoint.time) >= since) &&
    (conversation === undefined || checkpoint.conversation === conversation) &&
    (tag === undefined || checkpoint.tags?.includes(tag) === true) &&
    (tree === undefined || checkpoint.tree.startsWith(tree.toLowerCase()))
  );
}

/** The checkpoints that `log` lists, newest first. */
export function* listCheckpoints(store: Store, filter: LogFilter = {}): Generator<LogEntry> {
  const pinned = new Set(store.summary().pins.map(({ checkpoint }) => checkpoint));
  const promoted = new Set<CheckpointId | undefined>();
  for (const { checkpoint: recorded, rewound, changedBy } of candidates(store, filter)) {
    promoted.add(recorded.promotes);
    if (changedBy?.length === 0) continue;
    const checkpoint = promoted.has(recorded.id) ? { ...recorded, major: true } : recorded;
    // A minor step is found through its turn. Anyone else's change has only the checkpoint that recorded it.
    const isOnlyRecord = changedBy !== undefined && (changedBy.some((by) => by !== 'agent') || opensTurn(checkpoint));
    const isListed = filter.all || checkpoint.major || pinned.has(checkpoint.id) || isOnlyRecord;
    if (isListed && matches(checkpoint, filter)) yield { checkpoint, rewound, changedBy };
  }
}
