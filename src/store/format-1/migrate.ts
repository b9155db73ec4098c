// The second stage of the migration from format 1: a repository's stores become one, and the journals get the facts that
// they lack. Hooks go on recording until its last moments. A crash at any point loses nothing, and it starts again:
//
//   1 the objects are linked into the store that stays, and the new journals are written beside the old ones
//   2 under every lock, the same is done for what has been added, and the new journals are read back and put in place
//   3 each other store is renamed into `places/` of the one that stays. Until then it is still the one that counts
//   4 what those no longer need is deleted, and last the markers

import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { MEGABYTE } from '../../base/config/settings.ts';
import { MINUTE, SECOND } from '../../base/durations.ts';
import { OutOfTime } from '../../base/errors.ts';
import { flushPath, listFolder, makePrivateFolder, readIfFile, replaceFile } from '../../base/files.ts';
import { dataFolder, type Host } from '../../base/host.ts';
import { waitNow } from '../../base/waiting.ts';
import type { ConversationId } from '../ids.ts';
import { launchJob, runningJobs } from '../jobs.ts';
import { tryLocks, withLockNow } from '../lock.ts';
import type { ObjectId } from '../object-id.ts';
import { Objects } from '../objects.ts';
import {
  linkPlace,
  type Place,
  placeFolder,
  placeIdOf,
  placesIn,
  placesLock,
  readPlace,
  storesFolder,
} from '../places.ts';
import { lockOf } from '../store.ts';
import { joinConversation, recordVisit } from '../visits.ts';
import { adoptMembers, isMigrating, type Member, markerFile, membersOf } from './adopt.ts';
import type { Converter } from './convert.ts';
import { JournalsDraft, journalFile, type Source, withNewFolder } from './journals.ts';

/** Journals of up to this size take so little time that even a hook migrates them itself. */
const SMALL = 4 * MEGABYTE;

/** What a store has and a place has not. */
const STORE_PARTS = ['journal.jsonl', 'objects', 'refs/rewind', 'store.json', 'migrating.json'];
const LOCKS = ['lock', 'upkeep-lock', 'journal-lock'];

function sourcesOf(host: Host, members: readonly Member[]): Source[] {
  const folderOf = (name: string) => join(storesFolder(host), name);
  return members
    .filter(({ name }) => isMigrating(folderOf(name)))
    .map(({ name, into }) => {
      // The store that was to stay may have been deleted by hand.
      const staysItself = name === into || !isMigrating(folderOf(into));
      return {
        folder: folderOf(name),
        into: folderOf(staysItself ? name : into),
        id: staysItself ? '' : placeIdOf(name),
      };
    });
}

/** A link is the very same file, so only where the store has an object already is there anything to read back. */
function linkObjects({ folder, into }: Source, done: Set<string>): void {
  const present = new Objects(join(into, 'objects'));
  for (const part of listFolder(join(folder, 'objects')).filter((name) => /^([0-9a-f]{2}|pack)$/.test(name))) {
    const [from, to] = [join(folder, 'objects', part), join(into, 'objects', part)];
    // A pack comes before its index.
    const names = listFolder(from).filter(
      (name) => /^([0-9a-f]{38}|pack-\w+\.\w+)$/.test(name) && !done.has(join(from, name)),
    );
    if (names.length === 0) continue;
    makePrivateFolder(to);
    for (const name of names.sort().reverse()) {
      const isThere = fs.existsSync(join(to, name));
      const isDamaged = isThere && part !== 'pack' && !present.tryRead(`${part}${name}` as ObjectId);
      if (isDamaged) fs.rmSync(join(to, name));
      if (!isThere || isDamaged) fs.linkSync(join(from, name), join(to, name));
      done.add(join(from, name));
    }
    flushPath(to);
  }
  flushPath(join(into, 'objects'));
}

function recordConversations(host: Host, { conversations }: Converter): void {
  for (const [id, { sessions, projects }] of conversations) {
    for (const session of sessions) joinConversation(host, session, id);
    if (projects.size > 1 || sessions.length > 1)
      for (const project of projects) recordVisit(host, id, { project, isCurrent: true });
  }
}

