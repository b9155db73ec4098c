// The lines of one file's diff. Laying out is cheap; a line is coloured only when it is shown.
import type { Edit } from '../../../operations/index.ts';
import { cellWidth } from '../text/cells.ts';
import { fit, type Line, markRanges, spaces, splitAt, text, under } from '../text/line.ts';
import type { FilePosition, Landmark, Place, Section } from './document.ts';
import { changedWords, type FileSide, functionAt, type Sides } from './file-side.ts';
import type { DiffOptions } from './spec.ts';

/** One line of one version, with its counterpart in the other if it has one. */
interface Cell {
  readonly kind: 'same' | 'removed' | 'added';
  readonly index: number;
  readonly twin: number | undefined;
}

/** A row shows one cell across the width, two side by side, or none and a note. */
interface DiffRow {
  readonly cells: readonly (Cell | undefined)[];
  readonly note?: () => string;
  /** It counts the rows of a wrapped line. */
  readonly part: number;
  /** Its place in the new version. */
  readonly at: number;
  readonly hunk: ShownHunk;
}

export interface ShownHunk {
  readonly name?: string;
  readonly edits: readonly Edit[];
}

export interface Excerpt {
  readonly file: FilePosition;
  readonly sides: Sides;
  readonly hunks: readonly ShownHunk[];
  /** For part of a file, which has a heading of its own: the lines of the new version that its context may take. */
  readonly within?: readonly [from: number, to: number];
}

/** Below this width, a row has room for only one line number. */
const WIDTH_FOR_BOTH_NUMBERS = 50;

const range = (from: number, length: number): number[] =>
  Array.from({ length: Math.max(0, length) }, (_, offset) => from + offset);

const isChanged = (row: DiffRow | undefined): boolean =>
  row?.cells.some((cell) => cell && cell.kind !== 'same') === true;

export class FileDiff implements Section {
  readonly #rows: DiffRow[] = [];
  /** For each hunk, its first and last changed rows. */
  readonly #extents = new Map<ShownHunk, [number, number]>();
  readonly #file: FilePosition;
  readonly #sides: Sides;
  readonly #options: DiffOptions;
  readonly #isSplit: boolean;
  readonly #hasBothNumbers: boolean;
  readonly #digits: number;
  readonly #cellWidth: number;
  readonly #width: number;

  constructor(excerpt: Excerpt, options: DiffOptions, width: number) {
    const [before, after] = [excerpt.sides.removed.rows.length, excerpt.sides.added.rows.length];
    this.#file = excerpt.file;
    this.#sides = excerpt.sides;
    this.#options = options;
    this.#isSplit = options.sideBySide && before > 0 && after > 0;
    this.#hasBothNumbers = !this.#isSplit && before > 0 && after > 0 && width >= WIDTH_FOR_BOTH_NUMBERS;
    this.#digits = Math.max(3, String(Math.max(before, after)).length);
    this.#width = width;
    this.#cellWidth = this.#isSplit ? (width - 1) >> 1 : width;
    this.#layOut(excerpt);
  }

  get length(): number {
    return this.#rows.length;
  }

  isLandmark(index: number, kind: Landmark): boolean {
    const hunk = this.#rows[index]?.hunk;
    return kind === 'hunk' && !!hunk && this.#extents.get(hunk)?.[0] === index;
  }

  placeAt(index: number): Place {
    const row = this.#rows[index];
    if (!row) return {};
    const [first = 0, last = 0] = this.#extents.get(row.hunk) ?? [];
    const only = row.cells.filter(Boolean).at(-1);
    const removedLine = only?.kind === 'removed' ? only.index : undefined;
    return {
      file: this.#file,
      line: row.at,
      removedLine,
      hunk: row.hunk.name,
      isInHunk: index >= first && index <= last,
    };
  }

