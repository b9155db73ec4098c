// What a scan remembers of the private files in one folder, and how that is kept in the stat cache.

import type { ObjectId } from '../../../store/object-id.ts';
import type { Omission } from '../../../store/private-files.ts';

/** A name, with `/` after a folder's, and why it is not captured. A file that is too big has its size and time. */
export type OmittedName = readonly [label: string, reason: Omission, size?: number, modified?: number];

export interface PrivateListing {
  /** While it stays the same, so do the folder's names and the rules that judged them. Empty if that is not known. */
  readonly stamp: string;
  /** The `key` of the ignore rules in force. */
  readonly key: string;
  /** Undefined for a folder that is not ignored itself, and only holds or leads to ignored paths. */
  readonly mode: number | undefined;
  /** It has the name of build output. */
  readonly isOutput?: boolean;
  /** Why nothing in the folder is captured. Its parent then names it. */
  readonly omission?: Omission;
  /** The files that may be captured, joined by `/`. Each has a record, as in a `Listing`. */
  readonly names: string;
  readonly records: Buffer;
  /** The entries that are left out on their names alone, without a look at the files. */
  readonly passed: readonly OmittedName[];
  /** Those of `names` that turned out to be too big, or could not be read. */
  unfit: readonly OmittedName[];
  /** Those of `names` that the budget has no room for, joined by `/`. */
  readonly denied: string;
  /** The latest tree of each file that is stored in pieces. */
  pieces: readonly (readonly [name: string, tree: ObjectId])[];
  readonly folders: ReadonlyMap<string, PrivateListing>;
  /** As in a `Listing`: events do not tell of every change here, or of every change below. */
  readonly linked: boolean;
  readonly volatile: boolean;
  /** Totals with all the folders below, whatever the budget. `entries` counts folders too. */
  readonly files: number;
  readonly bytes: number;
  readonly entries: number;
  /** Undefined until the scan has read its files. */
  tree: ObjectId | undefined;
}

export type PrivateOutline = Omit<PrivateListing, 'records' | 'folders'> & {
  readonly records: number;
  readonly folders: readonly (readonly [string, PrivateOutline])[];
};

/** `records` is given each folder's records, in the order in which `revivePrivate` asks for them. */
export function outlinePrivate(listing: PrivateListing, records: Buffer[]): PrivateOutline {
  records.push(listing.records);
  const folders = Array.from(listing.folders, ([name, child]) => [name, outlinePrivate(child, records)] as const);
  return { ...listing, records: listing.records.length, folders };
}

export function revivePrivate(outline: PrivateOutline, take: (length: number) => Buffer): PrivateListing {
  const records = take(outline.records);
  const folders = new Map(outline.folders.map(([name, child]) => [name, revivePrivate(child, take)]));
  return { ...outline, records, folders };
}
