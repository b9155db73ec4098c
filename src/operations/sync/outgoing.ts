// Builds what a sync sends. Each field is chosen by name, so that one which is added to checkpoints later is not sent
// by accident.

import { ignoredIn } from '../../adapters/workspace/listing.ts';
import { childPath } from '../../base/project-paths.ts';
import { shorten } from '../../base/text.ts';
import { checkpointsNewestFirst } from '../../model/checkpoints.ts';
import type { Checkpoint } from '../../store/entries.ts';
import { branchOf } from '../../store/entries.ts';
import type { ObjectId } from '../../store/object-id.ts';
import { digest, EMPTY_TREE } from '../../store/object-id.ts';
import type { Store } from '../../store/store.ts';
import { FOLDER } from '../../store/trees.ts';
import { takeSnapshot } from '../capture/take-snapshot.ts';
import type { Context } from '../context.ts';
import { ignoredNow } from '../inspect/ignored-now.ts';
import { IgnoredTexts } from '../inspect/secrets.ts';
import { Transcripts } from '../inspect/transcripts.ts';
import { type IgnoredFiles, ignoredFilesIn } from '../publish/ignored-files.ts';
import type { Batch, SyncedCheckpoint } from './batch.ts';
import { SYNCED_CHECKPOINT } from './batch.ts';
import type { Relay } from './relay.ts';

/** The fields of an anchor by which it is found again. */
const IDENTIFIERS = /^(type|id|promptId|callId|session|conversation|turn|message|hash|agent|at)$/;

/** Hides the secrets in a checkpoint's own texts. */
function withoutSecrets(fields: object, secrets: IgnoredTexts): unknown {
  return JSON.parse(JSON.stringify(fields), (key, value) => {
    if (secrets.paths.size === 0 || typeof value !== 'string' || IDENTIFIERS.test(key)) return value;
    // A text that was shortened loses its last word, which may be the start of a secret.
    return secrets.hide(value.endsWith('…') ? value.replace(/\S*…$/, '…') : value);
  });
}

export class Outgoing {
  readonly #project: Context;
  readonly #store: Store;
  readonly #relay: Relay;
  readonly #isIgnoredNow: (path: string) => boolean;
  readonly #withheld: Set<string>;
  #ignoredByGit: IgnoredFiles = new Map();
  /** By folder and tree: its copy without the ignored paths, or null if nothing is left. */
  readonly #copies = new Map<string, ObjectId | null>();

  constructor(project: Context, relay: Relay) {
    this.#project = project;
    this.#store = project.store;
    this.#relay = relay;
    this.#isIgnoredNow = ignoredNow(project, takeSnapshot(project));
    this.#withheld = new Set(ignoredIn(project.scanner.root).map(({ path }) => path));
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
    const secrets = withConversation ? new IgnoredTexts(store).addAll(local).addFiles(this.#ignoredByGit) : undefined;
    const checkpoints = unsent.map((checkpoint) => this.#toSend(checkpoint, secrets));
    const own = new Set(local.map(({ id }) => id));
    const pins = store
      .summary()
      .pins.filter(({ checkpoint }) => own.has(checkpoint))
      .map(({ name, checkpoint }) => ({ name, checkpoint }));
    const known = new Set(sent.flatMap((batch) => batch.transcripts.map(({ tree }) => tree)));
    const transcripts = secrets ? this.#transcripts(local, secrets).filter(({ tree }) => !known.has(tree)) : [];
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
    const isIgnored = this.#ignoredByGit.has(path) || this.#isIgnoredNow(path);
    if (isIgnored) this.#withheld.add(path);
    return isIgnored;
  }

  #toSend(checkpoint: Checkpoint, secrets: IgnoredTexts | undefined): SyncedCheckpoint {
    const { id, parent, time, trigger, major, completes } = checkpoint;
    const { description, prompt, reply, tags, turn, conversation, anchor } = checkpoint;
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
      words: secrets && withoutSecrets(words, secrets),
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

  #transcripts(local: readonly Checkpoint[], secrets: IgnoredTexts): Batch['transcripts'] {
    const transcripts = new Transcripts(this.#store);
    const latest = new Map(
      local.flatMap(({ id, anchor }) => (anchor ? [[anchor.session, { id, anchor }] as const] : [])),
    );
    return [...latest.values()].flatMap(({ id, anchor }) => {
      const reader =
        transcripts.open({ kind: 'agent', session: anchor }) ?? transcripts.open({ kind: 'archive', session: anchor });
      if (!reader) return [];
      const tree = reader.export(this.#relay, secrets.paths.size > 0 ? secrets : undefined);
      return [{ agent: anchor.agent, session: anchor.session, checkpoint: id, tree }];
    });
  }
}
