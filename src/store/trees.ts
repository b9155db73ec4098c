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

/**
 * An entry of a tree as it is stored, with one character for each byte: its mode, a space, its name, a NUL and its id.
 * A large folder has thousands, of which a lookup or a comparison needs a few, so only those are taken apart.
 */
type Entry = string;
const ENTRY = /[0-7]+ [^\0]+\0.{20}/gsy;
const ID_SIZE = 20;

const isAscii = (text: string): boolean => /^[ -~]*$/.test(text);
const asBytes = (name: string): string => (isAscii(name) ? name : encodePath(name).toString('latin1'));
const bytesOfName = (entry: Entry): string => entry.slice(entry.indexOf(' ') + 1, -ID_SIZE - 1);

/** Comparing these gives git's order, in which a folder counts as if it ended in a slash. */
const sortKey = (bytes: string, mode: number): string => (mode === FOLDER ? `${bytes}/` : bytes);

function itemOf(entry: Entry): Item {
  return { mode: Number.parseInt(entry, 8), id: objectIdAt(Buffer.from(entry.slice(-ID_SIZE), 'latin1'), 0) };
}

function itemsOf(tree: ObjectId | null, entries: readonly Entry[]): Tree {
  const items = new Map<string, Item>();
  for (const entry of entries) {
    const bytes = bytesOfName(entry);
    const name = isAscii(bytes) ? bytes : decodePath(Buffer.from(bytes, 'latin1'));
    // A tree can come from another machine. A name such as `..` or `.git` would make a restore write where it must not.
    if (!isSafeName(name)) throw new DamagedObject(tree ?? EMPTY_TREE);
    items.set(name, itemOf(entry));
  }
  return items;
}

function findEntry(entries: readonly Entry[], key: string): Entry | undefined {
  let [low, high] = [0, entries.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    const entry = entries[middle] as Entry;
    const found = sortKey(bytesOfName(entry), Number.parseInt(entry, 8));
    if (found === key) return entry;
    if (found < key) low = middle + 1;
    else high = middle;
  }
  return undefined;
}

/** The entries of each that the other lacks. */
function withoutShared(a: readonly Entry[], b: readonly Entry[]): [Entry[], Entry[]] {
  const shorter = Math.min(a.length, b.length);
  let [start, end] = [0, 0];
  while (start < shorter && a[start] === b[start]) start++;
  while (end < shorter - start && a[a.length - 1 - end] === b[b.length - 1 - end]) end++;
  const onlyInA = new Set(a.slice(start, a.length - end));
  const onlyInB = b.slice(start, b.length - end).filter((entry) => !onlyInA.delete(entry));
  return [[...onlyInA], onlyInB];
}

/** Reads and writes git's tree objects. */
export class Trees {
  readonly #objects: Objects;
  readonly #parsed = new BoundedCache<ObjectId, Tree>(20_000, (tree) => tree.size + 1);
  readonly #entries = new BoundedCache<ObjectId, readonly Entry[]>(160_000, (entries) => entries.length + 1);
  /** By root and path. The paths that are asked for mostly share their folders. */
  readonly #folders = new BoundedCache<string, ObjectId>(2000);

  constructor(objects: Objects) {
    this.#objects = objects;
  }

  read(id: ObjectId | null): Tree {
    if (id === null || id === EMPTY_TREE) return NO_ITEMS;
    return this.#parsed.remember(id, () => itemsOf(id, this.#entriesOf(id)));
  }

  write(items: Iterable<readonly [name: string, item: Item]>): ObjectId {
    const rows = Array.from(items, ([name, { id, mode }]) => {
      const bytes = asBytes(name);
      return { key: sortKey(bytes, mode), label: `${gitMode(mode).toString(8)} ${bytes}\0`, id };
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
    if (path === '') return { id: root, mode: FOLDER };
    const slash = path.lastIndexOf('/');
    const folder = slash === -1 ? root : this.#folderAt(root, path.slice(0, slash));
    const entries = this.#entriesOf(folder);
    const bytes = asBytes(path.slice(slash + 1));
    const entry = findEntry(entries, bytes) ?? findEntry(entries, `${bytes}/`);
    return entry ? itemOf(entry) : null;
  }

  /** The file or link at a path, and null for a folder. */
  fileAt(root: ObjectId, path: string): Item | null {
    const item = this.lookUp(root, path);
    return item?.mode === FOLDER ? null : item;
  }

  /** Reports each file and folder that differs between two trees, reading only the folders that do. */
  compare(a: ObjectId | null, b: ObjectId | null, report: (path: string, isFolder: boolean) => void, at = ''): void {
    if (a === b) return;
    const [onlyInA, onlyInB] = withoutShared(this.#entriesOf(a), this.#entriesOf(b));
    const [before, after] = [itemsOf(a, onlyInA), itemsOf(b, onlyInB)];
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

  /** The empty tree, where there is no folder. */
  #folderAt(root: ObjectId, path: string): ObjectId {
    return this.#folders.remember(`${root}/${path}`, () => {
      const item = this.lookUp(root, path);
      return item?.mode === FOLDER ? item.id : EMPTY_TREE;
    });
  }

  #entriesOf(id: ObjectId | null): readonly Entry[] {
    if (id === null || id === EMPTY_TREE) return [];
    return this.#entries.remember(id, () => {
      const text = this.#objects.read(id).toString('latin1');
      const entries = text.match(ENTRY) ?? [];
      if (entries.join('').length !== text.length) throw new DamagedObject(id);
      return entries;
    });
  }
}
