// The second half of the scan for private files: read those that may have changed, and write the folders' trees.

import { childPath, comparePaths } from '../../../base/project-paths.ts';
import type { ObjectId } from '../../../store/object-id.ts';
import { hashObject } from '../../../store/object-id.ts';
import { LARGEST_WHOLE, writePieces } from '../../../store/pieces.ts';
import { NOTE_NAME, type PrivateNote } from '../../../store/private-files.ts';
import type { ObjectStore } from '../../../store/store.ts';
import { FOLDER, type Item, PLAIN, USUAL_FOLDER_MODE } from '../../../store/trees.ts';
import {
  clearRecord,
  hasSettled,
  recordedItem,
  recordedSize,
  recordedStamp,
  splitNames,
  writeRecord,
} from '../listing.ts';
import type { Reading } from '../read-file.ts';
import { describeModes } from '../seal.ts';
import type { OmittedName, PrivateListing } from './listing.ts';
import { omissionOf } from './walk.ts';

export interface UnreadPrivateFile {
  readonly listing: PrivateListing;
  readonly path: string;
  readonly name: string;
  readonly index: number;
  readonly size: number;
}

export function unreadIn(listing: PrivateListing, folder = '', found: UnreadPrivateFile[] = []): UnreadPrivateFile[] {
  if (listing.tree !== undefined) return found;
  const denied = new Set(splitNames(listing.denied));
  for (const [index, name] of splitNames(listing.names).entries()) {
    const size = recordedSize(listing.records, index);
    if (size !== null && !denied.has(name) && !recordedItem(listing.records, index))
      found.push({ listing, path: childPath(folder, name), name, index, size });
  }
  for (const [name, child] of listing.folders) unreadIn(child, childPath(folder, name), found);
  return found;
}

export function storeReading(
  store: ObjectStore,
  { listing, name, index }: UnreadPrivateFile,
  reading: Reading,
  started: number,
): void {
  const earlier = listing.pieces.find(([known]) => known === name)?.[1];
  if (earlier) listing.pieces = listing.pieces.filter(([known]) => known !== name);
  if (reading === null || typeof reading === 'string') {
    clearRecord(listing.records, index);
    if (reading) listing.unfit = [...listing.unfit, [name, omissionOf(reading)]];
    return;
  }
  const { data, stats } = reading;
  const isLarge = data.length > LARGEST_WHOLE;
  if (isLarge) listing.pieces = [...listing.pieces, [name, writePieces(store, data, earlier)]];
  const id = isLarge ? hashObject('blob', data) : store.objects.write('blob', data);
  writeRecord(listing.records, index, stats, id, hasSettled(stats, started));
}

const unlessEmpty = <T>(list: readonly T[]): readonly T[] | undefined => (list.length > 0 ? list : undefined);

export function sealPrivate(listing: PrivateListing, store: ObjectStore): ObjectId {
  if (listing.tree !== undefined) return listing.tree;
  const inPieces = new Map(listing.pieces);
  const items: [string, Item][] = [];
  const large: [string, ObjectId, number][] = [];
  const pieces: [string, ObjectId][] = [];
  for (const [index, name] of splitNames(listing.names).entries()) {
    const item = recordedItem(listing.records, index);
    const tree = inPieces.get(name);
    if (item && tree) {
      large.push([name, item.id, item.mode]);
      pieces.push([name, tree]);
    } else if (item) items.push([name, item]);
  }
  listing.pieces = pieces;
  const modes = describeModes(items);
  const deniedNames = new Set(splitNames(listing.denied));
  const denied = splitNames(listing.names).flatMap((name, index): OmittedName[] => {
    if (!deniedNames.has(name)) return [];
    const { size, modified } = recordedStamp(listing.records, index);
    return [[name, 'over-budget', size, modified]];
  });
  const unheld = [...listing.unfit, ...denied].sort(([a], [b]) => comparePaths(a, b));
  const left = [...listing.passed, ...unheld].map(([label, reason]) => [label, reason] as const);
  const stamps = unheld.flatMap(([name, , size, modified]) =>
    size === undefined ? [] : [[name, size, modified ?? 0] as const],
  );
  for (const [name, id] of pieces) items.push([name, { id, mode: FOLDER }]);
  for (const [name, child] of listing.folders) {
    if (child.omission) left.push([`${name}/`, child.omission]);
    else items.push([name, { id: sealPrivate(child, store), mode: FOLDER }]);
  }
  const note: PrivateNote = {
    mode: listing.mode === USUAL_FOLDER_MODE ? undefined : listing.mode,
    ...modes,
    large: unlessEmpty(large),
    left: unlessEmpty(left.sort(([a], [b]) => comparePaths(a, b))),
    stamps: unlessEmpty(stamps),
    output: listing.isOutput || undefined,
  };
  const json = JSON.stringify(note);
  if (json !== '{}') items.push([NOTE_NAME, { id: store.objects.write('blob', Buffer.from(json)), mode: PLAIN }]);
  listing.tree = store.trees.write(items);
  return listing.tree;
}
