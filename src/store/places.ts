// A place is a folder that is recorded: one of a repository's worktrees, or a plain folder. A repository's places share
// one store. As in git, the first has the store's own folder for its files, and each later one a folder in `places/`.
//
// Each has a `place.json`. The files in the data folder's `places/` link a path or an identity to it, and only
// spare a search through those.

import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { isTemporaryName, listFolder, makePrivateFolder, readIfFile, replaceFile } from '../base/files.ts';
import { repositoryAt } from '../base/git-folders.ts';
import { dataFolder, type Host } from '../base/host.ts';
import { readState, TEXT } from '../base/saved-state.ts';
import { digest } from './object-id.ts';

export interface PlaceRecord {
  /** Its present path, with links resolved. */
  readonly project: string;
  /** Of its folder, and of git's common folder. See `identityOf`. */
  readonly identity?: string;
  readonly repository?: string;
  /** For a linked worktree: git's common folder. */
  readonly linkedTo?: string;
}

export interface Place extends PlaceRecord {
  /** The folder of its store. */
  readonly store: string;
  /** Names it in the journal. It is empty for the first. */
  readonly id: string;
  /** The folder of its own files. */
  readonly folder: string;
}

const RECORD = z.object({
  project: TEXT,
  identity: z.optional(TEXT),
  repository: z.optional(TEXT),
  linkedTo: z.optional(TEXT),
});

export const storesFolder = (host: Host): string => join(dataFolder(host), 'stores');

/** Is held to add a place or to change its path. */
export const placesLock = (host: Host): string => join(dataFolder(host), 'places-lock');

/** The name that a new store gets, unless another has it. */
export function storeFolder(host: Host, project: string): string {
  const name = basename(project)
    .replace(/[^\w.-]+/g, '_')
    .replace(/^\./, '_')
    .slice(0, 40);
  return join(storesFolder(host), `${name}-${digest(project)}`);
}

export function storeFolders(host: Host): string[] {
  const names = listFolder(storesFolder(host)).filter((name) => !isTemporaryName(name));
  return names.map((name) => join(storesFolder(host), name));
}

export const placeFolder = (store: string, id: string): string => (id ? join(store, 'places', id) : store);

export const recordFile = (folder: string): string => join(folder, 'place.json');

/** A folder's inode and time of birth, which a rename keeps. Undefined if there is no such folder. */
export function identityOf(folder: string): string | undefined {
  const stats = fs.existsSync(folder) ? fs.statSync(folder, { throwIfNoEntry: false }) : undefined;
  return stats && `${stats.ino}:${stats.birthtimeMs}`;
}

/** It is 0 on a file system that does not tell. There an inode that is used again would pass for the old folder. */
export const birthOf = (identity: string | undefined): number => Number(identity?.split(':')[1] ?? 0);

/** What is to be recorded of a folder as it is now. */
export function describePlace(project: string): PlaceRecord {
  const found = repositoryAt(project);
  const isLinked = found !== null && found.commonFolder !== found.gitFolder;
  return {
    project,
    identity: identityOf(project),
    repository: found ? identityOf(found.commonFolder) : undefined,
    linkedTo: isLinked ? found.commonFolder : undefined,
  };
}

export function readPlace(store: string, id: string): Place | null {
  const folder = placeFolder(store, id);
  const record = readState(recordFile(folder), RECORD);
  return record && { ...record, store, id, folder };
}

export const placeIdsIn = (store: string): string[] => [
  '',
  ...listFolder(join(store, 'places')).filter((name) => !isTemporaryName(name)),
];

export const placesIn = (store: string): Place[] => placeIdsIn(store).flatMap((id) => readPlace(store, id) ?? []);

/** Git's common folder for a linked worktree, even one that has been removed. The main one may have been renamed since. */
export function repositoryOfLinked({ linkedTo, repository, store }: Place): string | undefined {
  if (!linkedTo) return undefined;
  const siblings = placesIn(store).flatMap(({ project }) => repositoryAt(project)?.commonFolder ?? []);
  return [linkedTo, ...siblings].find((folder) => identityOf(folder) === repository);
}

export const allPlaces = (host: Host): Place[] => storeFolders(host).flatMap(placesIn);

const linkFile = (host: Host, key: string): string => join(dataFolder(host), 'places', digest(key));

/** The place that has, or last had, a path or an identity. */
export function linkedPlace(host: Host, key: string): Place | null {
  const [name, id = ''] = readIfFile(linkFile(host, key))?.toString().split('/') ?? [];
  return name ? readPlace(join(storesFolder(host), name), id) : null;
}

export function linkPlace(host: Host, { project, identity, store, id }: Place): void {
  for (const key of identity === undefined ? [project] : [project, identity]) {
    makePrivateFolder(dirname(linkFile(host, key)));
    replaceFile(linkFile(host, key), `${basename(store)}/${id}`);
  }
}

/** Deletes the links of places that have been forgotten. */
export function sweepLinks(host: Host): void {
  const folder = join(dataFolder(host), 'places');
  for (const file of listFolder(folder).map((name) => join(folder, name))) {
    const [name = '', id = ''] = readIfFile(file)?.toString().split('/') ?? [];
    if (!isTemporaryName(basename(file)) && !readPlace(join(storesFolder(host), name), id))
      fs.rmSync(file, { force: true });
  }
}

export function recordText({ project, identity, repository, linkedTo }: PlaceRecord): string {
  return `${JSON.stringify({ project, identity, repository, linkedTo })}\n`;
}

export function savePlace(host: Host, place: Place): Place {
  replaceFile(recordFile(place.folder), recordText(place), { flush: true });
  linkPlace(host, place);
  return place;
}

/** Gives a place a name that no folder has, so that another can have its path. */
export function setAside(host: Host, place: Place): Place {
  const time = new Date(host.now()).toISOString().slice(0, 19).replaceAll(':', '');
  let project = `${place.project}@${time}`;
  while (linkedPlace(host, project)?.project === project) project += '+';
  return savePlace(host, { ...place, project });
}

export const PLACE_ID_LENGTH = 8;

export const placeIdOf = (seed: string): string => digest(seed).slice(0, PLACE_ID_LENGTH);
