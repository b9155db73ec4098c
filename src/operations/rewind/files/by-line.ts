// Merges changes to neighbouring lines, which git calls a conflict.
//
//   base      theirs    ours        merged
//   KEY=      KEY=abc   KEY=        KEY=abc
//                       DEBUG=1     DEBUG=1

import { splitLines } from '../../../base/text.ts';
import { areTooLong, editsInProcess } from '../../diff/line-diff.ts';

/** Lines `[from, to)` of the base become `lines`. */
interface Replacement {
  readonly from: number;
  readonly to: number;
  readonly lines: readonly string[];
}

/** Latin-1 has one character for each byte. Adding a line after one that has no ending must not count as changing it. */
function linesOf(data: Buffer): { lines: string[]; isEnded: boolean } {
  const text = data.toString('latin1');
  const ending = text.includes('\r\n') ? '\r\n' : '\n';
  const isEnded = text === '' || text.endsWith('\n');
  return { lines: splitLines(isEnded ? text : text + ending), isEnded };
}

function replacementsIn(base: string[], side: string[]): Replacement[] | undefined {
  return editsInProcess(base, side)?.map((edit) => ({
    from: edit.old,
    to: edit.old + edit.removed,
    lines: side.slice(edit.new, edit.new + edit.added),
  }));
}

/** `texts` are ours, the base and theirs. Null if both sides change one line, or both add lines at one place. */
export function mergeByLine(texts: readonly Buffer[]): Buffer | null {
  if (areTooLong(...texts)) return null;
  const [ours, base, theirs] = texts.map(linesOf);
  if (!ours || !base || !theirs) return null;
  const [own, other] = [replacementsIn(base.lines, ours.lines), replacementsIn(base.lines, theirs.lines)];
  if (!own || !other) return null;
  const parts: (readonly string[])[] = [];
  let last: Replacement = { from: -1, to: 0, lines: [] };
  for (const next of [...own, ...other].sort((a, b) => a.from - b.from || a.to - b.to)) {
    const isSamePlace = next.from === last.from && next.to === last.to;
    if (isSamePlace && next.lines.join('') === last.lines.join('')) continue;
    if (isSamePlace || next.from < last.to) return null;
    // A line that both have brought in, next to each other, would stand there twice.
    if (next.from === last.to && next.lines.some((line) => /\w/.test(line) && last.lines.includes(line))) return null;
    parts.push(base.lines.slice(last.to, next.from), next.lines);
    last = next;
  }
  const text = [...parts, base.lines.slice(last.to)].flat().join('');
  const { isEnded } = ours.isEnded === base.isEnded ? theirs : ours;
  return Buffer.from(isEnded ? text : text.replace(/\r?\n$/, ''), 'latin1');
}
