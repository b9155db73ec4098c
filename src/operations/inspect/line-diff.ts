// Line diffs of stored files. Small ones are worked out in this process, and large ones by git.

import { diffArrays } from 'diff';
import type { Host } from '../../base/host.ts';
import { splitLines } from '../../base/text.ts';
import type { Change } from '../../store/changes.ts';
import { storeWhole } from '../../store/pieces.ts';
import type { Store } from '../../store/store.ts';
import { storeGit } from '../../store/store-git.ts';
import type { Item } from '../../store/trees.ts';

/** Lines `before[old, old + removed)` became `after[new, new + added)`. */
export interface Edit {
  readonly old: number;
  readonly removed: number;
  readonly new: number;
  readonly added: number;
}

/** Each line keeps its line ending, so that a change of ending alone is a change. */
export interface TextDiff {
  readonly before: readonly string[];
  readonly after: readonly string[];
  readonly edits: readonly Edit[];
}

/** For a binary file, only the sizes before and after are given. */
export type ContentDiff = TextDiff | { readonly sizes: readonly [number, number] };

export interface LineCounts {
  readonly added: number;
  readonly removed: number;
  readonly binary?: boolean;
}

/** Past this many changed lines, git's diff is far quicker than ours, its start-up included. */
const MOST_EDITS_IN_PROCESS = 400;

export const isBinary = (data: Buffer): boolean => data.subarray(0, 8000).includes(0);

/** Undefined when the texts differ too much. */
export function editsInProcess(before: string[], after: string[]): Edit[] | undefined {
  if (before.length === 0 || after.length === 0) {
    return before.length + after.length === 0 ? [] : [{ old: 0, removed: before.length, new: 0, added: after.length }];
  }
  const parts = diffArrays(before, after, { maxEditLength: MOST_EDITS_IN_PROCESS });
  const edits: Edit[] = [];
  let [old, current] = [0, 0];
  for (const { added, removed, count } of parts ?? []) {
    if (added || removed) {
      const last = edits.at(-1);
      const isAdjacent = last && last.old + last.removed === old && last.new + last.added === current;
      const edit = (isAdjacent && edits.pop()) || { old, removed: 0, new: current, added: 0 };
      edits.push(added ? { ...edit, added: edit.added + count } : { ...edit, removed: edit.removed + count });
    }
    if (!added) old += count;
    if (!removed) current += count;
  }
  return parts && edits;
}

function editsByGit(host: Host, store: Store, before: Item, after: Item): Edit[] {
  for (const item of [before, after]) storeWhole(store, item);
  return editsInPatch(storeGit(host, store, ['diff', '--text', '--unified=0', before.id, after.id]).toString('latin1'));
}

/** For git's patch of one file, with no lines of context. */
export function editsInPatch(patch: string): Edit[] {
  return Array.from(
    patch.matchAll(/\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g),
    ([, old, removed = 1, current, added = 1]) => ({
      // Git counts from 1, but names an empty range by the line before it.
      old: Number(old) - (Number(removed) > 0 ? 1 : 0),
      removed: Number(removed),
      new: Number(current) - (Number(added) > 0 ? 1 : 0),
      added: Number(added),
    }),
  );
}

export function diffContent(host: Host, store: Store, change: Omit<Change, 'path'>): ContentDiff {
  const read = (item: Item | null) => (item ? store.content(item) : Buffer.alloc(0));
  const [old, current] = [read(change.before), read(change.after)];
  if (isBinary(old) || isBinary(current)) return { sizes: [old.length, current.length] };
  const [before, after] = [splitLines(old.toString()), splitLines(current.toString())];
  const edits =
    // Lines are compared as bytes, since those that are not UTF-8 all look alike as text.
    editsInProcess(splitLines(old.toString('latin1')), splitLines(current.toString('latin1'))) ??
    (change.before && change.after ? editsByGit(host, store, change.before, change.after) : []);
  return { before, after, edits };
}

export function sumCounts(counts: readonly LineCounts[]): LineCounts {
  return {
    added: counts.reduce((total, { added }) => total + added, 0),
    removed: counts.reduce((total, { removed }) => total + removed, 0),
  };
}

export function countLines(host: Host, store: Store, change: Omit<Change, 'path'>): LineCounts {
  const diff = diffContent(host, store, change);
  return 'sizes' in diff ? { added: 0, removed: 0, binary: true } : sumCounts(diff.edits);
}

/** The same diff, in which lines that differ only in white space count as unchanged. */
export function ignoringSpace(diff: TextDiff): TextDiff {
  const bare = (lines: readonly string[]) => lines.map((line) => line.replace(/\s+/g, ''));
  const [before, after] = [bare(diff.before), bare(diff.after)];
  return { ...diff, edits: editsInProcess(before, after) ?? diff.edits };
}

/** Where a line of the old version is in the new. For one that was taken out, it is what stands in its place. */
export function lineAfter(edits: readonly Edit[], line: number): number {
  const edit = edits.findLast(({ old }) => old <= line);
  if (!edit) return line;
  const pastEnd = line - edit.old - edit.removed;
  return pastEnd >= 0 ? edit.new + edit.added + pastEnd : edit.new;
}
