// A snapshot without some paths. Each that it held counts as not captured, so that no restore takes it for deleted.

import { isWithin, lastName, parentPath } from '../base/project-paths.ts';
import type { ObjectId } from './object-id.ts';
import type { PrivateNote } from './private-files.ts';
import { NOTE_NAME } from './private-files.ts';
import type { FolderNote, Snapshot } from './snapshot.ts';
import type { Store } from './store.ts';
import type { Item } from './trees.ts';
import { FOLDER, PLAIN } from './trees.ts';

const FORGOTTEN = 'forgotten';

/** The path itself if it is a file, or else the files below it. */
function filesAt({ trees }: Store, tree: ObjectId, path: string): string[] {
  const item = trees.lookUp(tree, path);
  if (item?.mode !== FOLDER) return item ? [path] : [];
  const files: string[] = [];
  trees.compare(null, item.id, (inner, isFolder) => isFolder || files.push(inner), path);
  return files;
}

function privateWithout(store: Store, folder: ObjectId, [name = '', ...rest]: readonly string[]): ObjectId {
  const { trees, objects } = store;
  const items = new Map(trees.read(folder));
  const item = items.get(name);
  const noteId = items.get(NOTE_NAME)?.id;
  const note: PrivateNote = noteId ? JSON.parse(objects.read(noteId).toString()) : {};
  const isFolder = item?.mode === FOLDER && !note.large?.some(([own]) => own === name);
  if (!item || (rest.length > 0 && !isFolder)) return folder;
  if (rest.length > 0) return trees.write(items.set(name, { ...item, id: privateWithout(store, item.id, rest) }));
  const changed: PrivateNote = {
    ...note,
    large: note.large?.filter(([own]) => own !== name),
    left: [...(note.left ?? []), [isFolder ? `${name}/` : name, FORGOTTEN]],
  };
  items.delete(name);
  return trees.write(
    items.set(NOTE_NAME, { mode: PLAIN, id: objects.write('blob', Buffer.from(JSON.stringify(changed))) }),
  );
}

/** It is the same snapshot if it does not hold the path. */
export function withoutPath(store: Store, snapshot: Snapshot, path: string): Snapshot {
  const view = store.snapshots.view(snapshot);
  const { notes, named: edited, withheld, doubtful } = view.extra;
  const inTree = filesAt(store, snapshot.tree, path);
  const root = view.private.root && privateWithout(store, view.private.root, path.split('/'));
  const isEdited = [...edited.keys()].some((own) => isWithin(own, path) && view.file(own));
  if (inTree.length === 0 && root === view.private.root && !isEdited) return snapshot;

  const tree = store.trees.patch(
    snapshot.tree,
    inTree.map((own) => [own, null]),
  );
  const folders = new Map<string, FolderNote>([...notes].filter(([folder]) => !isWithin(folder, path)));
  if (inTree.length > 0) {
    const [parent, note] = [parentPath(path), notes.get(parentPath(path))];
    const isEmpty = parent !== '' && !store.trees.lookUp(tree, parent);
    const skipped = [...(note?.skipped ?? []), [lastName(path), FORGOTTEN] as const];
    folders.set(parent, { ...note, skipped, empty: isEmpty || undefined });
  }
  const states = [...edited].map(
    ([own, state]) => [own, isWithin(own, path) && state !== null ? FORGOTTEN : state] as const,
  );
  const files = states.flatMap(([own, state]): [string, Item][] => {
    const item = typeof state === 'number' ? view.file(own) : null;
    return item ? [[own, item]] : [];
  });
  const listed = (names: ReadonlySet<string>) => (names.size > 0 ? [...names] : undefined);
  const manifest = { folders: [...folders], edited: states, withheld: listed(withheld), doubtful: listed(doubtful) };
  return { tree, extra: store.snapshots.writeExtra(manifest, new Map(files), { private: root, git: view.git }) };
}
