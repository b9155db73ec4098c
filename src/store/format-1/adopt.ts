// Format 1 had a store for each worktree. This is the first of the two stages that migrate them: each store becomes one of
// format 2 with a single place, which takes a moment. From then on an older version refuses it, and hooks can record in it.
// `migrate.ts` is the second stage.

import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { SECOND } from '../../base/durations.ts';
import { listFolder, readIfFile, replaceFile } from '../../base/files.ts';
import { repositoryAt } from '../../base/git-folders.ts';
import type { Host } from '../../base/host.ts';
import { isRunning, signalProcess } from '../../base/processes.ts';
import { readState, TEXT } from '../../base/saved-state.ts';
import { waitNow } from '../../base/waiting.ts';
import { isRecorder, jobsMarkedIn, launchJob } from '../jobs.ts';
import { withLockNow } from '../lock.ts';
import {
  allPlaces,
  describePlace,
  linkPlace,
  placesLock,
  recordFile,
  recordText,
  setAside,
  storeFolder,
  storeFolders,
  storesFolder,
} from '../places.ts';
import { infoFile, infoText, readStoreInfo } from '../store-folder.ts';
import { projectsInFile, visitsFolder } from '../visit-files.ts';

/** One of the stores that are migrated together. `name` and `into` are the names of stores' folders. */
export interface Member {
  readonly name: string;
  readonly project: string;
  /** The store that its repository is going to have. */
  readonly into: string;
  readonly linkedTo?: string;
}

const MEMBERS = z.lazy(() => z.array(z.object({ name: TEXT, project: TEXT, into: TEXT, linkedTo: z.optional(TEXT) })));

/** Each member has this file, with the whole list, until the second stage is over. */
export const markerFile = (store: string): string => join(store, 'migrating.json');

export const isMigrating = (store: string): boolean => fs.existsSync(markerFile(store));

export const membersOf = (store: string): Member[] => readState(markerFile(store), MEMBERS) ?? [];

export function destinationOfStore(store: string): string {
  const own = membersOf(store).find(({ name }) => name === basename(store));
  return own ? join(dirname(store), own.into) : store;
}

export interface OldStore {
  readonly folder: string;
  readonly project: string;
}

/** A store's name is what tied it to its project, so for `asked` that counts, whatever the store says of itself. */
export function storesOfFormat1(host: Host, asked?: string): OldStore[] {
  return storeFolders(host).flatMap((folder) => {
    const info = readStoreInfo(folder);
    const project = asked !== undefined && folder === storeFolder(host, asked) ? asked : info.project;
    return info.format === 1 && project !== undefined ? { folder, project } : [];
  });
}

const recordedRepository = (folder: string): string | undefined =>
  readIfFile(join(folder, 'local/repository'))?.toString();

function repositoriesOf({ folder, project }: OldStore): string[] {
  return [recordedRepository(folder), describePlace(project).repository].filter((each) => each !== undefined);
}

/** The projects of each session that has worked in several. */
function projectsOfSessions(host: Host): string[][] {
  const folders = listFolder(visitsFolder(host)).map((name) => join(visitsFolder(host), name));
  const files = folders.flatMap((folder) => listFolder(folder).map((name) => join(folder, name)));
  return files.map(projectsInFile).filter((projects) => projects.length > 1);
}

/** A conversation's order can only be worked out from all the stores that it worked in, so those go together too. */
function groupOf(host: Host, all: readonly OldStore[], project: string): Member[] {
  const repositories = new Map(all.map((store) => [store, repositoriesOf(store)]));
  const ofRepository = (wanted: readonly (string | undefined)[]) =>
    all.filter((store) => repositories.get(store)?.some((each) => wanted.includes(each)));
  const group = new Set([
    ...all.filter((store) => store.project === project),
    ...ofRepository([describePlace(project).repository]),
  ]);
  const sessions = group.size > 0 && all.length > 1 ? projectsOfSessions(host) : [];
  const members = new Map<OldStore, Member>();
  // A set's iteration also visits what is added on the way.
  for (const store of group) {
    const visited = sessions.filter((projects) => projects.includes(store.project)).flat();
    for (const other of all) if (visited.includes(other.project)) group.add(other);
    const siblings = [store, ...ofRepository(repositories.get(store) ?? [])].filter((each) => !members.has(each));
    const isMain = (each: OldStore) => fs.existsSync(join(each.project, '.git/'));
    const main = siblings.find(isMain) ?? store;
    for (const each of members.has(store) ? [] : siblings) {
      const linkedTo =
        each === main || fs.existsSync(each.project) ? undefined : repositoryAt(main.project)?.commonFolder;
      members.set(each, { name: basename(each.folder), project: each.project, into: basename(main.folder), linkedTo });
      group.add(each);
    }
  }
  return [...members.values()];
}

/** Returns whether one of them was watching. */
function stopRecorders(folder: string): boolean {
  const recorders = jobsMarkedIn(join(folder, 'local/jobs')).filter(isRecorder);
  const processes = recorders.flatMap(({ process }) => process ?? []);
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    for (const recorder of processes) signalProcess(recorder, signal);
    waitNow(() => !processes.some((recorder) => isRunning(recorder)), SECOND);
  }
  return recorders.some(({ kind }) => kind === 'watch');
}

/** With the lock of the places held. It passes over those that have been adopted already. */
export function adoptMembers(host: Host, members: readonly Member[]): void {
  for (const { name, project, linkedTo } of members) {
    const folder = join(storesFolder(host), name);
    if (readStoreInfo(folder).format !== 1) continue;
    const wasWatching = stopRecorders(folder);
    replaceFile(markerFile(folder), JSON.stringify(members), { flush: true });
    const now = describePlace(project);
    const record = {
      ...now,
      repository: recordedRepository(folder) ?? now.repository,
      linkedTo: now.linkedTo ?? linkedTo,
    };
    const place = { ...record, store: folder, id: '', folder };
    replaceFile(recordFile(folder), recordText(place), { flush: true });
    replaceFile(infoFile(folder), infoText(project), { flush: true });
    // An older version has made this store after the project's first was migrated.
    if (allPlaces(host).some((other) => other.project === project && other.store !== folder)) setAside(host, place);
    else linkPlace(host, place);
    if (wasWatching) launchJob(host, project, 'watch');
  }
}

/** Adopts the stores of format 1 that a project, its repository or its conversations have. */
export function adoptFormat1(host: Host, project: string): void {
  const group = () => groupOf(host, storesOfFormat1(host, project), project);
  if (group().length === 0) return;
  withLockNow(placesLock(host), () => {
    // An attempt that was cut short has chosen a group already.
    for (const folder of storeFolders(host)) adoptMembers(host, membersOf(folder));
    adoptMembers(host, group());
  });
}
