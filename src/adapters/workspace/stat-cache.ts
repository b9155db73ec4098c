// The last scan, on disk: a checksum, the length of a JSON outline, the outline, and then every folder's records.

import fs from 'node:fs';
import { dirname } from 'node:path';
import { crc32 } from 'node:zlib';
import * as z from 'zod/mini';
import { fileStamp, makePrivateFolder, readIfFile, replaceFile } from '../../base/files.ts';
import { NUMBER, parseChecked, TEXT } from '../../base/saved-state.ts';
import { OBJECT_ID } from '../../store/ids.ts';
import type { ObjectId } from '../../store/object-id.ts';
import type { FolderNote, Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import type { RecordedGit } from '../git/read-state.ts';
import type { GitAnswers } from '../git/repository-rules.ts';
import type { EditedReading } from './edited-files.ts';
import type { Listing } from './listing.ts';
import { outlinePrivate, type PrivateOutline, revivePrivate } from './private/listing.ts';
import type { PrivateState } from './private/scan.ts';

export interface ScanState {
  readonly root: Listing | undefined;
  readonly private: PrivateState;
  readonly git?: RecordedGit;
  readonly repositories: readonly (readonly [string, GitAnswers])[];
  readonly snapshot: Snapshot;
  /** Tells whether the edited files and the doubtful databases are as they were. */
  readonly editedKey: string;
  readonly editedReadings: readonly EditedReading[];
  readonly doubtful: readonly string[];
}

type Outline = [
  texts: [outerKey: string, key: string, stamp: string, names: string, ignored: string],
  sizes: [records: number, files: number, bytes: number],
  flags: [linked: boolean, volatile: boolean],
  note: FolderNote,
  tree: ObjectId | null,
  folders: [string, Outline][],
];

const SAVED_STATE = z.object({
  // The outline has an item for every folder, and the checksum and the file's name already vouch for its layout. Checking
  // each item would slow every hook of a large project.
  root: z.optional(z.custom<Outline>(Array.isArray)),
  private: z.object({ root: z.optional(z.custom<PrivateOutline>()), settings: TEXT }),
  git: z.optional(
    z.object({
      tree: z.optional(OBJECT_ID),
      refFolders: z.array(TEXT),
      stamps: z.object({ refs: TEXT, settings: TEXT, index: TEXT }),
    }),
  ),
  repositories: z.array(
    z.tuple([
      TEXT,
      z.object({
        stamp: TEXT,
        excludeFiles: z.array(TEXT),
        ignoresCase: z.boolean(),
        tracked: z.array(TEXT),
      }),
    ]),
  ),
  snapshot: z.object({ tree: OBJECT_ID, extra: OBJECT_ID }),
  editedKey: TEXT,
  editedReadings: z.array(z.object({ path: TEXT, stamp: TEXT, id: OBJECT_ID, mode: NUMBER })),
  doubtful: z.array(TEXT),
});

const HEADER_SIZE = 8;

/** The name changes whenever the layout does. */
const statCacheFile = (store: Store): string => store.cachePath('stats-2');

export const statCacheStamp = (store: Store): string => fileStamp(statCacheFile(store));

/** Clean-up keeps whatever its snapshot holds. */
export function discardStatCache(store: Store): void {
  fs.rmSync(statCacheFile(store), { force: true });
}

/** The cache vouches that the objects it names are stored, so save it only once they have been flushed. */
export function saveStatCache(store: Store, state: ScanState): void {
  const records: Buffer[] = [];
  const outline = (listing: Listing): Outline => {
    records.push(listing.records);
    return [
      [listing.outerKey, listing.key, listing.stamp, listing.names, listing.ignored],
      [listing.records.length, listing.files, listing.bytes],
      [listing.linked, listing.volatile],
      listing.note,
      listing.tree ?? null,
      Array.from(listing.folders, ([name, child]) => [name, outline(child)]),
    ];
  };
  const root = state.root && outline(state.root);
  const privateRoot = state.private.root && outlinePrivate(state.private.root, records);
  const json = Buffer.from(JSON.stringify({ ...state, root, private: { ...state.private, root: privateRoot } }));
  const bytes = Buffer.concat([Buffer.alloc(HEADER_SIZE), json, ...records]);
  bytes.writeUInt32LE(json.length, 4);
  bytes.writeUInt32LE(crc32(bytes.subarray(4)), 0);
  makePrivateFolder(dirname(statCacheFile(store)));
  replaceFile(statCacheFile(store), bytes);
}

/** Null when there is none, or it is damaged. */
export function loadStatCache(store: Store): ScanState | null {
  const bytes = readIfFile(statCacheFile(store));
  if (!bytes || bytes.length < HEADER_SIZE || bytes.readUInt32LE(0) !== crc32(bytes.subarray(4))) return null;
  let at = HEADER_SIZE + bytes.readUInt32LE(4);
  const saved = parseChecked(bytes.subarray(HEADER_SIZE, at), SAVED_STATE);
  if (!saved) return null;
  const take = (length: number): Buffer => {
    at += length;
    return bytes.subarray(at - length, at);
  };
  const revive = (outline: Outline): Listing => {
    const [texts, sizes, flags, note, tree, children] = outline;
    const records = take(sizes[0]);
    const folders = new Map<string, Listing>();
    for (const child of children) folders.set(child[0], revive(child[1]));
    return {
      outerKey: texts[0],
      key: texts[1],
      stamp: texts[2],
      names: texts[3],
      records,
      ignored: texts[4],
      folders,
      linked: flags[0],
      volatile: flags[1],
      files: sizes[1],
      bytes: sizes[2],
      note,
      tree,
    };
  };
  const root = saved.root && revive(saved.root);
  const privateRoot = saved.private.root && revivePrivate(saved.private.root, take);
  return { ...saved, root, private: { ...saved.private, root: privateRoot } };
}
