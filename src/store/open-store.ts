import fs from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { errorCode, Refusal } from '../base/errors.ts';
import { flushPath, makePrivateFolder, temporaryName } from '../base/files.ts';
import type { Host } from '../base/host.ts';
import { NUMBER, readState, TEXT } from '../base/saved-state.ts';
import { storeFolder, storesFolder } from './locations.ts';
import { Store } from './store.ts';

export const FORMAT = 1;

export interface StoreInfo {
  readonly format: number;
  readonly project: string;
}

const STORE_INFO = z.object({ format: z.optional(NUMBER), project: z.optional(TEXT) });

/** What a store says of itself. A field is missing where the file is damaged, or a later format has dropped it. */
export const readStoreInfo = (folder: string): Partial<StoreInfo> =>
  readState(join(folder, 'store.json'), STORE_INFO) ?? {};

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

/** Null when the project has no store yet. */
export function openStore(host: Host, project: string): Store | null {
  const folder = storeFolder(host, project);
  if (!fs.existsSync(folder)) return null;
  const file = join(folder, 'store.json');
  const { format } = readStoreInfo(folder);
  if (format === undefined) {
    const content = JSON.stringify({ format: FORMAT, project });
    throw new Refusal(
      'damaged',
      `${file} is missing or damaged.`,
      `If this version wrote the store, it should hold ${content}`,
    );
  }
  if (format > FORMAT) {
    const message = `The store ${folder} has format ${format}, and this version reads up to ${FORMAT}.`;
    throw new Refusal('newer-format', message, 'Upgrade rewind-tui. The store has not been touched.');
  }
  return new Store(folder, project);
}

/** A new store appears whole or not at all, also when several hooks make it at once. */
export function openOrCreateStore(host: Host, project: string): Store {
  const existing = openStore(host, project);
  if (existing) return existing;
  makePrivateFolder(storesFolder(host));
  const draft = join(storesFolder(host), temporaryName());
  const files = {
    HEAD: 'ref: refs/heads/main\n',
    config: GIT_CONFIG,
    // In `git show`, a turn is read from conversation/, not from its raw transcript.
    'info/attributes': '/transcript/** -diff\n',
    'journal.jsonl': '',
    'store.json': `${JSON.stringify({ format: FORMAT, project } satisfies StoreInfo)}\n`,
  };
  try {
    for (const name of ['objects/pack', 'refs/heads', 'info', 'cache', 'local', 'backups'])
      makePrivateFolder(join(draft, name));
    for (const [name, text] of Object.entries(files)) {
      fs.writeFileSync(join(draft, name), text, { mode: 0o600, flush: true });
    }
    flushPath(draft);
    fs.renameSync(draft, storeFolder(host, project));
    flushPath(storesFolder(host));
  } catch (error) {
    fs.rmSync(draft, { recursive: true, force: true });
    if (errorCode(error) !== 'ENOTEMPTY' && errorCode(error) !== 'EEXIST') throw error;
  }
  return new Store(storeFolder(host, project), project);
}
