import * as z from 'zod/mini';
import { BoundedCache } from '../base/bounded-cache.ts';
import { ancestors, childPath, comparePaths, lastName, parentPath } from '../base/project-paths.ts';
import { NUMBER, parseChecked, TEXT } from '../base/saved-state.ts';
import { readSparse } from './git-state.ts';
import { IgnoreRules, type RuleTexts } from './ignore-rules.ts';
import type { ObjectId } from './object-id.ts';
import { digest } from './object-id.ts';
import { DamagedObject, type Objects } from './objects.ts';
import { type NamedState, PrivateFiles, PrivateFolders } from './private-files.ts';
import type { ObjectStore } from './store.ts';
import {
  EXECUTABLE,
  FOLDER,
  type Item,
  isUnnamedPrivate,
  LINK,
  PLAIN,
  REGULAR,
  type Tree,
  type Trees,
  USUAL_FOLDER_MODE,
} from './trees.ts';

/** A project's files at one moment. */
export interface Snapshot {
  /** The files that git would track. */
  readonly tree: ObjectId;
  /** A tree of `manifest.json`, `edited/`, `private/` and `git/`: all that must never be published. */
  readonly extra: ObjectId;
}

/** What a tree cannot say about one folder. Most folders need no note. Lists are of pairs, sorted by name. */
export interface FolderNote extends RuleTexts {
  /** The folder's own permissions, if not 0755. */
  readonly mode?: number;
  /** The usual permissions here of plain files, if not 0644, and of executable ones, if not 0755. */
  readonly plain?: number;
  readonly executable?: number;
  /** The files whose permissions are not the usual ones. */
  readonly modes?: readonly (readonly [name: string, permissions: number])[];
  readonly skipped?: readonly (readonly [name: string, reason: string])[];
  /** The folder exists, but holds nothing that is in the tree. */
  readonly empty?: true;
}

export interface Manifest {
  readonly folders: readonly (readonly [path: string, note: FolderNote])[];
  /** The private files that an edit tool has named. */
  readonly edited: readonly (readonly [path: string, state: NamedState])[];
  /** In a snapshot from another machine: a digest of each path that is ignored there, and so was not sent. */
  readonly withheld?: readonly string[];
  /** The SQLite databases that were being written in such a way that their copy may be unsound. */
  readonly doubtful?: readonly string[];
}

/** The trees in `extra` that are true of one folder on one machine. */
export interface LocalParts {
  readonly private?: ObjectId;
  readonly git?: ObjectId;
}

const LOCAL_PARTS = ['private', 'git'] as const;

const namedPairs = <Value extends z.ZodMiniType>(value: Value) => z.array(z.tuple([TEXT, value]));

const MANIFEST: z.ZodMiniType<Manifest> = z.lazy(() => {
  const text = z.optional(TEXT);
  const permissions = z.optional(NUMBER);
  const note = z.object({
    excludes: text,
    gitignore: text,
    rewindignore: text,
    mode: permissions,
    plain: permissions,
    executable: permissions,
    modes: z.optional(namedPairs(NUMBER)),
    skipped: z.optional(namedPairs(TEXT)),
    empty: z.optional(z.literal(true)),
  });
  return z.object({
    folders: namedPairs(note),
    edited: namedPairs(z.union([NUMBER, TEXT, z.null()])),
    withheld: z.optional(z.array(TEXT)),
    doubtful: z.optional(z.array(TEXT)),
  });
});

export interface Skipped {
  readonly path: string;
  readonly reason: string;
}

export const IGNORED = 'ignored';
export const SPARSE = 'outside the sparse checkout';

export const sameSnapshot = (a: Snapshot, b: Snapshot): boolean => a.tree === b.tree && a.extra === b.extra;
export const snapshotOf = ({ tree, extra }: Snapshot): Snapshot => ({ tree, extra });

/** Works out the ignore rules of any folder from a snapshot's notes. */
export function rulesFromNotes(noteOf: (folder: string) => FolderNote | undefined): (folder: string) => IgnoreRules {
  const known = new BoundedCache<string, IgnoreRules>(1000);
  const rulesIn = (folder: string): IgnoreRules =>
    known.remember(folder, () =>
      (folder === '' ? IgnoreRules.NONE : rulesIn(parentPath(folder))).enter(folder, noteOf(folder)),
    );
  return rulesIn;
}

