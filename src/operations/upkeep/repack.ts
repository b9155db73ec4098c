// Packs all that the journal names, and deletes every other object. The slow part runs without the lock, so hooks go on.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { configFlags } from '../../adapters/git/plumbing.ts';
import { loadStatCache } from '../../adapters/workspace/stat-cache.ts';
import { Refusal } from '../../base/errors.ts';
import { flushPath, makePrivateFolder, replaceFile, temporaryName } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import { Timeline } from '../../model/timeline.ts';
import { backupPath } from '../../store/archives.ts';
import { intentOf, isLocal } from '../../store/checkpoint-facts.ts';
import { branchCommits, setRef } from '../../store/commits.ts';
import type { Archive, Checkpoint } from '../../store/entries.ts';
import { decodeEntry, isTipLine, placeOfLine } from '../../store/journal-line.ts';
import { type ObjectFiles, objectFiles } from '../../store/object-files.ts';
import type { ObjectId } from '../../store/object-id.ts';
import { LARGEST_COPIED } from '../../store/objects.ts';
import { PackReader } from '../../store/pack-reader.ts';
import { placeFolder, placesIn, readPlace, recordFile } from '../../store/places.ts';
import type { Store } from '../../store/store.ts';
import { storeGit } from '../../store/store-git.ts';
import { FOLDER, PLAIN } from '../../store/trees.ts';
import { reindexPacks } from './mend-packs.ts';
import { type Doomed, journalEnd, Rescue, treesOf } from './rescue.ts';
import { noteCleanedUp } from './schedule.ts';
import { sweepLeftovers } from './sweep.ts';

/** Everything that must stay hangs from this ref, so that plain git sees it too. */
const KEEP_REF = 'refs/rewind/keep';

/** How many milliseconds a rescue may take while the lock is held, and so keep hooks waiting. */
const LONGEST_RESCUE = 40;
const ATTEMPTS = 20;

const archiveRoots = (archives: Iterable<Archive>): ObjectId[] =>
  [...archives].flatMap(({ tree, turn }) => (turn ? [tree, turn] : [tree]));

const rootsOf = (snapshots: Iterable<Checkpoint>): ObjectId[] => [...new Set([...snapshots].flatMap(treesOf))];

function rootsOfPlace(store: Store): ObjectId[] {
  const cached = loadStatCache(store)?.snapshot;
  const snapshots = Array.from(Timeline.of(store).oldestFirst(), treesOf);
  // Newest first, which is the order that git likes for its deltas.
  return [
    ...(cached ? [cached.tree, cached.extra] : []),
    ...snapshots.reverse().flat(),
    ...archiveRoots(Timeline.of(store).archives()),
  ];
}

/** A root that is lost has nothing left to keep. */
const liveRoots = (store: Store): ObjectId[] =>
  [...new Set(store.everyPlace().flatMap(rootsOfPlace))].filter((id) => store.objects.tryRead(id));

/** A tree rather than a commit, which keeps it out of `git log --all`. */
function writeKeepTree(store: Store, roots: readonly ObjectId[]): ObjectId {
  const turns = new Set(
    store.everyPlace().flatMap((place) =>
      Timeline.of(place)
        .archives()
        .map(({ turn }) => turn),
    ),
  );
  return store.trees.build(
    roots.map((id) => [`${id.slice(0, 2)}/${id.slice(2, 14)}`, { id, mode: turns.has(id) ? PLAIN : FOLDER }] as const),
  );
}

/** Returns the pack's path without its ending. */
function pack(host: Host, store: Store, revisions: readonly string[]): string {
  const base = join(store.folder, 'objects/pack/pack');
  const settings = configFlags(['pack.threads=1', 'pack.windowMemory=256m', 'pack.writeReverseIndex=false']);
  const args = [...settings, 'pack-objects', '--revs', '--quiet', '--delta-base-offset', '--missing=allow-any', base];
  const checksum = storeGit(host, store, args, `${revisions.join('\n')}\n`)
    .toString()
    .trim();
  const name = `${base}-${checksum}`;
  for (const path of [`${name}.pack`, `${name}.idx`, join(base, '..')]) flushPath(path);
  return name;
}

/**
 * Deletes the loose objects that are in the pack, and returns all else that was there before it. Small garbage is
 * gathered into a pack first: a hook may come to rely on any of it, and a few files can be deleted in a moment.
 */
function clearLoose(store: Store, kept: string, { loose, packs }: ObjectFiles): Doomed {
  const pack = new PackReader(`${kept}.idx`);
  const garbage = new Map([...loose].filter(([id]) => pack.offsetOf(id) === null));
  const isSmall = (file: string) => (fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0) <= LARGEST_COPIED;
  const gathered = store.objects.copyToPack([...garbage].flatMap(([id, file]) => (isSmall(file) ? id : [])));
  for (const id of gathered.copied) garbage.delete(id);
  for (const [id, file] of loose) if (!garbage.has(id)) fs.rmSync(file, { force: true });
  return { loose: garbage, packs: new Set([...packs, gathered.pack ?? kept].filter((name) => name !== kept)) };
}

export function newGeneration(store: Store): void {
  replaceFile(join(store.folder, 'generation'), randomUUID());
}

