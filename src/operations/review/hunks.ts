// Divides a changed file into the parts that can be kept or rejected, and puts a file together from some of them.

import { splitLines } from '../../base/text.ts';
import type { ChangedFile } from '../../model/renames.ts';
import type { Change } from '../../store/changes.ts';
import { digest } from '../../store/object-id.ts';
import { type HunkKey, nameOfHunk } from '../../store/review-state.ts';
import type { Store } from '../../store/store.ts';
import { type Item, isLink, sameItem } from '../../store/trees.ts';
import { isGenerated } from '../diff/generated.ts';
import type { ContentDiff, Edit, TextDiff } from '../diff/line-diff.ts';

export interface Hunk extends HunkKey {
  readonly name: string;
  /** `whole` is the only hunk of a file that cannot be divided. `outside` is a change of name or mode. */
  readonly kind: 'lines' | 'whole' | 'outside';
  readonly edits: readonly Edit[];
}

export interface HunkedFile extends ChangedFile {
  readonly hunks: readonly Hunk[];
}

const LONGEST_JOINT = 3;

/** Whether the lines between two edits are only a few blank ones or braces. */
export const isJoint = (between: readonly string[]): boolean =>
  between.length <= LONGEST_JOINT && !/[\p{L}\p{N}]/u.test(between.join(''));

/**
 * Joins edits that have only a few blank lines or braces between them. A diff matches those lines inside a rewritten
 * function, and would otherwise split it into several hunks.
 */
function groupEdits({ before, edits }: TextDiff): Edit[][] {
  const groups: Edit[][] = [];
  for (const edit of edits) {
    const last = groups.at(-1)?.at(-1);
    const between = last && before.slice(last.old + last.removed, edit.old);
    if (between && isJoint(between)) groups.at(-1)?.push(edit);
    else groups.push([edit]);
  }
  return groups;
}

export function hunksOf(file: ChangedFile, content: ContentDiff): Hunk[] {
  const { path, before, after, from: oldPath } = file;
  const hunk = (kind: Hunk['kind'], edits: readonly Edit[], what: unknown): Hunk => {
    const [first, last] = [edits[0], edits.at(-1)];
    const range = first && last ? { from: first.old, to: last.old + last.removed } : { from: -1, to: -1 };
    const key = { path, digest: digest(JSON.stringify([kind, what])), base: before?.id ?? null, ...range };
    return { ...key, name: nameOfHunk(key), kind, edits };
  };
  const whole = hunk('whole', 'edits' in content ? content.edits : [], [oldPath, after?.id, after?.mode]);
  if (!before || !after || isLink(before.mode) || isLink(after.mode) || isGenerated(path)) return [whole];
  if ('sizes' in content || content.isWide || content.edits.length === 0) return [whole];
  const textOf = (edit: Edit) => [
    content.before.slice(edit.old, edit.old + edit.removed),
    content.after.slice(edit.new, edit.new + edit.added),
  ];
  const isSameOutside = oldPath === undefined && before.mode === after.mode;
  return [
    ...(isSameOutside ? [] : [hunk('outside', [], [oldPath, before.mode, after.mode])]),
    ...groupEdits(content).map((edits) => hunk('lines', edits, edits.map(textOf))),
  ];
}

export interface FileVersion {
  readonly path: string;
  readonly item: Item | null;
}

export const versionBefore = ({ path, from, before }: ChangedFile): FileVersion => ({
  path: from ?? path,
  item: before,
});
export const versionAfter = ({ path, after }: ChangedFile): FileVersion => ({ path, item: after });

/** Latin-1 has one character for each byte, so whatever encoding a file is in comes through unchanged. */
function withoutEdits(store: Store, before: Item, after: Item, edits: readonly Edit[]): Buffer {
  const [old = [], current = []] = [before, after].map((item) => splitLines(store.content(item).toString('latin1')));
  const parts: string[][] = [];
  let done = 0;
  for (const edit of edits) {
    parts.push(current.slice(done, edit.new), old.slice(edit.old, edit.old + edit.removed));
    done = edit.new + edit.added;
  }
  return Buffer.from([...parts, current.slice(done)].flat().join(''), 'latin1');
}

/** The file as it would be if only some of its hunks had been made. */
export function versionWith(store: Store, file: HunkedFile, isMade: (hunk: Hunk) => boolean): FileVersion {
  const { before, after, hunks } = file;
  const unmade = hunks.filter((hunk) => !isMade(hunk));
  if (unmade.length === 0) return versionAfter(file);
  if (unmade.length === hunks.length || !before || !after) return versionBefore(file);
  const edits = unmade.flatMap((hunk) => hunk.edits);
  const id = store.objects.write('blob', withoutEdits(store, before, after, edits));
  const hasOldOutside = unmade.some(({ kind }) => kind === 'outside');
  return {
    path: hasOldOutside ? versionBefore(file).path : file.path,
    item: { id, mode: (hasOldOutside ? before : after).mode, ignored: after.ignored, isNamed: after.isNamed },
  };
}

export function changesFromTo(from: FileVersion, to: FileVersion): Change[] {
  if (from.path === to.path)
    return sameItem(from.item, to.item) ? [] : [{ path: from.path, before: from.item, after: to.item }];
  return [
    { path: from.path, before: from.item, after: null },
    { path: to.path, before: null, after: to.item },
  ];
}