/** The parsed manifest of a snapshot, which most snapshots share with their neighbours. */
class Extra {
  readonly notes: ReadonlyMap<string, FolderNote>;
  readonly named: ReadonlyMap<string, NamedState>;
  readonly withheld: ReadonlySet<string>;
  readonly doubtful: ReadonlySet<string>;
  readonly skipped: ReadonlyMap<string, string>;
  readonly modes: ReadonlyMap<string, number>;
  readonly rulesIn = rulesFromNotes((folder) => this.notes.get(folder));

  constructor(manifestId: ObjectId, objects: Objects) {
    const manifest = parseChecked(objects.read(manifestId), MANIFEST);
    if (!manifest) throw new DamagedObject(manifestId);
    const { folders, edited, withheld, doubtful } = manifest;
    const inFolders = <T>(pairs: (note: FolderNote) => readonly (readonly [string, T])[] | undefined) =>
      folders.flatMap(
        ([folder, note]) => pairs(note)?.map(([name, value]) => [childPath(folder, name), value] as const) ?? [],
      );
    this.notes = new Map(folders);
    this.named = new Map(edited);
    this.withheld = new Set(withheld);
    this.doubtful = new Set(doubtful);
    this.modes = new Map(inFolders((note) => note.modes));
    const skippedEdits = edited.flatMap(([path, state]) => (typeof state === 'string' ? [[path, state] as const] : []));
    this.skipped = new Map([...inFolders((note) => note.skipped), ...skippedEdits]);
  }
}

/** Answers questions about one snapshot. */
export class SnapshotView {
  /** The same for equal snapshots, and for no others. */
  readonly key: string;
  readonly tree: ObjectId;
  readonly extra: Extra;
  readonly private: PrivateFiles;
  /** See `git-state.ts`. Undefined when it was not recorded. */
  readonly git: ObjectId | undefined;
  readonly #trees: Trees;
  readonly #objects: Objects;
  #sparse: ReadonlySet<string> | undefined;

  constructor(
    { tree, extra: extraId }: Snapshot,
    extra: Extra,
    parts: Tree,
    { trees, objects }: ObjectStore,
    privateFolders: PrivateFolders,
  ) {
    this.#objects = objects;
    this.key = tree + extraId;
    this.tree = tree;
    this.extra = extra;
    const named = { states: extra.named, tree: parts.get('edited')?.id };
    this.private = new PrivateFiles(parts.get('private')?.id, privateFolders, named);
    this.git = parts.get('git')?.id;
    this.#trees = trees;
  }

  /** The file or link captured at a path, with its exact mode. */
  file(path: string): Item | null {
    const { named, modes, notes } = this.extra;
    if (typeof named.get(path) === 'number') return this.private.namedFile(path);
    const item = this.#trees.lookUp(this.tree, path);
    if (item?.mode === LINK) return item;
    if (item?.mode !== PLAIN && item?.mode !== EXECUTABLE) {
      const held = this.private.file(path);
      return held && this.extra.skipped.has(path) && !named.has(path) ? { ...held, ignored: 'large' } : held;
    }
    const note = notes.get(parentPath(path));
    const permissions = modes.get(path) ?? (item.mode === PLAIN ? note?.plain : note?.executable);
    return permissions === undefined ? item : { id: item.id, mode: REGULAR | permissions };
  }

  /** Whether it holds a file only as build output, which one that an edit tool has named never is. */
  isOutput(path: string, item: Item | null): boolean {
    return isUnnamedPrivate(item) && this.private.outputFolderOf(path) !== null;
  }

  /** The permissions of the folder captured at a path, or null if there is none or it is ignored. */
  folder(path: string): number | null {
    const note = this.extra.notes.get(path);
    const exists = note?.empty || this.#trees.lookUp(this.tree, path)?.mode === FOLDER;
    return exists ? (note?.mode ?? USUAL_FOLDER_MODE) : null;
  }

  /** The same, whether or not the folder is ignored. */
  anyFolder(path: string): number | null {
    return this.folder(path) ?? (path === '' ? null : this.private.folder(path));
  }

  /** For a path that the snapshot does not hold: why it was not captured, or null if it really did not exist. */
  whyAbsent(path: string, isFolder = false): string | null {
    const { named, skipped, withheld } = this.extra;
    if (named.get(path) === null || (!isFolder && this.folder(path) !== null)) return null;
    const reason = skipped.size > 0 && [path, ...ancestors(path)].map((part) => skipped.get(part)).find(Boolean);
    if (reason) return reason;
    if (this.#isLeftOutByGit(path)) return SPARSE;
    if (withheld.size > 0 && [path, ...ancestors(path)].some((part) => withheld.has(digest(part)))) return IGNORED;
    if (this.private.root) return this.private.omission(path) ? IGNORED : null;
    return this.ignores(path, isFolder) ? IGNORED : null;
  }

  #isLeftOutByGit(path: string): boolean {
    this.#sparse ??= new Set(this.git && readSparse({ objects: this.#objects, trees: this.#trees }, this.git));
    return this.#sparse.size > 0 && [path, ...ancestors(path)].some((part) => this.#sparse?.has(part));
  }

