// The private files of a snapshot: the ignored files that cannot be made again. Files too large for the tree are here too.
//
// They are a git tree of their own, inside the snapshot's `extra`. What a tree cannot say about a folder is in a note
// in that folder, so a change costs the folders that lead to it, however many private files there are:
//
//   .env
//   dev.db/0000/0000 …       a large file, in pieces
//   notes/plan.md
//   .rewind-tui-0-note.tmp   {"plain":384, "large":[["dev.db",ID,MODE]], "left":[["node_modules/","regenerable"]]}
//
// Every ignored path is either held, or named in a note with the reason why not. So one that is neither did not exist.

import * as z from 'zod/mini';
import { BoundedCache } from '../base/bounded-cache.ts';
import { childPath, lastName, parentPath } from '../base/project-paths.ts';
import { NUMBER, parseChecked, TEXT } from '../base/saved-state.ts';
import { OBJECT_ID } from './ids.ts';
import type { ObjectId } from './object-id.ts';
import { DamagedObject, type Objects } from './objects.ts';
import {
  FOLDER,
  type Item,
  LINK,
  PLAIN,
  REGULAR,
  sameItem,
  type Tree,
  type Trees,
  USUAL_FOLDER_MODE,
} from './trees.ts';

const OMISSIONS = [
  'regenerable',
  'too-big',
  'over-budget',
  'unreadable',
  'special',
  'barred',
  'turned-off',
  'repository',
  'worktree',
  'forgotten',
] as const;

/** Why an ignored path is not captured. `regenerable` is dependencies, build output, caches and logs. */
export type Omission = (typeof OMISSIONS)[number];

export interface Omitted {
  readonly path: string;
  readonly isFolder: boolean;
  readonly reason: Omission;
}

/** The permissions are as in a `FolderNote`. */
export interface PrivateNote {
  readonly mode?: number;
  readonly plain?: number;
  readonly executable?: number;
  readonly modes?: readonly (readonly [name: string, permissions: number])[];
  readonly large?: readonly (readonly [name: string, blob: ObjectId, mode: number])[];
  /** A folder's name ends in `/`. */
  readonly left?: readonly (readonly [name: string, reason: Omission])[];
  /** The size and time of each file that was left out for its size or the budget. */
  readonly stamps?: readonly (readonly [name: string, size: number, modified: number])[];
  /** The folder has the name of build output, but nothing proves that it can be made again. */
  readonly output?: true;
}

/** No scan captures a file with a name of this form, so it cannot be a real one. */
export const NOTE_NAME = '.rewind-tui-0-note.tmp';

const NOTE: z.ZodMiniType<PrivateNote> = z.lazy(() =>
  z.object({
    mode: z.optional(NUMBER),
    plain: z.optional(NUMBER),
    executable: z.optional(NUMBER),
    modes: z.optional(z.array(z.tuple([TEXT, NUMBER]))),
    large: z.optional(z.array(z.tuple([TEXT, OBJECT_ID, NUMBER]))),
    left: z.optional(z.array(z.tuple([TEXT, z.enum(OMISSIONS)]))),
    stamps: z.optional(z.array(z.tuple([TEXT, NUMBER, NUMBER]))),
    output: z.optional(z.literal(true)),
  }),
);

export interface FileStamp {
  readonly size: number;
  readonly modified: number;
}

interface Folder {
  readonly mode: number;
  readonly files: ReadonlyMap<string, Item>;
  readonly folders: ReadonlyMap<string, ObjectId>;
  readonly left: ReadonlyMap<string, Omission>;
  readonly stamps: ReadonlyMap<string, FileStamp>;
  readonly isOutput: boolean;
}

const NO_FOLDER: Folder = {
  mode: USUAL_FOLDER_MODE,
  files: new Map(),
  folders: new Map(),
  left: new Map(),
  stamps: new Map(),
  isOutput: false,
};

