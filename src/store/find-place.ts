// Which place a folder is. It is known by its identity first, and only then by its path:
//
//   the folder                                        is
//   has been renamed or moved                         the same place, under its new path
//   was deleted and made again, as by a new clone     the same place
//   is a linked worktree that git has made anew       a place of its own, and the other is set aside
//   stands where another checkout was before          a place of its own, and the other is set aside

import fs from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { moveLocalConfig } from '../base/config/load.ts';
import { listFolder, resolveLinks } from '../base/files.ts';
import { repositoryAt, worktreesLinkedTo } from '../base/git-folders.ts';
import type { Host } from '../base/host.ts';
import { platform } from '../base/platform/index.ts';
import { adoptFormat1 } from './format-1/adopt.ts';
import { withLockNow } from './lock.ts';
import {
  allPlaces,
  birthOf,
  identityOf,
  linkedPlace,
  type Place,
  placesIn,
  placesLock,
  readPlace,
  recordFile,
  savePlace,
  setAside,
  storeFolder,
} from './places.ts';

/** Where git has the worktrees of a place's repository, and where the place is if it has moved along with the main one. */
function pathsInRepository({ project, store, linkedTo }: Place): string[] {
  if (!linkedTo) return [];
  const main = placesIn(store).find((place) => place.linkedTo === undefined);
  const mainPath = main && (fs.existsSync(main.project) ? main.project : newPathOf(main));
  const folders = [linkedTo, ...(mainPath ? [join(mainPath, '.git')] : [])];
  const along = mainPath ? [join(mainPath, relative(dirname(linkedTo), project))] : [];
  return [...folders.flatMap(worktreesLinkedTo).map(({ path }) => path), ...along];
}

/** Where a place's folder has gone, if that is beside where it was, or git has moved it. */
export function newPathOf(place: Place): string | undefined {
  const { project, identity } = place;
  const parent = dirname(project);
  try {
    const beside = listFolder(parent).map((name) => join(parent, name));
    const linked = pathsInRepository(place);
    const found =
      birthOf(identity) > 0 ? [...linked, ...beside].find((path) => identityOf(path) === identity) : undefined;
    return found && resolveLinks(found);
  } catch {
    // The folder around it need not be readable.
    return undefined;
  }
}

/** Whether the folder at a place's path is a second checkout, beside the one that was recorded there. */
function isAnotherCheckout(place: Place, identity: string): boolean {
  const [earlier, present] = [birthOf(place.identity), birthOf(identity)];
  // Some mounts give the same folder a new inode each time.
  if (earlier === 0 || present === 0 || earlier === present) return false;
  if (place.linkedTo && repositoryAt(place.project)) return true;
  const haveCoexisted = present < fs.statSync(recordFile(place.folder)).mtimeMs;
  return haveCoexisted || platform.isMountPoint(place.project) || newPathOf(place) !== undefined;
}

function candidates(host: Host, project: string, identity: string | undefined) {
  const all = allPlaces(host);
  const atPath = all.find((place) => place.project === project);
  const same = birthOf(identity) > 0 ? all.filter((place) => place.identity === identity) : [];
  return { atPath, same: same.find((place) => place === atPath) ?? same[0] };
}

/** With the lock of the places held. */
export function settlePlace(host: Host, project: string): Place | null {
  const identity = identityOf(project);
  const { atPath, same } = candidates(host, project, identity);
  if (same) {
    if (atPath && atPath !== same) setAside(host, atPath);
    moveLocalConfig(host, same.project, project);
    return savePlace(host, { ...same, project });
  }
  if (!atPath) return null;
  if (identity === undefined || !isAnotherCheckout(atPath, identity))
    return savePlace(host, { ...atPath, identity: identity ?? atPath.identity });
  setAside(host, atPath);
  return null;
}

/** Null when nothing has been recorded of that folder. Every hook asks, so the usual answer costs one small file. */
export function findPlace(host: Host, project: string): Place | null {
  const identity = identityOf(project);
  const linked = linkedPlace(host, project);
  if (linked?.project === project && (identity === undefined || identity === linked.identity)) return linked;

  adoptFormat1(host, project);
  const { atPath, same } = candidates(host, project, identity);
  return atPath || same ? withLockNow(placesLock(host), () => settlePlace(host, project)) : null;
}

/** A quick test for a folder that has no `.git`. */
export function isRecorded(host: Host, folder: string): boolean {
  if (linkedPlace(host, folder)?.project === folder) return true;
  const identity = identityOf(folder);
  // It has been renamed. Finding it brings its settings along, before anything reads them.
  if (identity && birthOf(identity) > 0 && linkedPlace(host, identity)?.identity === identity)
    return findPlace(host, folder) !== null;
  // It has no links if it is of format 1, or was copied here without them.
  const named = storeFolder(host, folder);
  return fs.existsSync(join(named, 'journal.jsonl')) && (readPlace(named, '')?.project ?? folder) === folder;
}

/**
 * The place that had a path, and with `identity` the very folder that had it. Since then it may have been renamed, or
 * another may have taken its path, with nothing run in either.
 */
export function placeOnceAt(host: Host, project: string, identity?: string): Place | null {
  const place = (identity && birthOf(identity) > 0 && linkedPlace(host, identity)) || linkedPlace(host, project);
  if (!place || identityOf(place.project) === place.identity) return place;
  const moved = newPathOf(place);
  if (moved) return findPlace(host, moved);
  if (fs.existsSync(place.project)) findPlace(host, place.project);
  return readPlace(place.store, place.id);
}

/** Where a project is now, if it has been renamed since it had this path. */
export function presentPath(host: Host, path: string, identity?: string): string {
  return placeOnceAt(host, path, identity)?.project ?? path;
}
