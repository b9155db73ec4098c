// Builds what is sent, field by field. Nothing is copied from a checkpoint as a whole.

import { repositoryAt, trackedButIgnored } from '../../adapters/git/repository.ts';
import { ignoredIn } from '../../adapters/workspace/listing.ts';
import { childPath, parentPath } from '../../base/project-paths.ts';
import { shorten } from '../../base/text.ts';
import { checkpointsNewestFirst } from '../../model/checkpoints.ts';
import type { Checkpoint } from '../../store/entries.ts';
import { branchOf } from '../../store/entries.ts';
import type { ObjectId } from '../../store/object-id.ts';
import { digest, EMPTY_TREE } from '../../store/object-id.ts';
import type { SnapshotView } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { FOLDER } from '../../store/trees.ts';
import { takeSnapshot } from '../capture/take-snapshot.ts';
import type { Context } from '../context.ts';
import { Transcripts } from '../inspect/transcripts.ts';
import { type IgnoredFiles, ignoredFilesIn } from '../publish/ignored-files.ts';
import type { Batch, SyncedCheckpoint } from './batch.ts';
import { SYNCED_CHECKPOINT } from './batch.ts';
import { Redactor } from './redact.ts';
import type { Relay } from './relay.ts';

export class Outgoing {
  readonly #project: Context;
  readonly #store: Store;
  readonly #relay: Relay;
  readonly #now: SnapshotView;
  readonly #tracked: ReadonlySet<string>;
  readonly #withheld: Set<string>;
  #ignoredByGit: IgnoredFiles = new Map();
  /** By folder and tree: its copy without the ignored paths, or null if nothing is left. */
  readonly #copies = new Map<string, ObjectId | null>();

  constructor(project: Context, relay: Relay) {
    const repository = repositoryAt(project.store.project);
    this.#project = project;
    this.#store = project.store;
    this.#relay = relay;
    this.#now = project.store.snapshots.view(takeSnapshot(project));
    this.#withheld = new Set(ignoredIn(project.scanner.root).map(({ path }) => path));
    this.#tracked = new Set((repository && trackedButIgnored(project.host, repository)) || []);
  }

  /** Null when the remote has it all. `sent` is what this machine has sent there before. */
  batch(sent: readonly Batch[], withConversation: boolean): Batch | null {
    const store = this.#store;
    const local = [...checkpointsNewestFirst(store)].reverse();
    const done = new Set(
      sent.flatMap(({ checkpoints }) =>
        checkpoints.filter(({ words }) => words || !withConversation).map(({ id }) => id),
      ),
    );
    const unsent = local.filter(({ id }) => !done.has(id));
    this.#ignoredByGit = ignoredFilesIn(this.#project, withConversation ? local : unsent);
    const redactor = withConversation ? new Redactor(store, local, this.#ignoredByGit) : undefined;
    const checkpoints = unsent.map((checkpoint) => this.#toSend(checkpoint, redactor));
    const own = new Set(local.map(({ id }) => id));
    const pins = store
      .summary()
      .pins.filter(({ checkpoint }) => own.has(checkpoint))
      .map(({ name, checkpoint }) => ({ name, checkpoint }));
    const known = new Set(sent.flatMap((batch) => batch.transcripts.map(({ tree }) => tree)));
    const transcripts = redactor ? this.#transcripts(local, redactor).filter(({ tree }) => !known.has(tree)) : [];
    const isNews =
      checkpoints.length + transcripts.length > 0 || JSON.stringify(pins) !== JSON.stringify(sent.at(-1)?.pins ?? []);
    return isNews
      ? {
          format: 1,
          checkpoints,
          withheld: [...this.#withheld].map(digest).sort(),
          pins,
          root: withConversation ? store.project : undefined,
          transcripts,
        }
      : null;
  }

  #isIgnored(path: string): boolean {
    const rules = this.#now.extra.rulesIn(parentPath(path));
    const isTracked = this.#tracked.has(path);
    const isIgnored =
      this.#ignoredByGit.has(path) || rules.ignores(path, false, isTracked) || (!isTracked && rules.gitIgnores(path));
    if (isIgnored) this.#withheld.add(path);
    return isIgnored;
  }

  #toSend(checkpoint: Checkpoint, redactor: Redactor | undefined): SyncedCheckpoint {
    const {
      id,
      parent,
      time,
      trigger,
      major,
      completes,
      description,
      prompt,
      reply,
      tags,
      turn,
      conversation,
      anchor,
    } = checkpoint;
    const words = {
      description: shorten(description, 1000),
      prompt,
      reply,
      tags: tags?.map((tag) => shorten(tag, 100)),
      turn,
      conversation,
      anchor,
    };
    return SYNCED_CHECKPOINT.parse({
      id,
      parent: completes?.leaps ? completes.target : parent,
      merged: completes?.kind === 'merge' ? completes.target : undefined,
      time,
      tree: this.#copy(checkpoint.tree, '') ?? EMPTY_TREE,
      trigger,
      major,
      branch: branchOf(checkpoint),
      skipped: this.#store.snapshots
        .view(checkpoint)
        .skipped()
        .map(({ path }) => path)
        .filter((path) => !this.#isIgnored(path)),
      // The schema keeps only the fields that it lists, so an anchor loses its path.
      words: redactor?.fields(words),
    });
  }

  #copy(tree: ObjectId, folder: string): ObjectId | null {
    const key = `${tree} ${folder}`;
    if (!this.#copies.has(key)) {
      const items = [...this.#store.trees.read(tree)].flatMap(([name, item]) => {
        const path = childPath(folder, name);
        const id = item.mode === FOLDER ? this.#copy(item.id, path) : this.#copyFile(item.id, path);
        return id ? [[name, { id, mode: item.mode }] as const] : [];
      });
      this.#copies.set(key, items.length > 0 ? this.#relay.trees.write(items) : null);
    }
    return this.#copies.get(key) ?? null;
  }

  /** Null for a file that is ignored. */
  #copyFile(id: ObjectId, path: string): ObjectId | null {
    if (this.#isIgnored(path)) return null;
    if (!this.#copies.has(id)) this.#copies.set(id, this.#relay.objects.write('blob', this.#store.objects.read(id)));
    return id;
  }

  #transcripts(local: readonly Checkpoint[], redactor: Redactor): Batch['transcripts'] {
    const transcripts = new Transcripts(this.#store);
    const latest = new Map(
      local.flatMap(({ id, anchor }) => (anchor ? [[anchor.session, { id, anchor }] as const] : [])),
    );
    return [...latest.values()].flatMap(({ id, anchor }) => {
      const reader =
        transcripts.open({ kind: 'agent', session: anchor }) ?? transcripts.open({ kind: 'archive', session: anchor });
      if (!reader) return [];
      const tree = reader.export(this.#relay, redactor.secrets);
      return [{ agent: anchor.agent, session: anchor.session, checkpoint: id, tree }];
    });
  }
}
