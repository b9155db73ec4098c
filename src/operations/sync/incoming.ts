// Takes in another machine's batches. None of it is trusted: each tree is checked, and each field is chosen.

import { AGENT_NAMES } from '../../adapters/agents/registry.ts';
import { Refusal } from '../../base/errors.ts';
import { Timeline } from '../../model/timeline.ts';
import { isLocal, originOf } from '../../store/checkpoint-facts.ts';
import type { Archive, Checkpoint, ForeignCheckpoint, Trigger } from '../../store/entries.ts';
import { withOrigin } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import type { ObjectId } from '../../store/object-id.ts';
import { EXECUTABLE, FOLDER, LINK, PLAIN } from '../../store/trees.ts';
import { pinEntry } from '../capture/pins.ts';
import type { Context } from '../core/context.ts';
import { transact } from '../core/transaction.ts';
import { isPlainName } from '../rewind/branches.ts';
import type { Batch, SyncedCheckpoint } from './batch.ts';
import { ForeignSnapshots } from './foreign-snapshot.ts';
import type { Relay } from './relay.ts';

const DEEPEST = 200;

const DESCRIPTIONS: Readonly<Partial<Record<Trigger, string>>> = {
  prompt: 'A prompt',
  manual: 'Saved by hand',
  stop: 'Turn ended',
  'pre-tool': 'Before a step',
  'post-tool': 'After a step',
  'session-start': 'Session started',
  safety: 'Before an operation',
  restore: 'After a rewind, merge or switch',
  compact: 'Before compaction',
};

export class Incoming {
  readonly #project: Context;
  readonly #relay: Relay;
  readonly #snapshots: ForeignSnapshots;
  /** The number of entries in each tree that has been copied, counted as often as they occur. */
  readonly #sizes = new Map<ObjectId, number>();

  constructor(project: Context, relay: Relay) {
    this.#project = project;
    this.#relay = relay;
    this.#snapshots = new ForeignSnapshots(project.store);
  }

  /** All of an origin's new batches go in, or none. Returns how many checkpoints are new, or have gained their conversation. */
  async takeIn(origin: string, batches: readonly Batch[]): Promise<number> {
    const { host, store } = this.#project;
    if (!isPlainName(origin)) throw new Refusal('damaged', 'its name is malformed');
    const known = new Map(Array.from(Timeline.of(store).oldestFirst(), (entry) => [entry.id, entry]));
    // `fresh` are the new checkpoints. `fuller` are known ones that have come again, this time with their conversation.
    const fresh = new Map<CheckpointId, Checkpoint>();
    const fuller = new Map<CheckpointId, Checkpoint>();
    const archives: Archive[] = [];
    for (const batch of batches) {
      const { checkpoints, transcripts, root } = batch;
      for (const synced of checkpoints) {
        const old = known.get(synced.id);
        if (!old) {
          const isKnownParent =
            synced.parent !== null &&
            synced.parent !== synced.id &&
            (known.has(synced.parent) || fresh.has(synced.parent));
          const offered = isKnownParent ? synced.parent : null;
          // One that comes twice keeps its first parent, so that no batch can tie the line into a loop.
          const first = fresh.get(synced.id);
          fresh.set(synced.id, { ...this.#checkpoint(origin, synced, batch), parent: first ? first.parent : offered });
        } else if (!isLocal(old) && old.origin === origin && !old.root && synced.words)
          fuller.set(old.id, { ...old, ...wordsOf(origin, synced, root) });
      }
      for (const { agent, session, checkpoint, tree } of transcripts) {
        // A transcript is a flat tree of pieces. Starting at the greatest depth refuses any folder in it.
        this.#copy(tree, DEEPEST);
        archives.push({
          type: 'archive',
          checkpoint,
          agent,
          session: withOrigin(origin, session),
          transcript: '',
          tree,
        });
      }
    }
    await transact(this.#project, (transaction) => {
      const wanted = (batches.at(-1)?.pins ?? []).filter(
        ({ checkpoint }) => originOf(known.get(checkpoint) ?? fresh.get(checkpoint)) === origin,
      );
      const pins = new Map<string, CheckpointId | null>(
        store
          .summary()
          .pins.filter(
            ({ name, checkpoint }) => name.startsWith(`${origin}/`) && originOf(known.get(checkpoint)) === origin,
          )
          .map(({ name }) => [name, null]),
      );
      for (const { name, checkpoint } of wanted) pins.set(`${origin}/${name}`, checkpoint);
      const isNews = ([name, id]: [string, CheckpointId | null]) =>
        (store.summary().pins.find((pin) => pin.name === name)?.checkpoint ?? null) !== id;
      transaction.appendFlushed([
        ...fresh.values(),
        ...archives,
        ...[...pins].filter(isNews).map(([name, id]) => pinEntry(host, name, id)),
      ]);
      if (fuller.size > 0) transaction.rewriteJournal(store.journal.linesWith(({ id }) => fuller.get(id)));
    });
    return fresh.size + fuller.size;
  }

  #checkpoint(origin: string, synced: SyncedCheckpoint, { root, withheld }: Batch): Checkpoint {
    const { id, merged, time, tree, trigger, major, branch, skipped } = synced;
    this.#copy(tree, 0);
    const snapshot = this.#snapshots.of(
      tree,
      skipped.map((path) => ({ path, reason: 'not captured' })),
      withheld,
    );
    const description = DESCRIPTIONS[trigger] ?? 'A checkpoint';
    return {
      type: 'checkpoint',
      id,
      parent: null,
      time,
      ...snapshot,
      trigger,
      major,
      description,
      origin,
      branch,
      merged,
      ...wordsOf(origin, synced, root),
    };
  }

  /**
   * Copies a tree from the relay into the store, checking it, and returns its number of entries. `Trees.read` refuses
   * every name that could lead out of the project, or into a `.git`.
   */
  #copy(tree: ObjectId, depth: number): number {
    const known = this.#sizes.get(tree);
    if (known !== undefined) return known;
    const { store, config } = this.#project;
    const items = this.#relay.trees.read(tree);
    let size = items.size;
    for (const { id, mode } of items.values()) {
      if (mode === FOLDER && depth < DEEPEST) size += this.#copy(id, depth + 1);
      else if (
        ![PLAIN, EXECUTABLE, LINK].includes(mode) ||
        store.objects.write('blob', this.#relay.objects.read(id)) !== id
      )
        throw new Refusal('damaged', 'a tree is malformed');
    }
    if (size > 2 * config['limits.projectFiles'])
      throw new Refusal('over-limit', 'a tree has more files than limits.projectFiles allows');
    // Written again, a tree keeps its id only if it has no name twice and is in git's order.
    if (store.trees.write(items) !== tree) throw new Refusal('damaged', 'a tree is malformed');
    this.#sizes.set(tree, size);
    return size;
  }
}

function wordsOf(origin: string, { words }: SyncedCheckpoint, root: string | undefined): Partial<ForeignCheckpoint> {
  if (!words || !root) return {};
  const { anchor, conversation, ...said } = words;
  if (!anchor || !conversation || !AGENT_NAMES.includes(anchor.agent)) return { ...said, root };
  return {
    ...said,
    root,
    conversation: withOrigin(origin, conversation),
    anchor: { ...anchor, session: withOrigin(origin, anchor.session), transcript: '' },
  };
}
