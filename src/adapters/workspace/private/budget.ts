// Chooses which private files are captured when there is no room for all. Small folders come first, since a folder of
// notes is more likely to be the only copy than a folder of downloads. A file whose folder is not ignored, such as
// `.env`, counts as a folder of its own.

import { childPath, comparePaths } from '../../../base/project-paths.ts';
import { markUnread, recordedSize, splitNames } from '../listing.ts';
import type { PrivateListing } from './listing.ts';

export interface Budget {
  readonly files: number;
  readonly bytes: number;
}

interface Candidate {
  readonly path: string;
  readonly size: number;
  /** The share of the budget that its folder would take. */
  readonly weight: number;
}

function candidatesIn(listing: PrivateListing, folder: string, budget: Budget): Candidate[] {
  const own = splitNames(listing.names).flatMap((name, index) => {
    const size = recordedSize(listing.records, index);
    return size === null ? [] : { path: childPath(folder, name), size };
  });
  const share = (files: number, bytes: number) => Math.max(files / budget.files, bytes / budget.bytes);
  const bytes = own.reduce((sum, { size }) => sum + size, 0);
  const weighed = own.map((file) => ({
    ...file,
    weight: listing.mode === undefined ? share(1, file.size) : share(own.length, bytes),
  }));
  return weighed.concat(
    ...[...listing.folders].map(([name, child]) => candidatesIn(child, childPath(folder, name), budget)),
  );
}

const fits = ({ files, bytes }: PrivateListing, budget: Budget): boolean =>
  files <= budget.files && bytes <= budget.bytes;

function overBudget(root: PrivateListing, budget: Budget): Set<string> {
  const denied = new Set<string>();
  if (fits(root, budget)) return denied;
  const inOrder = candidatesIn(root, '', budget).sort(
    (a, b) => a.weight - b.weight || a.size - b.size || comparePaths(a.path, b.path),
  );
  let { files, bytes } = budget;
  for (const { path, size } of inOrder) {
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
    if (isDenied(name)) markUnread(records, index, recordedSize(records, index) ?? 0);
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
