// The projects that have been recorded on this machine.

import fs from 'node:fs';
import { join } from 'node:path';
import { moveLocalConfig } from '../../base/config/load.ts';
import { DAY } from '../../base/durations.ts';
import { Refusal } from '../../base/errors.ts';
import { flushPath, folderBytes, replaceFile, temporaryName } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import { count, shellWord } from '../../base/text.ts';
import { findPlace, presentPath } from '../../store/find-place.ts';
import { isSealed, isTipLine, withNewline } from '../../store/journal-line.ts';
import { whyNotProject } from '../../store/locations.ts';
import { openStore, storeForNewPlace } from '../../store/open-store.ts';
import {
  allPlaces,
  describePlace,
  type Place,
  placesIn,
  recordFile,
  savePlace,
  storeFolders,
  storesFolder,
  sweepLinks,
} from '../../store/places.ts';
import { Store } from '../../store/store.ts';
import { FORMAT, ownFolders, readStoreInfo, removePlaceFolder } from '../../store/store-folder.ts';
import { awaitJobs, stopRecorder, withoutRecorder } from '../recorder/control.ts';
import { runningRecorder } from '../recorder/endpoint.ts';
import { deleteUnneeded } from './repack.ts';

export interface StoredProject {
  readonly project: string;
  readonly store: string;
  /** The project's folder is still there. */
  readonly exists: boolean;
  /** Null for a store of a newer format. */
  readonly checkpoints: number | null;
  /** What a repository's worktrees share is counted for the first of them. */
  readonly bytes: number;
  readonly latest: string | null;
}

/** A store of another format has no record of a place, and is taken for one place. */
function placesOfAnyFormat(host: Host): (Place & { readonly isReadable: boolean })[] {
  return storeFolders(host).flatMap((store) => {
    const { project, format = Infinity } = readStoreInfo(store);
    const places = format === FORMAT ? placesIn(store) : [];
    if (format !== FORMAT && project !== undefined) places.push({ project, store, id: '', folder: store });
    return places.map((place) => ({ ...place, isReadable: format <= FORMAT }));
  });
}

function ownBytes(place: Place): number {
  return ownFolders(place).reduce((total, folder) => total + folderBytes(folder), 0);
}

function bytesOf(place: Place, isFirst: boolean): number {
  if (!isFirst) return ownBytes(place);
  const others = placesIn(place.store).filter(({ id }) => id !== place.id);
  return others.reduce((rest, other) => rest - ownBytes(other), folderBytes(place.store));
}

/** The most recently used first. */
export function listProjects(host: Host): StoredProject[] {
  return placesOfAnyFormat(host)
    .map((place, index, all) => {
      const summary = place.isReadable ? new Store(host, place).summary() : null;
      return {
        project: place.project,
        store: place.store,
        exists: fs.existsSync(place.project),
        checkpoints: summary?.checkpoints ?? null,
        bytes: bytesOf(place, all[index - 1]?.store !== place.store),
        latest: summary?.head?.time ?? null,
      };
    })
    .sort((a, b) => (b.latest ?? '').localeCompare(a.latest ?? ''));
}

const LONG_GONE = 30 * DAY;

/** Those whose folder has gone, with no checkpoint for a month and no pin. The one that was used longest ago comes first. */
export function longGoneProjects(host: Host): { readonly project: string; readonly bytes: number }[] {
  const all = placesOfAnyFormat(host);
  const gone = all.filter(({ project, isReadable }) => isReadable && !fs.existsSync(project));
  const lastUsed = new Map<Place, number>();
  for (const place of gone) {
    const { head, pins } = new Store(host, place).summary();
    const time = head ? Date.parse(head.time) : 0;
    if (pins.length === 0 && host.now() - time > LONG_GONE) lastUsed.set(place, time);
  }
  const takesStore = (place: Place) => {
    const places = all.filter(({ store }) => store === place.store);
    return places[0] === place && places.every((each) => lastUsed.has(each));
  };
  const oldestFirst = [...lastUsed].sort(([, a], [, b]) => a - b);
  return oldestFirst.map(([place]) => ({
    project: place.project,
    bytes: takesStore(place) ? bytesOf(place, true) : ownBytes(place),
  }));
}

/** Where a project's checkpoints are, or are going to be. */
export const storeFolderOf = (host: Host, project: string): string =>
  findPlace(host, project)?.store ?? storeForNewPlace(host, describePlace(project));

/** For a folder with no store: it may be a project that has been moved or renamed. */
export function movedProjectHint(host: Host): string | null {
  const gone = placesOfAnyFormat(host).filter(({ project, linkedTo }) => !linkedTo && !fs.existsSync(project));
  const old = gone.length === 1 ? shellWord(gone[0]?.project ?? '') : 'OLD';
  return gone.length === 0
    ? null
    : `If this project was moved here, \`rewind-tui projects move ${old} .\` brings its checkpoints along.`;
}

