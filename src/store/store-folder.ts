// The files that make a folder a store, or one of its places.

import fs from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { Refusal } from '../base/errors.ts';
import { flushPath, makePrivateFolder, temporaryName } from '../base/files.ts';
import { NUMBER, readState, TEXT } from '../base/saved-state.ts';
import { type Place, recordFile, recordText } from './places.ts';

export const FORMAT = 2;

const STORE_INFO = z.object({ format: z.optional(NUMBER), project: z.optional(TEXT) });

export const infoFile = (store: string): string => join(store, 'store.json');

/** What a store says of itself. A field is missing where the file is damaged, or a later format has dropped it. */
export const readStoreInfo = (store: string): z.infer<typeof STORE_INFO> =>
  readState(infoFile(store), STORE_INFO) ?? {};

/** `project` is the one that the store was made for. */
export const infoText = (project: string): string => `${JSON.stringify({ format: FORMAT, project })}\n`;

export function checkFormat(store: string): void {
  const { format } = readStoreInfo(store);
  if (format === undefined) {
    const content = JSON.stringify({ format: fs.existsSync(recordFile(store)) ? FORMAT : 1 });
    throw new Refusal('damaged', `${infoFile(store)} is missing or damaged.`, `It should hold ${content}`);
  }
  if (format > FORMAT) {
    const message = `The store ${store} has format ${format}, and this version reads up to ${FORMAT}.`;
    throw new Refusal('newer-format', message, 'Upgrade rewind-tui. The store has not been touched.');
  }
}

// Git does not know that the journal refers to the objects, so its automatic clean-up would delete them as garbage.
const GIT_CONFIG = `[core]
\trepositoryformatversion = 0
\tbare = true
[gc]
\tauto = 0
\tpruneExpire = never
[maintenance]
\tauto = false
`;

/** Each place has a readable history, and so is a git folder. */
const GIT_FILES = {
  HEAD: 'ref: refs/heads/main\n',
  config: GIT_CONFIG,
  // In `git show`, a turn is read from conversation/, not from its raw transcript.
  'info/attributes': '/transcript/** -diff\n',
};

const PLACE_FOLDERS = ['refs/heads', 'info', 'cache', 'local', 'backups'];

/** The folder appears whole or not at all. */
function makeWhole(folder: string, folders: readonly string[], files: Readonly<Record<string, string>>): void {
  const parent = dirname(folder);
  const draft = join(parent, temporaryName());
  try {
    for (const name of folders) makePrivateFolder(join(draft, name));
    for (const [name, text] of Object.entries(files))
      fs.writeFileSync(join(draft, name), text, { mode: 0o600, flush: true });
    flushPath(draft);
    fs.renameSync(draft, folder);
    flushPath(parent);
  } finally {
    fs.rmSync(draft, { recursive: true, force: true });
  }
}

/** Makes the folder of a place, and for the first one the store with it. */
export function makePlaceFolder(place: Place): void {
  const own = { ...GIT_FILES, 'place.json': recordText(place) };
  if (place.id) return makeWhole(place.folder, PLACE_FOLDERS, own);
  const shared = { 'journal.jsonl': '', 'store.json': infoText(place.project) };
  makeWhole(place.folder, ['objects/pack', ...PLACE_FOLDERS], { ...own, ...shared });
}

/** The first place's folder is the store's too. */
export function ownFolders({ id, folder }: Place): string[] {
  return id ? [folder] : ['cache', 'local', 'backups', 'logs', 'refs/heads'].map((name) => join(folder, name));
}

export function removePlaceFolder(place: Place): void {
  fs.rmSync(recordFile(place.folder), { force: true });
  for (const folder of ownFolders(place)) fs.rmSync(folder, { recursive: true, force: true });
}