function folderOf(items: Tree, note: PrivateNote): Folder {
  const large = new Map(note.large?.map(([name, id, mode]) => [name, { id, mode }]));
  const modes = new Map(note.modes);
  const files = new Map<string, Item>();
  const folders = new Map<string, ObjectId>();
  for (const [name, { id, mode }] of items) {
    const whole = large.get(name);
    if (whole) files.set(name, { ...whole, pieces: id, ignored: 'private' });
    else if (mode === FOLDER) folders.set(name, id);
    else if (name !== NOTE_NAME) {
      const permissions =
        mode === LINK ? undefined : (modes.get(name) ?? note[mode === PLAIN ? 'plain' : 'executable']);
      files.set(name, { id, mode: permissions === undefined ? mode : REGULAR | permissions, ignored: 'private' });
    }
  }
  const stamps = new Map(note.stamps?.map(([name, size, modified]) => [name, { size, modified }]));
  const isOutput = note.output === true;
  return { mode: note.mode ?? USUAL_FOLDER_MODE, files, folders, left: new Map(note.left), stamps, isOutput };
}

/** Reads and caches the folders of private trees. */
export class PrivateFolders {
  readonly trees: Trees;
  readonly #objects: Objects;
  readonly #parsed = new BoundedCache<ObjectId, Folder>(20_000, ({ files, left }) => files.size + left.size + 1);

  constructor(objects: Objects, trees: Trees) {
    this.#objects = objects;
    this.trees = trees;
  }

  read(id: ObjectId | undefined): Folder {
    if (!id) return NO_FOLDER;
    return this.#parsed.remember(id, () => {
      const items = this.trees.read(id);
      const noteId = items.get(NOTE_NAME)?.id;
      const note = noteId ? parseChecked(this.#objects.read(noteId), NOTE) : {};
      if (!note) throw new DamagedObject(id);
      return folderOf(items, note);
    });
  }
}

/** What one tree has, and the other has not or has differently. */
export interface PrivateDifferences {
  readonly files: string[];
  readonly folders: string[];
  /** The paths that the first tree lists as left out, and the second does not. */
  readonly unnamed: Omitted[];
  /** The files that both list as left out, with another size or time. */
  readonly restamped: Omitted[];
}

const omitted = (folder: string, label: string, reason: Omission): Omitted => ({
  path: childPath(folder, label.replace(/\/$/, '')),
  isFolder: label.endsWith('/'),
  reason,
});

/** A cache that ignores itself is left out name by name, with its `.gitignore`. This names its folder instead. */
export function withCachesWhole(list: readonly Omitted[]): Omitted[] {
  const isCache = ({ path, reason }: Omitted) => reason === 'regenerable' && lastName(path) === '.gitignore';
  const caches = new Set(list.filter(isCache).map(({ path }) => parentPath(path)));
  const folders = [...caches].map((path): Omitted => ({ path, isFolder: true, reason: 'regenerable' }));
  return [...list.filter(({ path }) => !caches.has(parentPath(path))), ...folders];
}

/** A named file's mode, or null if it did not exist, or why it was skipped. */
export type NamedState = number | string | null;

/**
 * The private files that an edit tool has named. They are held whatever the budget, also inside a folder that is left
 * out, which a note cannot say. So they have a tree of their own.
 */
export interface NamedFiles {
  readonly states: ReadonlyMap<string, NamedState>;
  readonly tree: ObjectId | undefined;
}

const NONE_NAMED: NamedFiles = { states: new Map(), tree: undefined };

/** Answers questions about the private files of one snapshot. */
export class PrivateFiles {
  /** Undefined for a snapshot from elsewhere, or from before private files were captured. It says nothing of them. */
  readonly root: ObjectId | undefined;
  readonly named: NamedFiles;
  readonly #folders: PrivateFolders;

  constructor(root: ObjectId | undefined, folders: PrivateFolders, named = NONE_NAMED) {
    this.root = root;
    this.named = named;
    this.#folders = folders;
  }

  file(path: string): Item | null {
    return this.namedFile(path) ?? this.#folderAt(parentPath(path))?.files.get(lastName(path)) ?? null;
  }

