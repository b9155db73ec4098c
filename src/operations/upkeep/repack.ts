// Packs all that the journal names, and deletes every other object. The slow part runs without the lock, so hooks go on.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { loadStatCache } from '../../adapters/workspace/stat-cache.ts';
import { flushPath, listFolder, makePrivateFolder, replaceFile } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import { branchCommits, setRef } from '../../store/commits.ts';
import type { Archive, Checkpoint } from '../../store/entries.ts';
import { isLocal } from '../../store/entries.ts';
import type { ObjectId } from '../../store/object-id.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { storeGit } from '../../store/store-git.ts';
import { FOLDER, PLAIN } from '../../store/trees.ts';

/** Everything that must stay hangs from this ref, so that plain git sees it too. */
const KEEP_REF = 'refs/rewind/keep';

const archiveRoots = (archives: Iterable<Archive>): ObjectId[] =>
  [...archives].flatMap(({ tree, turn }) => (turn ? [tree, turn] : [tree]));

const rootsOf = (snapshots: Iterable<Snapshot>): ObjectId[] => [
  ...new Set([...snapshots].flatMap(({ tree, extra }) => [tree, extra])),
];

/** The loose objects, and the files of every whole pack. */
export function objectFiles(store: Store): { loose: string[]; packed: string[] } {
  const folder = join(store.folder, 'objects');
  const inFolder = (name: string, pattern: RegExp) =>
    listFolder(join(folder, name))
      .filter((file) => pattern.test(file))
      .map((file) => join(folder, name, file));
  const indexes = inFolder('pack', /^pack-\w+\.idx$/);
  return {
    loose: listFolder(folder)
      .filter((name) => /^[0-9a-f]{2}$/.test(name))
      .flatMap((name) => inFolder(name, /^[0-9a-f]{38}$/)),
    packed: indexes.flatMap((index) => ['.idx', '.pack', '.rev'].map((ending) => index.replace(/\.idx$/, ending))),
  };
}

function liveRoots(store: Store): ObjectId[] {
  const cached = loadStatCache(store)?.snapshot;
  const snapshots: Snapshot[] = Array.from(store.journal.oldestFirst(), ({ entry: { tree, extra } }) => ({
    tree,
    extra,
  }));
  // Newest first, which is the order that git likes for its deltas. A root that is lost has nothing left to keep.
  const roots = [
    ...rootsOf([...(cached ? [cached] : []), ...snapshots.reverse()]),
    ...archiveRoots(store.journal.ofType('archive')),
  ];
  return [...new Set(roots)].filter((id) => store.objects.tryRead(id));
}

/** A tree rather than a commit, which keeps it out of `git log --all`. */
function writeKeepTree(store: Store, roots: readonly ObjectId[]): ObjectId {
  const turns = new Set(Array.from(store.journal.ofType('archive'), ({ turn }) => turn));
  return store.trees.build(
    roots.map((id) => [`${id.slice(0, 2)}/${id.slice(2, 14)}`, { id, mode: turns.has(id) ? PLAIN : FOLDER }] as const),
  );
}

/** Returns the pack's path without its ending. */
function pack(host: Host, store: Store, revisions: readonly string[]): string {
  const base = join(store.folder, 'objects/pack/pack');
  const settings = ['pack.threads=1', 'pack.windowMemory=256m', 'pack.writeReverseIndex=false'].flatMap((setting) => [
    '-c',
    setting,
  ]);
  const args = [...settings, 'pack-objects', '--revs', '--quiet', '--delta-base-offset', '--missing=allow-any', base];
  const name = `${base}-${storeGit(host, store, args, `${revisions.join('\n')}\n`)
    .toString()
    .trim()}`;
  for (const path of [`${name}.pack`, `${name}.idx`, join(base, '..')]) flushPath(path);
  return name;
}

export async function repack(host: Host, store: Store): Promise<void> {
  const roots = liveRoots(store);
  const keep = writeKeepTree(store, roots);
  const { loose, packed } = objectFiles(store);
  const packs = [pack(host, store, [...roots, keep, ...branchCommits(store)])];
  await store.withLock(() => {
    // Checkpoints taken meanwhile may rely on objects that were garbage a moment ago.
    const known = new Set(roots);
    const newer = liveRoots(store).filter((id) => !known.has(id));
    if (newer.length > 0) packs.push(pack(host, store, [...newer, ...roots.slice(0, 4).map((id) => `^${id}`)]));
    setRef(store, KEEP_REF, keep);
    makePrivateFolder(store.localPath(''));
    replaceFile(store.localPath('generation'), randomUUID(), { flush: true });
    for (const file of [...loose, ...packed])
      if (!packs.some((name) => file.startsWith(name))) fs.rmSync(file, { force: true });
    if (newer.length > 0) setRef(store, KEEP_REF, writeKeepTree(store, [...roots, ...newer]));
  });
}

/** The bytes on disk that checkpoints and conversations need beyond what the newest snapshot does. */
export function historyBytes(
  host: Host,
  store: Store,
  oldestFirst: readonly Checkpoint[],
  archives: readonly Archive[],
): number {
  const usage = (wanted: readonly ObjectId[]) => {
    const roots = wanted.filter((id) => store.objects.tryRead(id));
    const args = ['rev-list', '--objects', '--disk-usage', '--missing=allow-any', '--stdin'];
    return roots.length === 0 ? 0 : Number(storeGit(host, store, args, `${roots.join('\n')}\n`));
  };
  return (
    usage([...rootsOf(oldestFirst), ...archiveRoots(archives)]) - usage(rootsOf(oldestFirst.filter(isLocal).slice(-1)))
  );
}
