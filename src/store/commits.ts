// Commits and refs in the store, written without starting git.

import { dirname, join } from 'node:path';
import { listFolder, makePrivateFolder, readIfFile, replaceFile } from '../base/files.ts';
import type { CheckpointId } from './ids.ts';
import { isCheckpointId } from './ids.ts';
import type { ObjectId } from './object-id.ts';
import { isObjectId } from './object-id.ts';
import type { ObjectStore, Store } from './store.ts';

export interface CommitFacts {
  readonly tree: ObjectId;
  readonly parents: readonly ObjectId[];
  readonly author: string;
  readonly time: string;
  readonly message: string;
}

export const signature = (name: string, time: string): string =>
  `${name.replace(/[^\w .-]/g, '') || 'unknown'} <> ${Math.max(0, Math.floor(Date.parse(time) / 1000) || 0)} +0000`;

export function writeCommit(store: ObjectStore, { tree, parents, author, time, message }: CommitFacts): ObjectId {
  const headers = [
    `tree ${tree}`,
    ...parents.map((id) => `parent ${id}`),
    ...['author', 'committer'].map((role) => `${role} ${signature(author, time)}`),
  ];
  return store.objects.write('commit', Buffer.from(`${headers.join('\n')}\n\n${message}\n`));
}

/** The object is flushed first, so that a ref never names one that a power cut can lose. */
export function setRef(store: Store, ref: string, id: ObjectId, folder = store.place.folder): void {
  store.objects.flush();
  makePrivateFolder(dirname(join(folder, ref)));
  replaceFile(join(folder, ref), `${id}\n`, { flush: true });
}

/** The commits that the readable history's branches point at. */
export function branchCommits(store: Store): ObjectId[] {
  const folder = join(store.place.folder, 'refs/heads');
  return listFolder(folder)
    .map((name) => readIfFile(join(folder, name))?.toString().trim())
    .filter(isObjectId);
}

/** Each line is a commit of the readable history and its checkpoint. */
export const commitIndexFile = (store: Store): string => store.cachePath('commits');

export function checkpointOfCommit(store: Store, typed: string): CheckpointId | undefined {
  if (!/^[0-9a-f]{7,40}$/.test(typed)) return undefined;
  const index = readIfFile(commitIndexFile(store))?.toString() ?? '';
  const found = new Set([...index.matchAll(new RegExp(`^${typed}\\w* (\\w+)$`, 'gm'))].map(([, id]) => id));
  return found.size === 1 ? [...found].find(isCheckpointId) : undefined;
}
