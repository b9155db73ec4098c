// Line diffs of stored files. Small ones are worked out in this process, and large ones by git.

import { diffArrays } from 'diff';
import { decodeText, decodeVersions, isBinary } from '../../base/decode.ts';
import type { Host } from '../../base/host.ts';
import { splitLines } from '../../base/text.ts';
import type { Change } from '../../store/changes.ts';
import { readBeginning } from '../../store/pieces.ts';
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
  /** A side is UTF-16, so its lines are not those of its bytes. */
  readonly isWide?: boolean;
}

/** For a binary file, or one with too many lines, only the sizes before and after are given. */
export type ContentDiff = TextDiff | { readonly sizes: readonly [number, number]; readonly isTooLong?: boolean };

export interface LineCounts {
  readonly added: number;
  readonly removed: number;
  readonly binary?: boolean;
  /** Its changes are too far apart in too long a file to be counted. */
  readonly isTooLong?: boolean;
}

/** Past this many changed lines, git's diff is far quicker than ours, its start-up included. */
const MOST_EDITS_IN_PROCESS = 400;

/** Each line of a diff costs about 300 bytes of memory. */
const MOST_LINES = 500_000;
const NEWLINE = 10;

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

/** Lines are compared as bytes, so that no change is lost in decoding. */
export function editsBetween(host: Host, store: Store, old: Buffer, current: Buffer): Edit[] {
  const found = editsInProcess(splitLines(old.toString('latin1')), splitLines(current.toString('latin1')));
  if (found) return found;
  const blobs = [old, current].map((data) => store.objects.write('blob', data));
  return editsInPatch(storeGit(host, store, ['diff', '--text', '--unified=0', ...blobs]).toString('latin1'));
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

function linesIn(data: Buffer): number {
  let lines = data.length > 0 && data.at(-1) !== NEWLINE ? 1 : 0;
  for (let at = 0; at < data.length; at++) if (data[at] === NEWLINE) lines++;
  return lines;
}

export const areTooLong = (...texts: Buffer[]): boolean =>
  texts.reduce((total, { length }) => total + length, 0) > MOST_LINES &&
  texts.reduce((total, data) => total + linesIn(data), 0) > MOST_LINES;

export function contentsOf(store: Store, { before, after }: Omit<Change, 'path'>): [Buffer, Buffer] {
  const read = (item: Item | null) => (item ? store.content(item) : Buffer.alloc(0));
  return [read(before), read(after)];
}

export function diffContent(host: Host, store: Store, change: Omit<Change, 'path'>): ContentDiff {
  const [old, current] = contentsOf(store, change);
  const sizes = [old.length, current.length] as const;
  const isWide = isBinary(old) || isBinary(current);
  if (areTooLong(old, current)) return { sizes, isTooLong: !isWide };
  const texts = decodeVersions(old, current);
  if (!texts) return { sizes };
  const [before, after] = texts;
  const edits = isWide
    ? editsBetween(host, store, Buffer.from(before), Buffer.from(after))
    : editsBetween(host, store, old, current);
  return { before: splitLines(before), after: splitLines(after), edits, isWide };
}

export function sumCounts(counts: readonly LineCounts[]): LineCounts {
  return {
    added: counts.reduce((total, { added }) => total + added, 0),
    removed: counts.reduce((total, { removed }) => total + removed, 0),
  };
}

/** Two texts without the whole lines that both begin and end with. */
function withoutCommonEnds(old: Buffer, current: Buffer): [Buffer, Buffer] {
  const shorter = Math.min(old.length, current.length);
  let same = 0;
  while (same < shorter && old[same] === current[same]) same++;
  const start = old.subarray(0, same).lastIndexOf(NEWLINE) + 1;
  let end = 0;
  while (end < shorter - start && old[old.length - 1 - end] === current[current.length - 1 - end]) end++;
  const isLineStart = (data: Buffer) => data.length - end === start || data[data.length - end - 1] === NEWLINE;
  while (end > 0 && !(isLineStart(old) && isLineStart(current))) end--;
  return [old.subarray(start, old.length - end), current.subarray(start, current.length - end)];
}

/** Its cost follows what has changed, and not the length of the file. */
export function countLines(host: Host, store: Store, change: Omit<Change, 'path'>): LineCounts {
  const binary = { added: 0, removed: 0, binary: true };
  const beginnings = [change.before, change.after].flatMap(
    (item) => (item?.pieces && readBeginning(store, item)) || [],
  );
  if (beginnings.some((data) => decodeText(data) === null)) return binary;
  const sides = contentsOf(store, change);
  if (sides.some(isBinary)) {
    const diff = diffContent(host, store, change);
    return 'sizes' in diff ? binary : sumCounts(diff.edits);
  }
  const [old, current] = withoutCommonEnds(...sides);
  if (old.length === 0 || current.length === 0) return { added: linesIn(current), removed: linesIn(old) };
  if (areTooLong(old, current)) return { added: 0, removed: 0, isTooLong: true };
  return sumCounts(editsBetween(host, store, old, current));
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
