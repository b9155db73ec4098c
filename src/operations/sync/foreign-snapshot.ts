// Snapshots of files that come from elsewhere, with no manifest that could be trusted.

import { lastName, parentPath } from '../../base/project-paths.ts';
import { BUILT_IN_RULES } from '../../store/ignore-rules.ts';
import type { ObjectId } from '../../store/object-id.ts';
import type { FolderNote, Skipped, Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { FOLDER, isLink } from '../../store/trees.ts';

/** Why a snapshot that is made from a commit does not hold such a path. */
export const SUBMODULE = 'a submodule';

export class ForeignSnapshots {
  readonly #store: Store;
  readonly #rules = new Map<ObjectId, (readonly [folder: string, note: FolderNote])[]>();

  constructor(store: Store) {
    this.#store = store;
  }

  /**
   * Makes a snapshot of a tree. A path that the tree lacks counts as not captured, rather than deleted, if the tree's
   * own ignore files cover it or `skipped` lists it. Skipping the path '' says that of every path.
   */
  of(tree: ObjectId, skipped: readonly Skipped[] = [], withheld?: readonly string[]): Snapshot {
    const notes = new Map<string, FolderNote>(this.#rulesIn(tree));
    notes.set('', { ...notes.get(''), excludes: BUILT_IN_RULES.join('\n') });
    for (const { path, reason } of skipped) {
      const note = notes.get(parentPath(path));
      notes.set(parentPath(path), { ...note, skipped: [...(note?.skipped ?? []), [lastName(path), reason]] });
    }
    return { tree, extra: this.#store.snapshots.writeExtra({ folders: [...notes], edited: [], withheld }, new Map()) };
  }

  #rulesIn(tree: ObjectId): (readonly [string, FolderNote])[] {
    const known = this.#rules.get(tree);
    if (known) return known;
    const items = this.#store.trees.read(tree);
    const read = (name: string) => {
      const item = items.get(name);
      return item && item.mode !== FOLDER && !isLink(item.mode)
        ? this.#store.objects.read(item.id).toString()
        : undefined;
    };
    const own = { gitignore: read('.gitignore'), rewindignore: read('.rewindignore') };
    const below = [...items].flatMap(([name, { id, mode }]) =>
      mode === FOLDER
        ? this.#rulesIn(id).map(([folder, note]) => [folder ? `${name}/${folder}` : name, note] as const)
        : [],
    );
    const found = [...((own.gitignore ?? own.rewindignore) === undefined ? [] : [['', own] as const]), ...below];
    this.#rules.set(tree, found);
    return found;
  }
}
