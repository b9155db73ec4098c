// A large private file is stored as a tree of pieces, so that a small change to a database costs only the pieces that
// it touched. The pieces are named in order: `cat FILE/*/*` puts them together.

import { hashObject, type ObjectId } from './object-id.ts';
import { type Blob, DamagedObject } from './objects.ts';
import type { ObjectStore } from './store.ts';
import { FOLDER, type Item, PLAIN, type Trees } from './trees.ts';

/** A file that is larger than this is stored in pieces. */
export const LARGEST_WHOLE = 256 * 1024;
/** A multiple of the page sizes that databases use, since they change pages in place and never shift them. */
const PIECE = 16 * 1024;
const PIECES_IN_FOLDER = 64;

const nameAt = (index: number): string => String(index).padStart(4, '0');

const cut = (data: Buffer): Buffer[] =>
  Array.from({ length: Math.ceil(data.length / PIECE) }, (_, index) =>
    data.subarray(index * PIECE, (index + 1) * PIECE),
  );

function piecesIn(trees: Trees, tree: ObjectId): ObjectId[] {
  return [...trees.read(tree).values()].flatMap((folder) => [...trees.read(folder.id).values()].map(({ id }) => id));
}

/** `earlier` is the tree of an earlier version, whose pieces are known to be stored. */
export function writePieces({ objects, trees }: ObjectStore, data: Buffer, earlier: ObjectId | undefined): ObjectId {
  const stored = new Set(earlier && piecesIn(trees, earlier));
  const pieces = cut(data).map((bytes) => ({ bytes, id: hashObject('blob', bytes) }));
  const added = pieces.filter(({ id }) => !stored.has(id));
  objects.inPackIfMany(added.length, () => {
    for (const { bytes } of added) objects.write('blob', bytes);
  });
  const folders: [string, Item][] = [];
  for (let first = 0; first < pieces.length; first += PIECES_IN_FOLDER) {
    const own = pieces.slice(first, first + PIECES_IN_FOLDER);
    const id = trees.write(own.map(({ id }, index) => [nameAt(index), { id, mode: PLAIN }] as const));
    folders.push([nameAt(folders.length), { id, mode: FOLDER }]);
  }
  return trees.write(folders);
}

/** The bytes of a file or link, however it is stored. */
export function readContent({ objects, trees }: ObjectStore, { id, pieces }: Item): Buffer {
  if (!pieces) return objects.read(id);
  const data = Buffer.concat(piecesIn(trees, pieces).map((piece) => objects.read(piece)));
  if (hashObject('blob', data) !== id) throw new DamagedObject(id);
  return data;
}

/** Git cannot read pieces, so this also stores such a file as one blob. Clean-up later deletes that blob. */
export function storeWhole(store: ObjectStore, item: Item): void {
  if (item.pieces) store.objects.write('blob', readContent(store, item));
}

/** Enough of a file to tell what kind it is. Null when that is missing or damaged. */
export function readBeginning({ objects, trees }: ObjectStore, { id, pieces }: Item): Buffer | null {
  const first = pieces ? trees.fileAt(pieces, `${nameAt(0)}/${nameAt(0)}`)?.id : id;
  return first ? objects.tryRead(first) : null;
}

/** The blobs in which the store has an item. Null if `data` is not its content. */
export function blobsOf(item: Item, data: Buffer): Blob[] | null {
  if (hashObject('blob', data) !== item.id) return null;
  return item.pieces
    ? cut(data).map((piece) => ({ id: hashObject('blob', piece), data: piece }))
    : [{ id: item.id, data }];
}
