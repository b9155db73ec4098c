// Styled text, before any theme. Lines are plain data, so the query thread can build them.
import { printable } from '../../../base/text.ts';
import { cellWidth, takeCells } from './cells.ts';

/** Safe text, and the names of its styles separated by spaces. Later styles win. */
export type Segment = readonly [text: string, styles: string];
export type Line = readonly Segment[];

/** The way that any text gets onto the screen. */
export const text = (content: string, styles = ''): Segment => [printable(content), styles];
export const spaces = (count: number, styles = ''): Segment => [' '.repeat(Math.max(0, count)), styles];

export const widthOf = (line: Line): number => line.reduce((total, [content]) => total + cellWidth(content), 0);

export const plainText = (line: Line): string => line.map(([content]) => content).join('');

/** The start of a line that fits, and the rest. */
export function splitAt(line: Line, cells: number): [Line, Line] {
  const head: Segment[] = [];
  let room = cells;
  for (const [index, [content, styles]] of line.entries()) {
    const taken = takeCells(content, room);
    head.push([taken, styles]);
    if (taken.length < content.length) return [head, [[content.slice(taken.length), styles], ...line.slice(index + 1)]];
    room -= cellWidth(taken);
  }
  return [head, []];
}

/** At most `cells` wide, with an ellipsis where it was cut. */
export function clip(line: Line, cells: number): Line {
  const [head, rest] = splitAt(line, cells);
  if (rest.length === 0) return head;
  return cells <= 0 ? [] : [...splitAt(head, cells - 1)[0], ['…', rest[0]?.[1] ?? '']];
}

/** Exactly `cells` wide. */
export function fit(line: Line, cells: number, padding = ''): Line {
  const clipped = clip(line, cells);
  return [...clipped, spaces(cells - widthOf(clipped), padding)];
}

/** `left` gives way to `right`, which ends at the last cell. */
export const spread = (left: Line, right: Line, cells: number): Line => [
  ...fit(left, cells - widthOf(right)),
  ...right,
];

export const alignRight = (line: Line, cells: number): Line => [spaces(cells - widthOf(line)), ...line];

export const under = (styles: string, line: Line): Line => line.map(([content, own]) => [content, `${styles} ${own}`]);
export const over = (styles: string, line: Line): Line => line.map(([content, own]) => [content, `${own} ${styles}`]);

export const joinWithDots = (parts: readonly Segment[]): Line =>
  parts.flatMap((part, index) => (index > 0 ? [text(' · ', 'muted'), part] : [part]));

/** A horizontal rule with a label at either end. */
export function rule(left: Line, right: Line, cells: number, styles = 'rule'): Line {
  const end: Line = right.length > 0 ? [spaces(1), ...right, [' ─', styles]] : [];
  const start: Line = left.length > 0 ? [['─ ', styles], ...clip(left, cells - widthOf(end) - 4), spaces(1)] : [];
  return [...start, ['─'.repeat(Math.max(0, cells - widthOf(start) - widthOf(end))), styles], ...end];
}

/** Adds a style to the given ranges of a line's text. */
export function markRanges(line: Line, ranges: readonly (readonly [number, number])[], styles: string): Line {
  if (ranges.length === 0) return line;
  let offset = 0;
  return line.flatMap(([content, own]) => {
    const start = offset;
    offset += content.length;
    const inside = ranges
      .flat()
      .map((edge) => edge - start)
      .filter((edge) => edge > 0 && edge < content.length);
    const edges = [0, ...inside, content.length];
    return edges.slice(1).map((end, index): Segment => {
      const from = edges[index] ?? 0;
      const isMarked = ranges.some(([low, high]) => start + from >= low && start + from < high);
      return [content.slice(from, end), isMarked ? `${own} ${styles}` : own];
    });
  });
}

/** Breaks prose into rows, at spaces where it can. */
export function wrapWords(prose: string, cells: number): string[] {
  const rows: string[] = [];
  for (const paragraph of prose.split(/\r?\n/)) {
    let rest = printable(paragraph.replaceAll('\t', '    '));
    do {
      const fitting = takeCells(rest, Math.max(2, cells));
      const space = fitting.length < rest.length ? rest.lastIndexOf(' ', fitting.length) : -1;
      const length = space > Math.max(0, cells / 3) ? space : Math.max(1, fitting.length);
      rows.push(rest.slice(0, length));
      rest = rest.slice(length + (length === space ? 1 : 0));
    } while (rest !== '');
  }
  return rows;
}

/** The same for styled text. */
export function wrapLine(line: Line, cells: number): Line[] {
  let rest = line;
  return wrapWords(plainText(line), cells).map((row, index) => {
    // The space at which the last row broke is in neither row.
    const skipped = index > 0 && !plainText(rest).startsWith(row) ? 1 : 0;
    const [taken, after] = splitAt(splitAt(rest, skipped)[1], cellWidth(row));
    rest = after;
    return taken;
  });
}

/** Marks each place where a line has a text, in upper or lower case. */
export function markMatches(line: Line, query: string): Line {
  if (query === '') return line;
  const found = plainText(line).matchAll(new RegExp(query.replace(/[^\w ]/g, '\\$&'), 'gi'));
  return markRanges(
    line,
    Array.from(found, ({ index, 0: match }) => [index, index + match.length] as const),
    'match',
  );
}

export const paragraph = (prose: string, cells: number, styles = '', indent = 1): Line[] =>
  wrapWords(prose, cells - indent - 1).map((row) => [spaces(indent), [row, styles]]);