  mentions(index: number, query: string): boolean {
    const row = this.#rows[index];
    return (
      row?.part === 0 &&
      row.cells.some((cell) => cell && this.#sideOf(cell).plain(cell.index).toLowerCase().includes(query))
    );
  }

  line(index: number): Line {
    const row = this.#rows[index];
    if (!row || row.note) return [spaces(this.#gutterWidth), text(row?.note?.() ?? '', 'muted')];
    const [first = [], second] = row.cells.map((cell, column) => this.#draw(cell, row.part, column));
    return second ? [...first, text('│', 'rule'), ...second] : first;
  }

  get #gutterWidth(): number {
    return (this.#digits + 1) * (this.#hasBothNumbers ? 2 : 1) + 3;
  }

  get #textWidth(): number {
    return Math.max(4, this.#cellWidth - this.#gutterWidth);
  }

  #add(hunk: ShownHunk, at: number, cells: readonly (Cell | undefined)[]): void {
    const first = this.#rows.length;
    const parts = this.#options.wrap ? Math.max(...cells.map((cell) => this.#partsOf(cell))) : 1;
    for (let part = 0; part < parts; part++) this.#rows.push({ cells, part, at, hunk });
    if (isChanged(this.#rows[first]))
      this.#extents.set(hunk, [this.#extents.get(hunk)?.[0] ?? first, first + parts - 1]);
  }

  #addNote(hunk: ShownHunk, at: number, note: () => string): void {
    this.#rows.push({ cells: [], note, part: 0, at, hunk });
  }

  /** `shift` leads from the new version's line numbers to the old one's. */
  #addUnchanged(hunk: ShownHunk, from: number, to: number, shift: number): void {
    for (const index of range(from, to - from)) {
      const cell: Cell = { kind: 'same', index, twin: index + shift };
      this.#add(hunk, index, this.#isSplit ? [cell, cell] : [cell]);
    }
  }

  #addEdit(hunk: ShownHunk, edit: Edit): void {
    const [removed, added] = this.#cellsOf(edit);
    const rows = this.#isSplit
      ? range(0, Math.max(edit.removed, edit.added)).map((offset) => [removed[offset], added[offset]])
      : [...removed, ...added].map((cell) => [cell]);
    for (const cells of rows) this.#add(hunk, cells.find((cell) => cell?.kind === 'added')?.index ?? edit.new, cells);
  }

  #layOut({ hunks, within }: Excerpt): void {
    const { context } = this.#options;
    const lineCount = this.#sides.added.rows.length;
    const edits = hunks.flatMap((hunk) => hunk.edits.map((edit) => ({ edit, hunk })));
    let shown = within?.[0] ?? 0;
    for (const [index, { edit, hunk }] of edits.entries()) {
      const hidden = edit.new - context - shown;
      if (hidden > 1) {
        shown += hidden;
        const note = () => [`··· ${hidden} unchanged lines`, functionAt(this.#sides, edit) ?? []].flat().join(' · ');
        if (index > 0 || (!within && functionAt(this.#sides, edit))) this.#addNote(hunk, shown, note);
      }
      this.#addUnchanged(hunk, shown, edit.new, edit.old - edit.new);
      this.#addEdit(hunk, edit);
      const end = edit.new + edit.added;
      shown = Math.min(end + context, edits[index + 1]?.edit.new ?? within?.[1] ?? lineCount);
      this.#addUnchanged(hunk, end, shown, edit.old + edit.removed - end);
    }
    const last = edits.at(-1);
    if (last && last.edit.new + last.edit.added === lineCount) this.#noteFinalNewline(last.hunk, lineCount);
  }

  #noteFinalNewline(hunk: ShownHunk, at: number): void {
    const [had, has] = [this.#sides.removed, this.#sides.added].map(({ rows }) => rows.at(-1)?.endsWith('\n'));
    if (had === undefined || has === undefined || had === has) return;
    this.#addNote(hunk, at, () => `The final newline was ${has ? 'added' : 'removed'}.`);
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
    const mayLoseCell = width > this.#textWidth && width !== plain.length;
    return Math.max(1, Math.ceil(width / (mayLoseCell ? this.#textWidth - 1 : this.#textWidth)));
  }

  #content(cell: Cell): Line {
    const { kind, index, twin } = cell;
    const side = this.#sideOf(cell);
    if (kind === 'same') return side.coloured(index);
    // In a new file no line needs setting off from the others, and a tint would hide the colours of its syntax.
    if (this.#sides.removed.rows.length === 0) return side.coloured(index);
    // Removed lines get no syntax colours, so that the added ones stand out.
    const line: Line = kind === 'added' ? side.coloured(index) : [[side.plain(index), '']];
    const [old, current] = kind === 'added' ? [twin, index] : [index, twin];
    const words =
      old !== undefined &&
      current !== undefined &&
      changedWords(this.#sides.removed.plain(old), this.#sides.added.plain(current));
    return under(kind, words ? markRanges(line, words[kind], `${kind}Word`) : line);
  }

  /**
   * How many cells to cut from the start of a line. Two long lines that differ only past the right edge would otherwise
   * look the same.
   */
  #cellsBeforeChange({ kind, index, twin }: Cell): number {
    if (kind === 'same' || twin === undefined) return 0;
    const [own, other] =
      kind === 'added' ? [this.#sides.added, this.#sides.removed] : [this.#sides.removed, this.#sides.added];
    const [line, otherLine] = [own.plain(index), other.plain(twin)];
    let same = 0;
    while (same < line.length && line[same] === otherLine[same]) same++;
    const cells = cellWidth(line.slice(0, same));
    return line !== otherLine && cells > this.#textWidth - 4 ? cells - (this.#textWidth >> 1) : 0;
  }

  #numbersOf({ kind, index, twin }: Cell, column: number): (number | undefined)[] {
    const old = { same: twin, removed: index, added: undefined }[kind];
    const current = kind === 'removed' ? undefined : index;
    if (this.#hasBothNumbers) return [old, current];
    return [this.#isSplit && column === 0 ? old : index];
  }

  #draw(cell: Cell | undefined, part: number, column: number): Line {
    if (!cell) return [spaces(this.#cellWidth)];
    const { kind } = cell;
    const { wrap, left } = this.#options;
    const hidden = wrap || left > 0 ? 0 : this.#cellsBeforeChange(cell);
    let content = wrap ? this.#content(cell) : splitAt(this.#content(cell), left + hidden)[1];
    if (hidden > 0) content = [text('…', `${kind} muted`), ...content];
    for (let skipped = 0; skipped < part; skipped++) content = splitAt(content, this.#textWidth)[1];
    if (wrap) [content] = splitAt(content, this.#textWidth);
    const [sign, style] = { same: [' ', 'muted'], added: ['+', 'added plus'], removed: ['−', 'removed minus'] }[kind];
    const numbers = this.#numbersOf(cell, column).map((index) =>
      part > 0 || index === undefined ? '' : String(index + 1),
    );
    const gutter = `${numbers.map((number) => number.padStart(this.#digits + 1)).join('')} ${sign} `;
    const width = column === 0 ? this.#cellWidth : this.#width - this.#cellWidth - 1;
    return fit([text(gutter, style), ...content], width, kind === 'same' ? '' : kind);
  }
}
