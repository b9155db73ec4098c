// The lines of one file's diff. Laying out is cheap; a line is coloured only when it is shown.
import type { Edit, TextDiff } from '../../../operations/inspect/line-diff.ts';
import { cellWidth } from '../text/cells.ts';
import { fit, type Line, markRanges, spaces, splitAt, text, under } from '../text/line.ts';
import type { DiffOptions } from './document.ts';
import { changedWords, FileSide } from './file-side.ts';
import { languageOf } from './highlight.ts';

/** One line of one version, with its counterpart in the other if it has one. */
interface Cell {
  readonly kind: 'same' | 'removed' | 'added';
  readonly index: number;
  readonly twin: number | undefined;
}

/** A row shows one cell across the width, or two side by side. `part` counts the rows of a wrapped line. `at` is its place in the new version. */
type Row =
  | {
      readonly cells: readonly (Cell | undefined)[];
      readonly part: number;
      readonly at: number;
      readonly opensHunk?: boolean;
    }
  | { readonly note: string };

const range = (from: number, length: number): number[] =>
  Array.from({ length: Math.max(0, length) }, (_, offset) => from + offset);

export class FileDiff {
  readonly #rows: Row[] = [];
  readonly #sides: { readonly removed: FileSide; readonly added: FileSide };
  readonly #options: DiffOptions;
  readonly #isSplit: boolean;
  readonly #digits: number;
  readonly #cellWidth: number;
  readonly #width: number;

  constructor(path: string, { before, after, edits }: TextDiff, options: DiffOptions, width: number) {
    const hasReturns = (rows: readonly string[]) => rows[0]?.endsWith('\r\n');
    const showsReturns = before.length > 0 && after.length > 0 && hasReturns(before) !== hasReturns(after);
    const side = (rows: readonly string[]) => new FileSide(rows, languageOf(path), showsReturns);
    this.#sides = { removed: side(before), added: side(after) };
    this.#options = options;
    this.#isSplit = options.sideBySide && before.length > 0 && after.length > 0;
    this.#digits = Math.max(3, String(Math.max(before.length, after.length)).length);
    this.#width = width;
    this.#cellWidth = this.#isSplit ? (width - 1) >> 1 : width;
    this.#layOut(edits, after.length);
  }

  get length(): number {
    return this.#rows.length;
  }

  opensHunk(index: number): boolean {
    const row = this.#rows[index];
    return !!row && 'cells' in row && row.opensHunk === true;
  }

  placeOf(index: number): number | undefined {
    const row = this.#rows[index];
    return row && ('note' in row ? this.placeOf(index + 1) : row.at);
  }

