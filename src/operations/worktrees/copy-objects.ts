import type { ObjectId } from '../../store/object-id.ts';
import { EMPTY_TREE } from '../../store/object-id.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { FOLDER } from '../../store/trees.ts';

/** Copies a tree and all in it from one store to another. What it shares with `known` is there already. */
function copyTree(from: Store, to: Store, id: ObjectId, known?: ObjectId): void {
  if (id === known) return;
  const twins = known ? to.trees.read(known) : undefined;
  for (const [name, item] of from.trees.read(id)) {
    const twin = twins?.get(name);
    if (item.mode === FOLDER) copyTree(from, to, item.id, twin?.mode === FOLDER ? twin.id : undefined);
    else if (item.id !== twin?.id) to.objects.write('blob', from.objects.read(item.id));
  }
  to.objects.write('tree', id === EMPTY_TREE ? Buffer.alloc(0) : from.objects.read(id));
}

/** Returns the copy. Private files and git's state stay with the folder that they belong to. */
export function copySnapshot(from: Store, to: Store, original: Snapshot, known?: Snapshot): Snapshot {
  const snapshot = from.snapshots.withoutLocalParts(original);
  const copy = () => {
    copyTree(from, to, snapshot.tree, known?.tree);
    copyTree(from, to, snapshot.extra, known?.extra);
  };
  if (known) copy();
  else to.objects.inPack(copy);
  return snapshot;
}
