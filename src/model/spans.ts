// A span is one author's share of the changes between a checkpoint and its parent. Every diff of a row, and every
// question of who changed a file, is answered from spans.

import { comparePaths } from '../base/project-paths.ts';
import { type Change, changesBetween } from '../store/changes.ts';
import type { Authorship, Checkpoint } from '../store/entries.ts';
import type { Snapshot } from '../store/snapshot.ts';
import type { Store } from '../store/store.ts';
import { sameItem } from '../store/trees.ts';

export interface Span {
  readonly from: Snapshot;
  readonly to: Snapshot;
  readonly author: Authorship;
  /** All the authors of the same interval. */
  readonly authors: readonly Authorship[];
}

export function spansBetween(from: Snapshot, to: Snapshot, authors: readonly Authorship[] = []): Span[] {
  return authors.map((author) => ({ from, to, author, authors }));
}

/** The spans of consecutive checkpoints, oldest first. */
export function spansOf(oldestFirst: Iterable<Checkpoint>): Span[] {
  const spans: Span[] = [];
  let previous: Snapshot | undefined;
  for (const { tree, extra, authors } of oldestFirst) {
    const snapshot = { tree, extra };
    if (previous) spans.push(...spansBetween(previous, snapshot, authors));
    previous = snapshot;
  }
  return spans;
}

export function pathsOf(store: Store, { from, to, author, authors }: Span): readonly string[] {
  if (author.files === author.paths.length) return author.paths;
  const others = new Set(authors.flatMap((other) => (other.files === other.paths.length ? other.paths : [])));
  return changesBetween(store, from, to)
    .map(({ path }) => path)
    .filter((path) => !others.has(path));
}

/** For each path, the spans that changed it, oldest first. */
export function spansByPath(store: Store, spans: readonly Span[]): Map<string, Span[]> {
  const byPath = new Map<string, Span[]>();
  for (const span of spans) {
    for (const path of pathsOf(store, span)) {
      const known = byPath.get(path);
      if (known) known.push(span);
      else byPath.set(path, [span]);
    }
  }
  return byPath;
}

/** What some spans did to one file, oldest first. Those with nobody else's change between them count as one. */
export function runsOf(store: Store, path: string, spans: readonly Span[]): Change[] {
  const runs: Change[] = [];
  for (const { from, to } of spans) {
    const [before = null, after = null] = [from, to].map((snapshot) => store.snapshots.view(snapshot).file(path));
    const continued = runs.length > 0 && sameItem(runs.at(-1)?.after, before) ? runs.pop() : undefined;
    runs.push({ path, before: continued ? continued.before : before, after });
  }
  return runs;
}

/** What some spans changed in all: each path from before the first that touched it to after the last. */
export function changesOf(store: Store, spans: readonly Span[]): Change[] {
  const fileIn = (snapshot: Snapshot | undefined, path: string) =>
    snapshot ? store.snapshots.view(snapshot).file(path) : null;
  return [...spansByPath(store, spans)]
    .map(([path, own]) => ({ path, before: fileIn(own[0]?.from, path), after: fileIn(own.at(-1)?.to, path) }))
    .filter(({ before, after }) => !sameItem(before, after))
    .sort((a, b) => comparePaths(a.path, b.path));
}
