import { completionOf, isLocal, localOf, promptOf, tagsOf } from '../store/checkpoint-facts.ts';
import type { Checkpoint } from '../store/entries.ts';
import type { CheckpointId, ConversationId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';
import { isBookkeeping, joinedTurn, opensTurn } from './boundaries.ts';
import { historyOf } from './file-history.ts';
import type { Placed } from './lineage.ts';
import { changesCountOf } from './pickaxe.ts';
import { Timeline } from './timeline.ts';
import type { WorkAuthor } from './work.ts';
import { authorOf } from './work.ts';

export interface LogFilter {
  /** Minor checkpoints too. */
  readonly all?: boolean;
  /** None from elsewhere. */
  readonly local?: boolean;
  /** It leaves out the starts and ends of sessions and turns, and the checkpoints that operations take for `undo`. */
  readonly withoutBookkeeping?: boolean;
  readonly since?: number;
  readonly until?: number;
  /** Is matched against the prompt, or where there is none the description. */
  readonly grep?: RegExp;
  /** Only the work that has made this text more or less frequent in a file. */
  readonly pickaxe?: string;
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

function* candidates(store: Store, { paths = [], follow, local, pickaxe }: LogFilter): Generator<LogEntry> {
  if (paths.length === 0 && pickaxe === undefined) {
    const timeline = Timeline.of(store);
    yield* timeline.placed(local ? timeline.newestFirst() : timeline.withForeign());
    return;
  }
  const counts = pickaxe === undefined ? undefined : changesCountOf(store, pickaxe);
  for (const { checkpoint, rewound, work } of historyOf(store, paths, follow, counts)) {
    if (!local || isLocal(checkpoint)) yield { checkpoint, rewound, changedBy: [...new Set(work.map(authorOf))] };
  }
}

function matches(checkpoint: Checkpoint, { since, until, grep, conversation, tag, tree }: LogFilter): boolean {
  return (
    (since === undefined || Date.parse(checkpoint.time) >= since) &&
    (until === undefined || Date.parse(checkpoint.time) <= until) &&
    (grep === undefined || grep.test(promptOf(checkpoint) ?? checkpoint.description)) &&
    (conversation === undefined || checkpoint.conversation === conversation) &&
    (tag === undefined || tagsOf(checkpoint)?.includes(tag) === true) &&
    (tree === undefined || checkpoint.tree.startsWith(tree.toLowerCase()))
  );
}

/** The checkpoints that `log` lists, newest first. */
export function* listCheckpoints(store: Store, filter: LogFilter = {}): Generator<LogEntry> {
  const pinned = new Set(store.summary().pins.map(({ checkpoint }) => checkpoint));
  const promoted = new Set<CheckpointId | undefined>();
  for (const { checkpoint: recorded, rewound, changedBy } of candidates(store, filter)) {
    promoted.add(localOf(recorded)?.promotes);
    if (changedBy?.length === 0) continue;
    const checkpoint = promoted.has(recorded.id) ? { ...recorded, major: true } : recorded;
    // A minor step is found through its turn. Anyone else's change has only the checkpoint that recorded it.
    const isOnlyRecord = changedBy !== undefined && (changedBy.some((by) => by !== 'agent') || opensTurn(checkpoint));
    const isRow = checkpoint.major && !(filter.withoutBookkeeping && isBookkeeping(checkpoint));
    const isListed = filter.all || isRow || pinned.has(checkpoint.id) || isOnlyRecord;
    // An operation has happened, whatever has since become of the turn that it led to.
    const isRewound = rewound && !completionOf(checkpoint);
    if (isListed && matches(checkpoint, filter)) yield { checkpoint, rewound: isRewound, changedBy };
  }
}

/** The same for all the places of one store, in the journal's order. A turn that worked in several is listed once. */
export function listInEveryPlace(
  places: readonly Store[],
  filter: LogFilter,
  most: number,
): (LogEntry & { readonly store: Store })[] {
  const [first] = places;
  const isListedElsewhere = ({ checkpoint }: LogEntry) => {
    const joined = filter.all || filter.paths?.length || filter.pickaxe ? undefined : joinedTurn(checkpoint);
    return joined !== undefined && first?.at(joined.project)?.folder === first?.folder;
  };
  const unsorted = new Map<string, LogEntry & { readonly store: Store }>();
  for (const store of places) {
    let listed = 0;
    for (const entry of listCheckpoints(store, { ...filter, local: true })) {
      if (isListedElsewhere(entry)) continue;
      if (listed++ >= most) break;
      unsorted.set(`${store.place.id} ${entry.checkpoint.id}`, { ...entry, store });
    }
  }
  const sorted = [];
  for (const { id, place } of first?.journal.everyId() ?? []) {
    if (sorted.length >= Math.min(most, unsorted.size)) break;
    const entry = unsorted.get(`${place} ${id}`);
    if (entry) sorted.push(entry);
  }
  return sorted;
}
