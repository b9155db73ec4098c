import { BoundedCache } from '../base/bounded-cache.ts';
import { decodePath, encodePath } from '../base/path-bytes.ts';
import { childPath, isSafeName } from '../base/project-paths.ts';
import { EMPTY_TREE, type ObjectId, objectIdAt } from './object-id.ts';
import { DamagedObject, type Objects } from './objects.ts';

export const FOLDER = 0o040000;
export const LINK = 0o120000;
export const PLAIN = 0o100644;
export const EXECUTABLE = 0o100755;
/** With a file's permissions, this makes its mode. */
export const REGULAR = 0o100000;
export const USUAL_FOLDER_MODE = 0o755;

/**
 * A file, link or folder in a tree. From a snapshot, a file's mode has all its permission bits; from git, 644 or 755.
 */
export interface Item {
  readonly id: ObjectId;
  readonly mode: number;
  /**
   * It is not in the tree, and its content must not leave this machine. `large` is a file that git would track, and that
   * is too large for the tree.
   */
  readonly ignored?: 'private' | 'large';
  /** It is a private file that an edit tool has named. As text that an agent worked on, it is shown and merged. */
  readonly isNamed?: true;
  /** The store has it as this tree of pieces, and no object under `id`. `Store.content` reads either kind. */
  readonly pieces?: ObjectId;
}

export const isUnnamedPrivate = (item: Item | null | undefined): boolean =>
  item?.ignored === 'private' && !item.isNamed;

export type Tree = ReadonlyMap<string, Item>;

export const isLink = (mode: number): boolean => (mode & 0o170000) === LINK;

/** The nearest mode that a git tree can hold. */
export function gitMode(mode: number): number {
  if (mode === FOLDER) return FOLDER;
  if (isLink(mode)) return LINK;
  return mode & 0o100 ? EXECUTABLE : PLAIN;
}

export const sameItem = (a: Item | null | undefined, b: Item | null | undefined): boolean =>
  a?.id === b?.id && a?.mode === b?.mode;

const NO_ITEMS: Tree = new Map();

/** Reads and writes git's tree objects. */
export class Trees {
  readonly #objects: Objects;
  readonly #parsed = new BoundedCache<ObjectId, Tree>(20_000, (tree) => tree.size + 1);

  constructor(objects: Objects) {
    this.#objects = objects;
  }

  read(id: ObjectId | null): Tree {
    return id === null || id === EMPTY_TREE ? NO_ITEMS : this.#parsed.remember(id, () => this.#parse(id));
  }

  write(items: Iterable<readonly [name: string, item: Item]>): ObjectId {
    const rows = Array.from(items, ([name, { id, mode }]) => {
      // One character a byte, so that comparing strings gives git's order. A folder sorts as if it ended in a slash.
      const bytes = /^[ -~]*$/.test(name) ? name : encodePath(name).toString('latin1');
      return { key: mode === FOLDER ? `${bytes}/` : bytes, label: `${gitMode(mode).toString(8)} ${bytes}\0`, id };
    }).sort((a, b) => (a.key < b.key ? -1 : 1));
    const data = Buffer.allocUnsafe(rows.reduce((size, { label }) => size + label.length + 20, 0));
    let at = 0;
    for (const { label, id } of rows) {
      at += data.write(label, at, 'latin1');
      at += data.write(id, at, 'hex');
    }
    return this.#objects.write('tree', data);
  }

  /** Writes the tree that holds exactly these paths. */
  build(files: Iterable<readonly [path: string, item: Item]>): ObjectId {
    return this.patch(EMPTY_TREE, files);
  }

  /** Writes a tree that is `root` with some files put in, and those that are null taken out. */
  patch(root: ObjectId, files: Iterable<readonly [path: string, item: Item | null]>): ObjectId {
    const items = new Map(this.read(root));
    const folders = new Map<string, [string, Item | null][]>();
    const added: [string, Item][] = [];
    for (const [path, item] of files) {
      const slash = path.indexOf('/');
      if (slash !== -1) {
        const inside = folders.get(path.slice(0, slash)) ?? [];
        inside.push([path.slice(slash + 1), item]);
        folders.set(path.slice(0, slash), inside);
      } else if (item) added.push([path, item]);
      else if (items.get(path)?.mode !== FOLDER) items.delete(path);
    }
    for (const [name, inside] of folders) {
      const existing = items.get(name);
      const id = this.patch(existing?.mode === FOLDER ? existing.id : EMPTY_TREE, inside);
      if (id !== EMPTY_TREE) items.set(name, { mode: FOLDER, id });
      else if (existing?.mode === FOLDER) items.delete(name);
    }
    return this.write(new Map([...items, ...added]));
  }

  lookUp(root: ObjectId, path: string): Item | null {
    let item: Item | undefined = { id: root, mode: FOLDER };
    for (const name of path === '' ? [] : path.split('/')) {
      item = item?.mode === FOLDER ? this.read(item.id).get(name) : undefined;
    }
    return item ?? null;
  }

  /** The file or link at a path, and null for a folder. */
  fileAt(root: ObjectId, path: string): Item | null {
    const item = this.lookUp(root, path);
    return item?.mode === FOLDER ? null : item;
  }

  /** Reports each file and folder that differs between two trees, reading only the folders that do. */
  compare(a: ObjectId | null, b: ObjectId | null, report: (path: string, isFolder: boolean) => void, at = ''): void {
    if (a === b) return;
    const before = this.read(a);
    const after = this.read(b);
    const visit = (name: string, old: Item | undefined, current: Item | undefined): void => {
      if (sameItem(old, current)) return;
      const path = childPath(at, name);
      const [oldFolder = null, newFolder = null] = [old, current].map((item) =>
        item?.mode === FOLDER ? item.id : null,
      );
      if ((old && !oldFolder) || (current && !newFolder)) report(path, false);
      if (!oldFolder !== !newFolder) report(path, true);
      this.compare(oldFolder, newFolder, report, path);
    };
    for (const [name, item] of before) visit(name, item, after.get(name));
    for (const [name, item] of after) if (!before.has(name)) visit(name, undefined, item);
  }

  #parse(id: ObjectId): Tree {
    const data = this.#objects.read(id);
    const items = new Map<string, Item>();
    for (let at = 0; at < data.length; ) {
      const space = data.indexOf(32, at);
      const end = data.indexOf(0, space);
      const name = decodePath(data.subarray(space + 1, end));
      // A tree can come from another machine. A name such as `..` or `.git` would make a restore write where it must
      // not.
      if (space === -1 || end === -1 || end + 21 > data.length || !isSafeName(name)) throw new DamagedObject(id);
      const mode = Number.parseInt(data.toString('latin1', at, space), 8);
      items.set(name, { mode, id: objectIdAt(data, end + 1) });
      at = end + 21;
    }
    return items;
  }
}