  /** Whether the ignore rules of that moment cover a path, which need not have existed. */
  ignores(path: string, isFolder = false): boolean {
    return lastName(path) !== '' && this.extra.rulesIn(parentPath(path)).ignores(path, isFolder);
  }

  /** Those of `skipped` that are not kept in pieces either. */
  uncaptured(): Skipped[] {
    return this.skipped().filter(({ path }) => !this.private.file(path));
  }

  /** The paths that are not ignored, and that the tree lacks all the same. */
  skipped(): Skipped[] {
    return [...this.extra.skipped]
      .map(([path, reason]) => ({ path: path || '.', reason }))
      .sort((a, b) => comparePaths(a.path, b.path));
  }
}

export class Snapshots {
  readonly #objects: Objects;
  readonly #trees: Trees;
  readonly #extras = new BoundedCache<ObjectId, Extra>(16);
  readonly #privateFolders: PrivateFolders;

  constructor(objects: Objects, trees: Trees) {
    this.#objects = objects;
    this.#trees = trees;
    this.#privateFolders = new PrivateFolders(objects, trees);
  }

  view({ tree, extra }: Snapshot): SnapshotView {
    const parts = this.#trees.read(extra);
    const manifest = parts.get('manifest.json')?.id;
    if (!manifest) throw new DamagedObject(extra);
    const parsed = this.#extras.remember(manifest, () => new Extra(manifest, this.#objects));
    return new SnapshotView(
      { tree, extra },
      parsed,
      parts,
      { objects: this.#objects, trees: this.#trees },
      this.#privateFolders,
    );
  }

  privateFiles(root: ObjectId): PrivateFiles {
    return new PrivateFiles(root, this.#privateFolders);
  }

  /** A snapshot with its tree and its edited files alone. Any other ignored path then counts as not captured. */
  withoutLocalParts({ tree, extra }: Snapshot): Snapshot {
    return { tree, extra: this.withLocalParts(extra, {}) };
  }

  withLocalParts(extra: ObjectId, parts: LocalParts): ObjectId {
    const items = this.#trees.read(extra);
    const isSame = LOCAL_PARTS.every((name) => items.get(name)?.id === parts[name]);
    return isSame ? extra : this.#writeWith(new Map(items), parts);
  }

  /** A project with nothing in it. */
  empty(): Snapshot {
    return { tree: this.#trees.write([]), extra: this.writeExtra({ folders: [], edited: [] }, new Map()) };
  }

  /** A snapshot with some files replaced, for comparing with. They are listed as edited, which keeps their exact modes. */
  withFiles(snapshot: Snapshot, files: ReadonlyMap<string, Item | null>): Snapshot {
    const view = this.view(snapshot);
    const states = new Map(view.private.named.states);
    const items = new Map([...states.keys()].map((path) => [path, view.file(path)]));
    for (const [path, item] of files) {
      states.set(path, item?.mode ?? null);
      items.set(path, item);
    }
    const present = [...items].flatMap(([path, item]) => (item ? [[path, item] as const] : []));
    const extra = this.writeExtra({ folders: [...view.extra.notes], edited: [...states] }, new Map(present), {
      private: view.private.root,
    });
    return { tree: this.#trees.patch(snapshot.tree, files), extra };
  }

  /** Writes the `extra` half of a snapshot. */
  writeExtra(manifest: Manifest, editedFiles: ReadonlyMap<string, Item>, parts: LocalParts = {}): ObjectId {
    const id = this.#objects.write('blob', Buffer.from(JSON.stringify(manifest)));
    const items = new Map<string, Item>([['manifest.json', { mode: PLAIN, id }]]);
    if (editedFiles.size > 0) items.set('edited', { mode: FOLDER, id: this.#trees.build(editedFiles) });
    return this.#writeWith(items, parts);
  }

  #writeWith(items: Map<string, Item>, parts: LocalParts): ObjectId {
    for (const name of LOCAL_PARTS) {
      const id = parts[name];
      if (id) items.set(name, { mode: FOLDER, id });
      else items.delete(name);
    }
    return this.#trees.write(items);
  }
}
