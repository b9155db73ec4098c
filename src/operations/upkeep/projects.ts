// The stores on this machine.

import fs from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { DAY } from '../../base/durations.ts';
import { Refusal } from '../../base/errors.ts';
import { flushPath, folderBytes, isTemporaryName, listFolder, replaceFile, temporaryName } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import { NUMBER, readState, TEXT, writeState } from '../../base/saved-state.ts';
import { count, shellWord } from '../../base/text.ts';
import { storeFolder, storesFolder, whyNotProject } from '../../store/locations.ts';
import { FORMAT, openOrCreateStore, openStore, readStoreInfo, type StoreInfo } from '../../store/open-store.ts';
import { Store } from '../../store/store.ts';
import { launchRecorder, stopRecorder, withoutRecorder } from '../capture/recorder-control.ts';
import { runningRecorder } from '../capture/recorder-endpoint.ts';
import { isPathReused } from './reused-path.ts';

export interface StoredProject {
  readonly project: string;
  readonly store: string;
  /** The project's folder is still there. */
  readonly exists: boolean;
  /** Null for a store of a newer format. */
  readonly checkpoints: number | null;
  readonly bytes: number;
  readonly latest: string | null;
}

function storeInfos(host: Host): (StoreInfo & { readonly folder: string })[] {
  return listFolder(storesFolder(host))
    .filter((name) => !isTemporaryName(name))
    .flatMap((name) => {
      const folder = join(storesFolder(host), name);
      // A store that does not give its format is listed, but is not read.
      const { project, format = Infinity } = readStoreInfo(folder);
      return project === undefined ? [] : [{ project, format, folder }];
    });
}

/** The most recently used first. */
export function listProjects(host: Host): StoredProject[] {
  return storeInfos(host)
    .map(({ project, folder, format }) => {
      const summary = format <= FORMAT ? new Store(folder, project).summary() : null;
      const exists = fs.existsSync(project);
      return {
        project,
        store: folder,
        exists,
        checkpoints: summary?.checkpoints ?? null,
        bytes: folderBytes(folder),
        latest: summary?.head?.time ?? null,
      };
    })
    .sort((a, b) => (b.latest ?? '').localeCompare(a.latest ?? ''));
}

/** For a folder with no store: it may be a project that has been moved or renamed. */
export function movedProjectHint(host: Host): string | null {
  const gone = storeInfos(host).filter(({ project }) => !fs.existsSync(project));
  const old = gone.length === 1 ? shellWord(gone[0]?.project ?? '') : 'OLD';
  return gone.length === 0
    ? null
    : `If this project was moved here, \`rewind-tui projects move ${old} .\` brings its checkpoints along.`;
}

function storeOf(host: Host, project: string): Store {
  const store = openStore(host, project);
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
  return { checkpoints: store.summary().checkpoints, bytes: folderBytes(store.folder) };
}

async function detach(host: Host, store: Store, to: string): Promise<void> {
  // A background job that was still writing would make the folder again.
  await withoutRecorder(host, store.project, () =>
    store.withUpkeepLock(() => store.withLock(() => fs.renameSync(store.folder, to))),
  );
  flushPath(storesFolder(host));
}

/** Gives a project's timeline to the folder that the project has been moved to. */
export async function moveProject(host: Host, from: string, to: string): Promise<void> {
  const store = storeOf(host, from);
  if (!fs.statSync(to, { throwIfNoEntry: false })?.isDirectory())
    throw new Refusal('not-found', `There is no folder ${to}.`, "Move the project's files first.");
  const reason = whyNotProject(host, to);
  if (reason) throw new Refusal('not-a-project', `${to} is ${reason}, which is never recorded.`);
  const existing = openStore(host, to)?.summary().checkpoints;
  if (existing !== undefined) {
    throw new Refusal(
      'already-exists',
      `${to} has a store already, with ${count(existing, 'checkpoint')}.`,
      `\`rewind-tui projects forget\` on that folder deletes those and makes way. Or keep both, and read the old with \`-C ${shellWord(from)}\`.`,
    );
  }
  await detach(host, store, storeFolder(host, to));
  adopt(host, to);
}

/** Finishes the move of a store. */
function adopt(host: Host, to: string): void {
  const folder = storeFolder(host, to);
  // The locks have moved with the store, and would be ours for as long as this process runs.
  for (const lock of ['lock', 'upkeep-lock']) fs.rmSync(join(folder, lock), { recursive: true, force: true });
  const info: StoreInfo = { format: readStoreInfo(folder).format ?? FORMAT, project: to };
  replaceFile(join(folder, 'store.json'), `${JSON.stringify(info)}\n`, { flush: true });
}

/** How long to wait for each lock before setting a store aside. It is short, because a hook may be waiting. */
const SET_ASIDE_PATIENCE = 2000;

/** If an unrelated project has taken this path, the old timeline is set aside under a name of its own. */
export async function startAfreshIfReused(host: Host, project: string): Promise<void> {
  if (!isPathReused(host, project)) return;
  const wasWatching = runningRecorder(host, project)?.watching;
  await withoutRecorder(host, project, async () => {
    // Another hook may have been first.
    if (!isPathReused(host, project)) return;
    const store = storeOf(host, project);
    const name = `${project}@${new Date(host.now()).toISOString().slice(0, 19).replaceAll(':', '')}`;
    const rename = () => fs.renameSync(store.folder, storeFolder(host, name));
    await store.withUpkeepLock(() => store.withLock(rename, SET_ASIDE_PATIENCE), SET_ASIDE_PATIENCE);
    adopt(host, name);
    writeState(openOrCreateStore(host, project).localPath(PREDECESSOR), { name, time: host.now() });
  });
  if (wasWatching) launchRecorder(host, project, true);
}

const PREDECESSOR = 'predecessor.json';

/** For a week, says where the timeline of the project that was here before has gone. */
export function predecessorNotice(host: Host, store: Store): string | null {
  const earlier = readState(store.localPath(PREDECESSOR), z.object({ name: TEXT, time: NUMBER }));
  if (!earlier || host.now() - earlier.time > 7 * DAY || !fs.existsSync(storeFolder(host, earlier.name))) return null;
  return `Another project was at this path before. Its checkpoints are kept apart, as ${earlier.name} in \`rewind-tui projects list\`.`;
}

/** Deletes a store for good. It is renamed first, so that no half of one is ever left in use. */
export async function forgetProject(host: Host, project: string): Promise<void> {
  const store = storeOf(host, project);
  const doomed = join(storesFolder(host), temporaryName());
  await detach(host, store, doomed);
  fs.rmSync(doomed, { recursive: true });
}

/** Stops the recorders that only serve hooks. */
export async function stopIdleRecorders(host: Host): Promise<void> {
  const serving = storeInfos(host).filter(({ project }) => runningRecorder(host, project)?.watching === false);
  await Promise.all(serving.map(({ project }) => stopRecorder(host, project)));
}
