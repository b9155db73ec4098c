// The files of the checkpoints that a sync sends, less those that are private and the versions that hold a credential.

import { UserIgnores } from '../../adapters/git/user-ignores.ts';
import { UserRepository } from '../../adapters/git/user-repository.ts';
import { childPath } from '../../base/project-paths.ts';
import { EMPTY_TREE, type ObjectId } from '../../store/object-id.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import type { Item } from '../../store/trees.ts';
import { FOLDER } from '../../store/trees.ts';
import type { Context } from '../core/context.ts';
import type { Gate } from '../gate/gate.ts';
import { isForCredentials } from '../gate/settings-files.ts';
import type { Relay } from './relay.ts';

interface Copy {
  /** Null if nothing is left. */
  readonly id: ObjectId | null;
  /** The files in it that are left out for a credential. */
  readonly lacking: readonly string[];
}

/** Each path in some snapshots' trees, with every content that it has had. */
function filesIn(store: Store, snapshots: readonly Snapshot[]): Map<string, Set<ObjectId>> {
  const files = new Map<string, Set<ObjectId>>();
  const visited = new Set<string>();
  const visit = (tree: ObjectId, folder: string): void => {
    if (visited.has(`${tree} ${folder}`)) return;
    visited.add(`${tree} ${folder}`);
    for (const [name, { id, mode }] of store.trees.read(tree)) {
      const path = childPath(folder, name);
      if (mode === FOLDER) visit(id, path);
      else files.set(path, (files.get(path) ?? new Set<ObjectId>()).add(id));
    }
  };
  for (const snapshot of snapshots) {
    visit(snapshot.tree, '');
    // A file that was too large has no content here, but its name would be sent.
    for (const { path } of store.snapshots.view(snapshot).skipped()) if (!files.has(path)) files.set(path, new Set());
  }
  return files;
}

export class OutgoingFiles {
  readonly private: ReadonlySet<string>;
  /** Those of `private` that no rule ignores any more. */
  readonly stillPrivate: string[];
  /** Every content that those of `private` have had in the trees. */
  readonly privateVersions: ObjectId[];
  readonly withCredentials = new Set<string>();
  readonly #store: Store;
  readonly #relay: Relay;
  readonly #gate: Gate;
  /** By path and object. */
  readonly #copies = new Map<string, Copy>();

  /** Only what is in `snapshots` may be copied. */
  constructor({ host, store }: Context, relay: Relay, gate: Gate, snapshots: readonly Snapshot[]) {
    const files = filesIn(store, snapshots);
    const paths = [...files.keys()];
    const ignores = new UserIgnores(host, store, UserRepository.find(host, store.project)?.gitFolder);
    const ignored = new Set([...ignores.among(paths), ...paths.filter((path) => gate.paths.isIgnored(path))]);
    this.stillPrivate = paths.filter((path) => !ignored.has(path) && gate.paths.wasPrivate(path));
    this.private = new Set([...ignored, ...this.stillPrivate]);
    this.privateVersions = [...this.private].flatMap((path) => [...(files.get(path) ?? [])]);
    for (const [path, versions] of files)
      if (this.private.has(path) || isForCredentials(path)) for (const id of versions) gate.learnFrom(path, id);
    this.#store = store;
    this.#relay = relay;
    this.#gate = gate;
  }

  /** Writes a snapshot's tree to the relay. */
  copy(snapshot: Snapshot): { tree: ObjectId; skipped: string[] } {
    const { id, lacking } = this.#copy({ id: snapshot.tree, mode: FOLDER }, '');
    const skipped = this.#store.snapshots
      .view(snapshot)
      .skipped()
      .map(({ path }) => path);
    const named = [...skipped, ...lacking].filter(
      (path) => !this.private.has(path) && !this.#gate.hasCredentialInName(path),
    );
    return { tree: id ?? EMPTY_TREE, skipped: named };
  }

  #copy(item: Item, path: string): Copy {
    const key = `${item.id} ${path}`;
    const copy =
      this.#copies.get(key) ?? (item.mode === FOLDER ? this.#copyFolder(item.id, path) : this.#copyFile(item, path));
    this.#copies.set(key, copy);
    return copy;
  }

  #copyFolder(tree: ObjectId, folder: string): Copy {
    const parts = [...this.#store.trees.read(tree)].map(([name, item]) => ({
      name,
      mode: item.mode,
      ...this.#copy(item, childPath(folder, name)),
    }));
    const items = parts.flatMap(({ name, id, mode }) => (id ? [[name, { id, mode }] as const] : []));
    return {
      id: items.length > 0 ? this.#relay.trees.write(items) : null,
      lacking: parts.flatMap(({ lacking }) => lacking),
    };
  }

  #copyFile(item: Item, path: string): Copy {
    if (this.private.has(path)) return { id: null, lacking: [] };
    if (!this.#gate.hasCredentialInName(path) && this.#gate.lineWithCredential(path, item) === undefined)
      return { id: this.#relay.objects.write('blob', this.#store.objects.read(item.id)), lacking: [] };
    this.withCredentials.add(path);
    return { id: null, lacking: [path] };
  }
}
