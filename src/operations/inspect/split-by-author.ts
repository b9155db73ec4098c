// Makes some authors' share of a change to a file, and nobody else's.
//
//   before    after       written by                 the agent's share
//   a         A           the agent                  A
//             u           the user, next to it
//   …
//   b         B2          the user, from the agent's B1: this place cannot be parted, and stays as it was

import { isBinary } from '../../base/decode.ts';
import { splitLines } from '../../base/text.ts';
import type { FileVersions, Version, Writer } from '../../model/file-versions.ts';
import type { Change } from '../../store/changes.ts';
import { gitMode, type Item, isLink } from '../../store/trees.ts';
import type { Context } from '../core/context.ts';
import { areTooLong, contentsOf, type Edit, editsBetween } from '../diff/line-diff.ts';
import { LineFollower } from './line-writers.ts';

export interface Authors {
  readonly versions: FileVersions;
  /** That of the change's `after`. */
  readonly version: Version | null;
  isWanted(writer: Writer | undefined): boolean;
}

export interface Share {
  /** The earlier file, with their changes. */
  readonly item: Item | null;
  /** Where each place that cannot be parted begins in the later file, counted from 1. */
  readonly mixed: readonly number[];
}

/** A line of an edit, and whether it is a wanted author who took it out or put it in. */
interface Line {
  readonly text: string;
  readonly isWanted: boolean;
}

const textsOf = (lines: readonly Line[], isWanted: boolean): string[] =>
  lines.flatMap((line) => (line.isWanted === isWanted ? line.text : []));

/** Undefined if it cannot be told where the wanted lines go among those that stay. */
function partOfEdit(removed: readonly Line[], added: readonly Line[]): string[] | undefined {
  const [staying, coming] = [textsOf(removed, false), textsOf(added, true)];
  if (staying.length === 0 || coming.length === 0) return [...staying, ...coming];
  if (removed.length === added.length && removed.every((line, at) => line.isWanted === added[at]?.isWanted))
    return removed.map((line, at) => (line.isWanted ? (added[at]?.text ?? '') : line.text));
  const isInOneRun = added.filter((line, at) => line.isWanted && !added[at - 1]?.isWanted).length === 1;
  const replaced = removed.findIndex((line) => line.isWanted);
  if (!isInOneRun) return undefined;
  if (replaced !== -1) return staying.toSpliced(replaced, 0, ...coming);
  if (coming.length === added.length) return undefined;
  if (added[0]?.isWanted) return [...coming, ...staying];
  return added.at(-1)?.isWanted ? [...staying, ...coming] : undefined;
}

/**
 * `sidesOf` tells who has taken out a line with that text anywhere in the file. If both sides have, as with a brace, it goes
 * with the line that has replaced it, or else with the rest of its edit. Undefined if none of that tells.
 */
function removedLines(
  texts: readonly string[],
  added: readonly Line[],
  sidesOf: (text: string) => Set<boolean>,
): Line[] | undefined {
  const onlyOf = (sides: Set<boolean>) => (sides.size === 1 ? [...sides][0] : undefined);
  const certain = texts.map((text) => onlyOf(sidesOf(text)));
  const others = [...certain.filter((side) => side !== undefined), ...added.map(({ isWanted }) => isWanted)];
  const isNobodys = others.length === 0 && texts.every((text) => !sidesOf(text).has(true));
  const usual = isNobodys ? false : onlyOf(new Set(others));
  const lines: Line[] = [];
  for (const [at, text] of texts.entries()) {
    const isWanted = certain[at] ?? (texts.length === added.length ? added[at]?.isWanted : usual);
    if (isWanted === undefined) return undefined;
    lines.push({ text, isWanted });
  }
  return lines;
}

function shareOfLines(project: Context, change: Change, version: Version, { versions, isWanted }: Authors) {
  const [old, current] = contentsOf(project.store, change);
  const [oldLines = [], lines = []] = [old, current].map((data) => splitLines(data.toString('latin1')));
  const edits = editsBetween(project.host, project.store, old, current);
  const numbersIn = (edit: Edit) => Array.from({ length: edit.added }, (_, index) => edit.new + index);
  const removedIn = (edit: Edit) => oldLines.slice(edit.old, edit.old + edit.removed);
  const follower = new LineFollower(project);
  const writers = follower.writersOf(version, edits.flatMap(numbersIn));
  const removers = versions.removersOf(change.path, edits.flatMap(removedIn), change.before);
  const sidesOf = (text: string) => new Set(removers.get(text)?.map(isWanted));
  const known = new Set(oldLines);

  const isEntangled = (edit: Edit, side: boolean): boolean => {
    const own = numbersIn(edit).filter((line) => isWanted(writers.get(line)) === side);
    return follower
      .formerWritersOf(version, own, (text) => !known.has(text))
      .some((writer) => isWanted(writer) !== side);
  };
  const partOf = (edit: Edit): string[] | undefined => {
    if (isEntangled(edit, true) || isEntangled(edit, false)) return undefined;
    const added = numbersIn(edit).map((line) => ({ text: lines[line] ?? '', isWanted: isWanted(writers.get(line)) }));
    const removed = removedLines(removedIn(edit), added, sidesOf);
    const part = removed && partOfEdit(removed, added);
    return part?.slice(0, -1).every((text) => text.endsWith('\n')) ? part : undefined;
  };

  const parts: string[][] = [];
  const mixed: number[] = [];
  let done = 0;
  for (const edit of edits) {
    const part = partOf(edit);
    if (!part) mixed.push(edit.new + 1);
    parts.push(oldLines.slice(done, edit.old), part ?? removedIn(edit));
    done = edit.old + edit.removed;
  }
  return { data: Buffer.from([...parts, oldLines.slice(done)].flat().join(''), 'latin1'), mixed };
}

export function shareOf(project: Context, change: Change, authors: Authors): Share {
  const { store } = project;
  const { path, before, after } = change;
  const { versions, version, isWanted } = authors;
  const whole = (writer: Writer | undefined): Share => ({ item: isWanted(writer) ? after : before, mixed: [] });
  if (!after) return whole(versions.lastToChange(path, (_, later) => later === null));
  if (!version) return whole(undefined);
  const contents = contentsOf(store, change);
  const hasNoLines = [before, after].some((item) => item && isLink(item.mode)) || (!before && contents[1].length === 0);
  if (hasNoLines || contents.some((data) => isBinary(data) || areTooLong(data)))
    return whole(versions.lastToChange(path, (earlier, later) => earlier?.id !== later?.id));

  const { data, mixed } = shareOfLines(project, change, version, authors);
  if (!before && data.length === 0) return { item: null, mixed };
  // Some lines of a file that somebody else has made are no file.
  const isOthersFile = () => !isWanted(versions.lastToChange(path, (earlier) => earlier === null));
  if (!before && !data.equals(contents[1]) && isOthersFile()) return { item: null, mixed: [1] };
  const hasOwnMode = () => isWanted(versions.lastToChange(path, (earlier, later) => earlier?.mode !== later?.mode));
  const mode = !before || (gitMode(before.mode) !== gitMode(after.mode) && hasOwnMode()) ? after.mode : before.mode;
  return { item: { ...after, id: store.objects.write('blob', data), mode }, mixed };
}