function convertResumeNotes(source: Source, converter: Converter): void {
  const file = join(source.folder, 'local/resume.json');
  const [text, project] = [readIfFile(file)?.toString(), readPlace(source.folder, '')?.project];
  if (text === undefined || project === undefined) return;
  const rename = (_: string, name: string) => `"conversation":"${converter.nameIn(project, name as ConversationId)}"`;
  replaceFile(file, withNewFolder(text, source).replace(/"conversation":"([^"\\]*)"/g, rename));
}

function moveIn(host: Host, { folder, into, id }: Source): void {
  const own = placeFolder(into, id);
  makePrivateFolder(dirname(own));
  fs.renameSync(folder, own);
  for (const parent of [dirname(own), dirname(folder)]) flushPath(parent);
  // The locks have moved with the folder, and would be ours for as long as this process runs.
  for (const lock of LOCKS) fs.rmSync(join(own, lock), { recursive: true, force: true });
  const place = readPlace(into, id);
  if (place) linkPlace(host, place);
}

function finish(host: Host, stores: readonly string[]): void {
  for (const place of stores.flatMap(placesIn).filter(({ id }) => id)) {
    // An earlier attempt may have been cut short just after it had moved this one.
    linkPlace(host, place);
    for (const part of STORE_PARTS) fs.rmSync(join(place.folder, part), { recursive: true, force: true });
  }
  for (const store of stores) fs.rmSync(markerFile(store));
}

function withLocks(locks: () => string[], patience: number, work: () => void): void {
  const release = waitNow(() => tryLocks(locks()), patience, 4);
  if (!release) throw new OutOfTime('The store is being migrated to a new format.', 'Try again in a moment.');
  try {
    work();
  } finally {
    release();
  }
}

function joinStores(host: Host, sources: readonly Source[], patience: number): void {
  const joining = sources.filter(({ id }) => id);
  const draft = new JournalsDraft(sources);
  const linked = new Set<string>();
  const catchUp = (isLast: boolean): void => {
    draft.catchUp(isLast);
    for (const source of joining) linkObjects(source, linked);
  };
  catchUp(false);
  recordConversations(host, draft.converter);
  const locksOf = ({ folder }: Source) => [...placesIn(folder).map(lockOf), join(folder, 'journal-lock')];
  withLocks(
    () => [placesLock(host), ...sources.flatMap(locksOf)],
    patience,
    () => {
      catchUp(true);
      draft.putInPlace();
      for (const source of sources) convertResumeNotes(source, draft.converter);
      for (const source of joining) moveIn(host, source);
    },
  );
}

function migrate(host: Host, place: Place, patience: number): void {
  withLocks(
    () => [join(dataFolder(host), 'migration-lock')],
    patience,
    () => {
      // Another process may have finished meanwhile.
      const members = membersOf(place.store);
      if (members.length === 0) return fs.rmSync(markerFile(place.store), { force: true });
      withLockNow(placesLock(host), () => adoptMembers(host, members));
      const sources = sourcesOf(host, members);
      const staying = sources.filter(({ id }) => !id).map(({ folder }) => folder);
      const hasLostMarker = ({ name }: Member) => {
        const folder = join(storesFolder(host), name);
        return fs.existsSync(journalFile(folder)) && !isMigrating(folder);
      };
      const upkeepLocks = () => sources.map(({ folder }) => join(folder, 'upkeep-lock'));
      if (!members.some(hasLostMarker)) withLocks(upkeepLocks, patience, () => joinStores(host, sources, patience));
      finish(host, staying);
    },
  );
}

/** Returns whether the migration is over. Unless `mayWait`, one that is large or held up is left to a background job. */
export function advanceMigration(host: Host, place: Place, mayWait: boolean): boolean {
  if (mayWait) {
    migrate(host, place, 10 * MINUTE);
    return true;
  }
  if (runningJobs(host, place.project).some(({ kind }) => kind === 'migrate')) return false;
  const sizeOf = ({ name }: Member) =>
    fs.statSync(journalFile(join(storesFolder(host), name)), { throwIfNoEntry: false })?.size ?? 0;
  try {
    if (membersOf(place.store).reduce((total, member) => total + sizeOf(member), 0) <= SMALL) {
      migrate(host, place, SECOND);
      return true;
    }
  } catch (error) {
    if (!(error instanceof OutOfTime)) throw error;
  }
  launchJob(host, place.project, 'migrate');
  return false;
}
