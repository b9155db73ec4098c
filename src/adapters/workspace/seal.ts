// The second half of a scan: turn the listings that changed into git trees and notes.

import { childPath, comparePaths } from '../../base/project-paths.ts';
import type { FolderNote, Manifest } from '../../store/snapshot.ts';
import { FOLDER, type Item, isLink, type Trees } from '../../store/trees.ts';
import { type Listing, recordedItem, splitNames } from './listing.ts';

/** The commonest of some permissions; the lowest, among equals. */
function commonest(permissions: readonly number[], fallback: number): number {
  const counts = new Map<number, number>();
  for (const value of permissions) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort(([a, countA], [b, countB]) => countB - countA || a - b)[0]?.[0] ?? fallback;
}

/** Each folder names its usual permissions once, so that another umask does not put every file in the manifest. */
export function describeModes(
  items: readonly (readonly [string, Item])[],
): Pick<FolderNote, 'plain' | 'executable' | 'modes'> {
  const files = items.filter(([, { mode }]) => !isLink(mode)).map(([name, { mode }]) => [name, mode & 0o7777] as const);
  const all = files.map(([, permissions]) => permissions);
  if (all.every((permissions) => permissions === 0o644 || permissions === 0o755)) return {};
  const plain = commonest(
    all.filter((permissions) => !(permissions & 0o100)),
    0o644,
  );
  const executable = commonest(
    all.filter((permissions) => permissions & 0o100),
    0o755,
  );
  const modes = files.filter(([, permissions]) => permissions !== plain && permissions !== executable);
  return {
    plain: plain === 0o644 ? undefined : plain,
    executable: executable === 0o755 ? undefined : executable,
    modes: modes.length > 0 ? modes : undefined,
  };
}

const NO_NOTE: FolderNote = {};

export function seal(listing: Listing, trees: Trees): void {
  if (listing.tree !== undefined) return;
  const items = splitNames(listing.names).flatMap((name, index): [string, Item][] => {
    const item = recordedItem(listing.records, index);
    return item ? [[name, item]] : [];
  });
  const modes = describeModes(items);
  for (const [name, child] of listing.folders) {
    seal(child, trees);
    if (child.tree) items.push([name, { mode: FOLDER, id: child.tree }]);
  }
  listing.tree = items.length > 0 ? trees.write(items) : null;
  const { skipped } = listing.note;
  const note = JSON.stringify({
    ...listing.note,
    ...modes,
    skipped: skipped?.length ? skipped.toSorted(([a], [b]) => comparePaths(a, b)) : undefined,
    empty: listing.tree ? undefined : true,
  });
  listing.note = note === '{}' ? NO_NOTE : JSON.parse(note);
}

/** True when replacing `previous` changes what the manifest says. */
export function altersNotes(listing: Listing, previous: Listing | undefined): boolean {
  if (JSON.stringify(listing.note) !== JSON.stringify(previous?.note ?? NO_NOTE)) return true;
  return [...(previous?.folders.keys() ?? [])].some((name) => !listing.folders.has(name));
}

export function collectNotes(root: Listing): Manifest['folders'] {
  const notes: [string, FolderNote][] = [];
  const visit = (folder: string, { note, folders }: Listing): void => {
    if (Object.keys(note).length > 0) notes.push([folder, note]);
    for (const [name, child] of folders) visit(childPath(folder, name), child);
  };
  visit('', root);
  return notes;
}