function storeOf(host: Host, project: string): Store {
  const store = openStore(host, project, true);
  if (!store)
    throw new Refusal(
      'not-found',
      `There is no store for ${project}.`,
      'Run `rewind-tui projects list` to see those that there are.',
    );
  return store;
}

/** Refuses a project that has no store. */
export function measureProject(host: Host, project: string): { checkpoints: number; bytes: number } {
  const store = storeOf(host, project);
  return { checkpoints: store.summary().checkpoints, bytes: bytesOf(store.place, placesIn(store.folder).length === 1) };
}

/** Runs `work` once nothing else writes to a place. A background job that did would make its folder again. */
function whileIdle(store: Store, work: () => unknown): Promise<void> {
  return withoutRecorder(store.host, store.project, () => store.withUpkeepLock(() => store.withEveryLock(work)));
}

/** Gives a project's timeline to a folder that is not known to be the same, as after a copy to another disk. */
export async function moveProject(host: Host, from: string, to: string): Promise<void> {
  const existing = openStore(host, to, true);
  // A rename is followed with no command.
  if (existing && from !== to && presentPath(host, from) === to) return;
  const store = storeOf(host, from);
  if (!fs.statSync(to, { throwIfNoEntry: false })?.isDirectory())
    throw new Refusal('not-found', `There is no folder ${to}.`, "Move the project's files first.");
  const reason = whyNotProject(host, to);
  if (reason) throw new Refusal('not-a-project', `${to} is ${reason}, which is never recorded.`);
  if (existing) {
    throw new Refusal(
      'already-exists',
      `${to} has a store already, with ${count(existing.summary().checkpoints, 'checkpoint')}.`,
      `\`rewind-tui projects forget\` on that folder deletes those and makes way. Or keep both, and read the old with \`-C ${shellWord(from)}\`.`,
    );
  }
  await whileIdle(store, () => savePlace(host, { ...store.place, ...describePlace(to) }));
  moveLocalConfig(host, from, to);
}

/** For a week, says where the timeline of the project that was here before has gone. */
export function predecessorNotice(host: Host, { project }: Store): string | null {
  const isRecent = ({ folder }: Place) => host.now() - fs.statSync(recordFile(folder)).mtimeMs < 7 * DAY;
  const earlier = allPlaces(host).findLast((place) => place.project.startsWith(`${project}@`) && isRecent(place));
  if (!earlier) return null;
  return `Another project was at this path before. Its checkpoints are kept apart, as ${earlier.project} in \`rewind-tui projects list\`.`;
}

/** It is renamed first, so that no half of a store is ever left in use. */
async function deleteStore(store: Store): Promise<void> {
  const doomed = join(storesFolder(store.host), temporaryName());
  await whileIdle(store, () => fs.renameSync(store.folder, doomed));
  flushPath(storesFolder(store.host));
  fs.rmSync(doomed, { recursive: true });
}

function* linesOfOthers({ journal }: Store): Generator<Buffer> {
  for (const { bytes } of journal.lines())
    if (isTipLine(bytes) || !isSealed(bytes) || !journal.isOwn(bytes)) yield withNewline(bytes);
}

/** Takes a place out of its store, or deletes the store if it has no other. Its objects stay until the store is packed. */
async function removePlace(store: Store): Promise<Store | undefined> {
  const [, sibling] = store.everyPlace();
  if (!sibling) return void (await deleteStore(store));
  const { journal } = store;
  await whileIdle(store, () => {
    const write = (fd: number): void => {
      for (const line of linesOfOthers(store)) fs.writeFileSync(fd, line);
    };
    store.withJournalLock(() => replaceFile(journal.file, write, { flush: true }));
    removePlaceFolder(store.place);
  });
  return sibling;
}

/** Deletes a project's checkpoints for good. */
export async function forgetProject(host: Host, project: string): Promise<void> {
  const sibling = await removePlace(storeOf(host, project));
  sweepLinks(host);
  if (sibling) await sibling.withUpkeepLock(() => deleteUnneeded(sibling, `The checkpoints of ${project} are gone`));
}

/** Stops the recorders that only serve hooks. */
export async function stopIdleRecorders(host: Host): Promise<void> {
  const serving = placesOfAnyFormat(host).filter(({ project }) => runningRecorder(host, project)?.watching === false);
  await Promise.all(serving.map(({ project }) => stopRecorder(host, project)));
}

/** Returns their process ids, once the background jobs have finished too. */
export async function stopAllRecorders(host: Host): Promise<number[]> {
  const projects = placesOfAnyFormat(host).map(({ project }) => project);
  const stopped = await Promise.all(projects.map((project) => stopRecorder(host, project)));
  for (const project of projects) await awaitJobs(host, project);
  return stopped.flatMap((recorder) => recorder?.pid ?? []);
}