/** False if there was too much to rescue in the time that the lock may be held. */
async function deleteDoomed(store: Store, doomed: Doomed, rescue: Rescue): Promise<boolean> {
  const files = () => [
    ...[...doomed.packs].flatMap((name) => ['.idx', '.pack', '.rev'].map((ending) => name + ending)),
    ...doomed.loose.values(),
  ];
  rescue.catchUp();
  // Freeing a large file's blocks takes long. So they are only moved away while the lock is held.
  const trash = join(store.folder, temporaryName());
  makePrivateFolder(trash);
  try {
    return await store.withEveryLock(() => {
      if (!rescue.catchUp(performance.now() + LONGEST_RESCUE)) return false;
      // A new generation makes scans drop their stat caches. It is set before the files go, in case we are killed half
      // way, and again after, for a scan that takes no lock and has begun meanwhile.
      newGeneration(store);
      for (const [index, file] of files().entries())
        if (fs.existsSync(file)) fs.renameSync(file, join(trash, `${index}`));
      newGeneration(store);
      return true;
    });
  } finally {
    fs.rmSync(trash, { recursive: true });
  }
}

/** `kept` is the pack's path without its ending. Unless `isClean`, what was to be deleted is left for the next time. */
export async function repack(host: Host, store: Store): Promise<{ kept: string; isClean: boolean }> {
  const position = journalEnd(store);
  const roots = liveRoots(store);
  const keep = writeKeepTree(store, roots);
  const before = objectFiles(store.folder);
  const kept = pack(host, store, [...roots, keep, ...store.everyPlace().flatMap(branchCommits)]);
  setRef(store, KEEP_REF, keep, store.folder);
  const doomed = clearLoose(store, kept, before);
  const rescue = new Rescue(store, kept, doomed, position);
  let isClean = false;
  for (let attempt = 0; attempt < ATTEMPTS && !isClean; attempt++) isClean = await deleteDoomed(store, doomed, rescue);
  const all = new Set([...roots, ...rescue.roots]);
  if (all.size > roots.length) setRef(store, KEEP_REF, writeKeepTree(store, [...all]), store.folder);
  return { kept, isClean };
}

/** For content that must not stay. Call it with the upkeep lock held. `done` says what has been done so far. */
export async function deleteUnneeded(store: Store, done: string): Promise<void> {
  checkFitToDelete(store);
  const { kept, isClean } = await repack(store.host, store);
  noteCleanedUp(store, kept);
  await sweepLeftovers(store.host, store);
  if (!isClean)
    throw new Refusal(
      'in-use',
      `${done}, but the store was too busy for the content to be deleted.`,
      'Run `rewind-tui gc` when no agent is at work.',
    );
}

export function checkFitToDelete(store: Store): void {
  store.journal.noteIfLost();
  if (reindexPacks(store.host, store).length > 0)
    throw new Refusal('damaged', 'A pack of the store is damaged, so nothing is deleted.', 'Run `rewind-tui doctor`.');
  // A damaged line may be the only one to name some objects, and a person may yet mend it.
  const places = new Set(placesIn(store.folder).map(({ id }) => id));
  for (const { bytes } of store.journal.lines()) {
    if (!decodeEntry(bytes))
      throw new Refusal('damaged', 'The journal has damaged lines, so nothing is deleted.', 'Run `rewind-tui doctor`.');
    if (isTipLine(bytes) || places.has(placeOfLine(bytes)) || readPlace(store.folder, placeOfLine(bytes))) continue;
    const file = recordFile(placeFolder(store.folder, placeOfLine(bytes)));
    throw new Refusal(
      'damaged',
      `${file} is missing or damaged, so nothing is deleted.`,
      'It should hold {"project":"PATH"}, with the path of that worktree.',
    );
  }
}

/** Some of a place's history. */
export interface History {
  readonly store: Store;
  readonly oldestFirst: readonly Checkpoint[];
  readonly archives: readonly Archive[];
}

/** The bytes on disk that checkpoints and conversations need beyond what each place's newest snapshot does. */
export function historyBytes(store: Store, histories: readonly History[]): number {
  const { host } = store;
  const usage = (wanted: readonly ObjectId[]) => {
    const roots = wanted.filter((id) => store.objects.tryRead(id));
    const args = ['rev-list', '--objects', '--disk-usage', '--missing=allow-any', '--stdin'];
    return roots.length === 0 ? 0 : Number(storeGit(host, store, args, `${roots.join('\n')}\n`));
  };
  const backupsIn = ({ store: place, oldestFirst }: History) =>
    oldestFirst.flatMap((checkpoint) => intentOf(checkpoint)?.backup ?? []).map(({ file }) => backupPath(place, file));
  const inFiles = histories
    .flatMap(backupsIn)
    .reduce((sum, file) => sum + (fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0), 0);
  const newest = usage(rootsOf(histories.flatMap(({ oldestFirst }) => oldestFirst.findLast(isLocal) ?? [])));
  return (
    usage(histories.flatMap(({ oldestFirst, archives }) => [...rootsOf(oldestFirst), ...archiveRoots(archives)])) -
    newest +
    inFiles
  );
}
