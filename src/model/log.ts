import { Refusal } from '../base/errors.ts';
import { isSelected } from '../base/project-paths.ts';
import { changesBetween } from '../store/changes.ts';
import { type Checkpoint, type CheckpointId, opensTurn } from '../store/entries.ts';
import type { Store } from '../store/store.ts';
import { conversationOf } from '../store/summary.ts';
import { checkpointsNewestFirst, type Placed, withLineage } from './lineage.ts';

export interface LogFilter {
  /** Minor checkpoints too. */
  readonly all?: boolean;
  /** None from elsewhere. */
  readonly local?: boolean;
  readonly since?: number;
  readonly conversation?: string;
  readonly tag?: string;
  readonly tree?: string;
  readonly paths?: readonly string[];
}

/** The conversation of the session whose id is, or starts with, `text`. */
export function findConversation(store: Store, text: string): string {
  const summary = store.summary();
  const found = new Set<string>();
  for (const { anchor } of checkpointsNewestFirst(store)) {
    if (anchor?.session === text) return conversationOf(summary, text);
    if (text !== '' && anchor?.session.startsWith(text)) found.add(conversationOf(summary, anchor.session));
  }
  const [only] = found;
  if (only !== undefined && found.size === 1) return only;
  if (only === undefined)
    throw new Refusal(`No session "${text}" has been recorded here.`, '`rewind-tui status` lists the live ones.');
  throw new Refusal(`"${text}" starts several sessions: ${[...found].slice(0, 8).join(', ')}.`, 'Give more of the id.');
}

/** Which checkpoints name something that changed one of the paths. It is fed the journal newest first. */
function pathTest(store: Store, paths: readonly string[]): (checkpoint: Checkpoint) => boolean {
  const named = new Set<CheckpointId | undefined>();
  const touches = ({ authors = [], ...checkpoint }: Checkpoint) =>
    authors.filter((author) => {
      if (author.paths.some((path) => isSelected(path, paths))) return true;
      const parent = author.files > author.paths.length && checkpoint.parent && store.journal.find(checkpoint.parent);
      return parent && changesBetween(store, parent.entry, checkpoint).some(({ path }) => isSelected(path, paths));
    });
  return (checkpoint) => {
    const authors = touches(checkpoint);
    for (const { turn, step } of authors) named.add(turn).add(step);
    const startsWork = checkpoint.trigger === 'pre-tool' || opensTurn(checkpoint);
    if (startsWork && named.has(checkpoint.id)) return true;
    return authors.some(({ by }) => by !== 'agent') || (authors.length > 0 && !startsWork);
  };
}

/** The checkpoints that `log` lists, newest first. */
export function* listCheckpoints(store: Store, filter: LogFilter = {}): Generator<Placed> {
  const pinned = new Set(store.summary().pins.map(({ checkpoint }) => checkpoint));
  const promoted = new Set<CheckpointId | undefined>();
  const changesPaths = filter.paths?.length ? pathTest(store, filter.paths) : () => true;
  for (const { checkpoint: recorded, rewound } of withLineage(checkpointsNewestFirst(store, !filter.local))) {
    promoted.add(recorded.promotes);
    const checkpoint = promoted.has(recorded.id) ? { ...recorded, major: true } : recorded;
    const matches =
      changesPaths(checkpoint) &&
      (filter.all || checkpoint.major || pinned.has(checkpoint.id)) &&
      (filter.since === undefined || Date.parse(checkpoint.time) >= filter.since) &&
      (filter.conversation === undefined || checkpoint.conversation === filter.conversation) &&
      (filter.tag === undefined || checkpoint.tags?.includes(filter.tag)) &&
      (filter.tree === undefined || checkpoint.tree.startsWith(filter.tree.toLowerCase()));
    if (matches) yield { checkpoint, rewound };
  }
}

export function* take<T>(items: Iterable<T>, most: number): Generator<T> {
  if (most <= 0) return;
  let taken = 0;
  for (const item of items) {
    yield item;
    if (++taken >= most) return;
  }
}