  namedFile(path: string): Item | null {
    const { states, tree } = this.named;
    const mode = states.get(path);
    if (typeof mode !== 'number' || !tree) return null;
    const found = this.#folders.trees.lookUp(tree, path);
    return found && { id: found.id, mode, ignored: 'private', isNamed: true };
  }

  /** The permissions of an ignored folder that was captured. It also answers for the folders that lead to one. */
  folder(path: string): number | null {
    return this.#folderAt(path)?.mode ?? null;
  }

  /** The path, or the folder around it, that was left out. */
  omission(path: string): Omitted | null {
    let folder = this.#folders.read(this.root);
    let at = '';
    for (const name of path.split('/')) {
      for (const label of [name, `${name}/`]) {
        const reason = folder.left.get(label);
        if (reason) return omitted(at, label, reason);
      }
      folder = this.#folders.read(folder.folders.get(name));
      at = childPath(at, name);
    }
    return null;
  }

  stamp(path: string): FileStamp | undefined {
    return this.#folderAt(parentPath(path))?.stamps.get(lastName(path));
  }

  /** The outermost folder, from the path up, that has the name of build output. */
  outputFolderOf(path: string): string | null {
    let folder = this.#folders.read(this.root);
    let at = '';
    for (const name of path.split('/')) {
      folder = this.#folders.read(folder.folders.get(name));
      at = childPath(at, name);
      if (folder.isOutput) return at;
    }
    return null;
  }

  /** Whether any file is held below a folder. */
  holdsFileIn(path: string): boolean {
    const hasAny = ({ files, folders }: Folder): boolean =>
      files.size > 0 || [...folders.values()].some((id) => hasAny(this.#folders.read(id)));
    return hasAny(this.#folderAt(path) ?? NO_FOLDER);
  }

  /** How this differs from `other`. It reads only the folders that differ. */
  compare(other: PrivateFiles): PrivateDifferences {
    const found: PrivateDifferences = { files: [], folders: [], unnamed: [], restamped: [] };
    const visit = (at: string, ours: ObjectId | undefined, theirs: ObjectId | undefined): void => {
      if (ours === theirs) return;
      const [a, b] = [this.#folders.read(ours), this.#folders.read(theirs)];
      if (at !== '' && (!ours || !theirs || a.mode !== b.mode)) found.folders.push(at);
      for (const name of new Set([...a.files.keys(), ...b.files.keys()])) {
        if (!sameItem(a.files.get(name), b.files.get(name))) found.files.push(childPath(at, name));
      }
      for (const [label, reason] of a.left) if (!b.left.has(label)) found.unnamed.push(omitted(at, label, reason));
      for (const [name, { size, modified }] of a.stamps) {
        const [other, reason] = [b.stamps.get(name), a.left.get(name)];
        const isOther = other && (other.size !== size || other.modified !== modified);
        if (isOther && reason) found.restamped.push(omitted(at, name, reason));
      }
      for (const name of new Set([...a.folders.keys(), ...b.folders.keys()]))
        visit(childPath(at, name), a.folders.get(name), b.folders.get(name));
    };
    visit('', this.root, other.root);
    if (this.named.states === other.named.states && this.named.tree === other.named.tree) return found;
    const named = [...this.named.states.keys(), ...other.named.states.keys()];
    const differing = named.filter((path) => !sameItem(this.namedFile(path), other.namedFile(path)));
    return { ...found, files: [...new Set([...found.files, ...differing])] };
  }

  /** Every file that is held, in `files`, and every path that was left out, in `unnamed`. */
  list(): PrivateDifferences {
    return this.compare(new PrivateFiles(undefined, this.#folders));
  }

  #folderAt(path: string): Folder | null {
    let id = this.root;
    for (const name of path === '' ? [] : path.split('/')) id = id && this.#folders.read(id).folders.get(name);
    return id ? this.#folders.read(id) : null;
  }
}
