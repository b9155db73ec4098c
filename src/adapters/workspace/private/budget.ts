// Chooses which private files are captured when there is no room for all. Small folders come first, since a folder of
// notes is more likely to be the only copy than a folder of downloads. What counts is the outermost ignored folder, so
// that a large one does not pass for many small ones. A file whose folder is not ignored, such as `.env`, counts as a
// folder of its own. Folders with the name of build output come last.

import { childPath, comparePaths } from '../../../base/project-paths.ts';
import { markUnread, recordedSize, recordedStamp, splitNames } from '../listing.ts';
import type { PrivateListing } from './listing.ts';

export interface Budget {
  readonly files: number;
  readonly bytes: number;
}

/** Build output is written again and again, so it gets no more than this share of the bytes. */
const OUTPUT_SHARE = 1 / 4;

interface Place {
  /** The share of the budget that the outermost ignored folder would take. */
  readonly weight?: number;
  readonly isOutput: boolean;
}

interface Candidate extends Required<Place> {
  readonly path: string;
  readonly size: number;
  /** The share that the files of its own folder would take. */
  readonly ownWeight: number;
}

function candidatesIn(listing: PrivateListing, folder: string, budget: Budget, outer: Place): Candidate[] {
  const share = (files: number, bytes: number) => Math.max(files / budget.files, bytes / budget.bytes);
  const place = {
    weight: outer.weight ?? (listing.mode === undefined ? undefined : share(listing.files, listing.bytes)),
    isOutput: outer.isOutput || listing.isOutput === true,
  };
  const own = splitNames(listing.names).flatMap((name, index) => {
    const size = recordedSize(listing.records, index);
    return size === null ? [] : { path: childPath(folder, name), size };
  });
  const ownWeight = share(
    own.length,
    own.reduce((sum, { size }) => sum + size, 0),
  );
  const weighed = own.map((file) => ({ ...file, ...place, weight: place.weight ?? share(1, file.size), ownWeight }));
  return weighed.concat(
    ...[...listing.folders].map(([name, child]) => candidatesIn(child, childPath(folder, name), budget, place)),
  );
}

function outputBytes({ isOutput, bytes, folders }: PrivateListing): number {
  return isOutput ? bytes : [...folders.values()].reduce((sum, child) => sum + outputBytes(child), 0);
}

function fits(listing: PrivateListing, budget: Budget): boolean {
  if (listing.files > budget.files || listing.bytes > budget.bytes) return false;
  return listing.bytes <= budget.bytes * OUTPUT_SHARE || outputBytes(listing) <= budget.bytes * OUTPUT_SHARE;
}

const inOrderOfWorth = (a: Candidate, b: Candidate): number =>
  Number(a.isOutput) - Number(b.isOutput) ||
  a.weight - b.weight ||
  a.ownWeight - b.ownWeight ||
  a.size - b.size ||
  comparePaths(a.path, b.path);

function overBudget(root: PrivateListing, budget: Budget): Set<string> {
  const denied = new Set<string>();
  if (fits(root, budget)) return denied;
  let { files, bytes } = budget;
  for (const { path, size, isOutput } of candidatesIn(root, '', budget, { isOutput: false }).sort(inOrderOfWorth)) {
    if (isOutput) bytes = Math.min(bytes, budget.bytes * OUTPUT_SHARE);
    if (files >= 1 && size <= bytes) [files, bytes] = [files - 1, bytes - size];
    else denied.add(path);
  }
  return denied;
}

function withDenied(listing: PrivateListing, folder: string, paths: ReadonlySet<string>): PrivateListing {
  const folders = new Map(
    [...listing.folders].map(([name, child]) => [name, withDenied(child, childPath(folder, name), paths)]),
  );
  const names = paths.size > 0 ? splitNames(listing.names) : [];
  const isDenied = (name: string) => paths.has(childPath(folder, name));
  const denied = names.filter(isDenied).join('/');
  if (denied === listing.denied && [...folders].every(([name, child]) => child === listing.folders.get(name)))
    return listing;
  // Clean-up deletes the content of a file that no snapshot holds, so one that gets room again must be read again.
  const records = Buffer.from(listing.records);
  for (const [index, name] of names.entries())
    if (isDenied(name)) markUnread(records, index, recordedStamp(records, index));
  return { ...listing, records, denied, folders, tree: undefined };
}

/** `previous` is the last scan's result, whose unchanged folders `root` shares. */
export function applyBudget(
  root: PrivateListing,
  previous: PrivateListing | undefined,
  budget: Budget,
): PrivateListing {
  if (root === previous || (fits(root, budget) && (!previous || fits(previous, budget)))) return root;
  return withDenied(root, '', overBudget(root, budget));
}
