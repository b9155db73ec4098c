import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { errorCode, Refusal } from '../base/errors.ts';
import { flushPath, makePrivateFolder, resolveLinks, temporaryName } from '../base/files.ts';
import { dataFolder, type Host } from '../base/host.ts';
import { isWithin } from '../base/project-paths.ts';
import { NUMBER, readState, TEXT } from '../base/saved-state.ts';
import { digest } from './object-id.ts';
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

// Git cannot see the journal, so left to itself it would take every object for garbage.
const GIT_CONFIG = `[core]
\trepositoryformatversion = 0
\tbare = true
[gc]
\tauto = 0
\tpruneExpire = never
[maintenance]
\tauto = false
`;

export const storesFolder = (host: Host): string => join(dataFolder(host), 'stores');

export function storeFolder(host: Host, project: string): string {
  const name = basename(project)
    .replace(/[^\w.-]+/g, '_')
    .replace(/^\./, '_')
    .slice(0, 40);
  return join(storesFolder(host), `${name}-${digest(project)}`);
}

/** Why a folder can never be a project, or null if it can. */
export function whyNotProject(host: Host, folder: string): string | null {
  const home = resolveLinks(host.home);
  if (folder === home) return 'your home directory';
  if (folder === '/') return 'the root of the file system';
  return isWithin(home, folder) ? 'a folder that holds your home directory' : null;
}

/** The nearest folder, from `start` up, that has a store or a `.git`. */
export function findProject(host: Host, start: string): string | null {
  for (let folder = resolveLinks(start); !whyNotProject(host, folder); folder = dirname(folder)) {
    if (fs.existsSync(storeFolder(host, folder)) || fs.existsSync(join(folder, '.git'))) return folder;
  }
  return null;
}

/** The project that `start` is in, or else `start` itself as a new one. */
export function projectAt(host: Host, start: string): string {
  const found = findProject(host, start);
  if (found) return found;
  const folder = resolveLinks(start);
  const reason = whyNotProject(host, folder);
  if (reason) {
    throw new Refusal(
      `${folder} is ${reason}, which is never recorded.`,
      "Change to a project's folder, or pass -C DIR.",
    );
  }
  return folder;
}

/** Null when the project has no store yet. */
export function openStore(host: Host, project: string): Store | null {
  const folder = storeFolder(host, project);
  if (!fs.existsSync(folder)) return null;
  const file = join(folder, 'store.json');
  const { format } = readStoreInfo(folder);
  if (format === undefined) {
    const content = JSON.stringify({ format: FORMAT, project });
    throw new Refusal(`${file} is missing or damaged.`, `If this version wrote the store, it should hold ${content}`);
  }
  if (format > FORMAT) {
    const message = `The store ${folder} has format ${format}, and this version reads up to ${FORMAT}.`;
    throw new Refusal(message, 'Upgrade rewind-tui. The store has not been touched.');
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
    for (const name of ['objects/pack', 'refs/heads', 'info', 'cache', 'local']) makePrivateFolder(join(draft, name));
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