  line(index: number): Line {
    const row = this.#rows[index];
    if (!row || 'note' in row) return [spaces(this.#digits + 4), text(row?.note ?? '', 'muted')];
    const [first = [], second] = row.cells.map((cell, column) => this.#draw(cell, row.part, column));
    return second ? [...first, text('│', 'rule'), ...second] : first;
  }

  get #textWidth(): number {
    return Math.max(4, this.#cellWidth - this.#digits - 4);
  }

  #layOut(edits: readonly Edit[], lineCount: number): void {
    const { context } = this.#options;
    let shown = 0;
    let opensHunk = true;
    const add = (...cells: (Cell | undefined)[]): void => {
      const parts = this.#options.wrap ? Math.max(...cells.map((cell) => this.#partsOf(cell))) : 1;
      const at = cells.find((cell) => cell?.kind === 'added')?.index ?? shown;
      for (let part = 0; part < parts; part++) this.#rows.push({ cells, part, at, opensHunk: opensHunk && part === 0 });
      opensHunk = false;
    };
    const addSame = (to: number, shift: number): void => {
      for (; shown < to; shown++) {
        const cell: Cell = { kind: 'same', index: shown, twin: shown + shift };
        add(cell, ...(this.#isSplit ? [cell] : []));
      }
    };
    for (const [at, edit] of edits.entries()) {
      const hidden = edit.new - context - shown;
      if (hidden > 1) {
        if (at > 0) this.#rows.push({ note: `··· ${hidden} unchanged lines` });
        [shown, opensHunk] = [shown + hidden, true];
      }
      addSame(edit.new, edit.old - edit.new);
      const [removed, added] = this.#cellsOf(edit);
      if (this.#isSplit)
        for (const offset of range(0, Math.max(edit.removed, edit.added))) add(removed[offset], added[offset]);
      else for (const cell of [...removed, ...added]) add(cell);
      shown = edit.new + edit.added;
      addSame(Math.min(shown + context, edits[at + 1]?.new ?? lineCount), edit.old + edit.removed - shown);
    }
    const [oldEnd, newEnd] = [this.#sides.removed, this.#sides.added].map(({ rows }) => rows.at(-1)?.endsWith('\n'));
    if (oldEnd !== undefined && newEnd !== undefined && oldEnd !== newEnd)
      this.#rows.push({ note: `The final newline was ${newEnd ? 'added' : 'removed'}.` });
  }

  #cellsOf(edit: Edit): [Cell[], Cell[]] {
    const twinAt = (offset: number, start: number, length: number) => (offset < length ? start + offset : undefined);
    return [
      range(edit.old, edit.removed).map((index, offset) => ({
        kind: 'removed',
        index,
        twin: twinAt(offset, edit.new, edit.added),
      })),
      range(edit.new, edit.added).map((index, offset) => ({
        kind: 'added',
        index,
        twin: twinAt(offset, edit.old, edit.removed),
      })),
    ];
  }

  #sideOf({ kind }: Cell): FileSide {
    return kind === 'removed' ? this.#sides.removed : this.#sides.added;
  }

  #partsOf(cell: Cell | undefined): number {
    const plain = cell ? this.#sideOf(cell).plain(cell.index) : '';
    const width = cellWidth(plain);
    // A wide character that does not fit at the end of a row goes to the next, and leaves a cell unused.
    return Math.max(
      1,
      Math.ceil(width / (width > this.#textWidth && width !== plain.length ? this.#textWidth - 1 : this.#textWidth)),
    );
  }

  #content(cell: Cell): Line {
    const { kind, index, twin } = cell;
    const side = this.#sideOf(cell);
    if (kind === 'same') return side.coloured(index);
    // What is gone is shown plainly, so that the eye goes to what is there now.
    const line: Line = kind === 'added' ? side.coloured(index) : [[side.plain(index), '']];
    const [old, current] = kind === 'added' ? [twin, index] : [index, twin];
    const words =
      old !== undefined &&
      current !== undefined &&
      changedWords(this.#sides.removed.plain(old), this.#sides.added.plain(current));
    return under(kind, words ? markRanges(line, words[kind], `${kind}Word`) : line);
  }

  #draw(cell: Cell | undefined, part: number, column: number): Line {
    if (!cell) return [spaces(this.#cellWidth)];
    const { kind } = cell;
    const { wrap, left } = this.#options;
    let content = wrap ? this.#content(cell) : splitAt(this.#content(cell), left)[1];
    for (let skipped = 0; skipped < part; skipped++) content = splitAt(content, this.#textWidth)[1];
    if (wrap) [content] = splitAt(content, this.#textWidth);
    const number = 1 + (kind === 'same' && this.#isSplit && column === 0 ? (cell.twin ?? 0) : cell.index);
    const [sign, style] = { same: [' ', 'muted'], added: ['+', 'added plus'], removed: ['−', 'removed minus'] }[kind];
    const gutter = `${(part === 0 ? String(number) : '').padStart(this.#digits + 1)} ${sign} `;
    const width = column === 0 ? this.#cellWidth : this.#width - this.#cellWidth - 1;
    return fit([text(gutter, style), ...content], width, kind === 'same' ? '' : kind);
  }
}
