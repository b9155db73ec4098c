// Finds a project's store, or makes it.

import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { makePrivateFolder } from '../base/files.ts';
import type { Host } from '../base/host.ts';
import { findPlace, settlePlace } from './find-place.ts';
import { destinationOfStore, isMigrating } from './format-1/adopt.ts';
import { advanceMigration } from './format-1/migrate.ts';
import { withLockNow } from './lock.ts';
import {
  allPlaces,
  describePlace,
  linkPlace,
  type Place,
  type PlaceRecord,
  placeFolder,
  placeIdOf,
  placesIn,
  placesLock,
  storeFolder,
  storeFolders,
  storesFolder,
} from './places.ts';
import { Store } from './store.ts';
import { checkFormat, FORMAT, makePlaceFolder, readStoreInfo } from './store-folder.ts';

/**
 * Null when the project has no store yet. A large store of format 1 is migrated in the background, and meanwhile serves
 * only for recording. With `isWhole`, this waits for that.
 */
export function openStore(host: Host, project: string, isWhole = false): Store | null {
  const place = findPlace(host, project);
  if (!place) {
    const named = storeFolder(host, project);
    if (fs.existsSync(join(named, 'journal.jsonl'))) checkFormat(named);
    return null;
  }
  checkFormat(place.store);
  const hasChanged = isMigrating(place.store) && advanceMigration(host, place, isWhole);
  return hasChanged ? openStore(host, project) : new Store(host, place);
}

/** The store that other worktrees of the same repository have. */
function storeOfRepository(host: Host, { repository }: PlaceRecord): string | undefined {
  if (repository === undefined) return undefined;
  const isOfSame = (place: Place) => (describePlace(place.project).repository ?? place.repository) === repository;
  const store = allPlaces(host).find(isOfSame)?.store;
  return store && destinationOfStore(store);
}

function freeStoreFolder(host: Host, { project, linkedTo }: PlaceRecord): string {
  const main = linkedTo && basename(linkedTo) === '.git' ? dirname(linkedTo) : linkedTo;
  const named = storeFolder(host, main ?? project);
  let folder = named;
  for (let number = 2; fs.existsSync(folder); number++) folder = `${named}-${number}`;
  return folder;
}

export const storeForNewPlace = (host: Host, record: PlaceRecord): string =>
  storeOfRepository(host, record) ?? freeStoreFolder(host, record);

function addPlace(host: Host, project: string, wanted: string | undefined): Place {
  const record = describePlace(project);
  const shared = wanted ?? storeOfRepository(host, record);
  if (shared) checkFormat(shared);
  const store = shared ?? freeStoreFolder(host, record);
  const id = shared ? placeIdOf(`${project} ${Math.random()}`) : '';
  const place = { ...record, store, id, folder: placeFolder(store, id) };
  makePlaceFolder(place);
  linkPlace(host, place);
  return place;
}

/** `beside` is a place whose store a new one is to share, for a folder that git does not tie to it. */
export function openOrCreateStore(host: Host, project: string, beside?: Store): Store {
  const existing = openStore(host, project);
  if (existing) return existing;
  makePrivateFolder(storesFolder(host));
  const add = () => settlePlace(host, project) ?? addPlace(host, project, beside?.folder);
  withLockNow(placesLock(host), add);
  return openOrCreateStore(host, project);
}

export const hasStoreOfRepository = (host: Host, project: string): boolean =>
  storeOfRepository(host, describePlace(project)) !== undefined;

/** Those in every store that has this version's format. */
export const readablePlaces = (host: Host): Place[] =>
  storeFolders(host).flatMap((store) => (readStoreInfo(store).format === FORMAT ? placesIn(store) : []));
