import { diffWordsWithSpace } from 'diff';
import { printable } from '../../../base/text.ts';
import type { Edit, TextDiff } from '../../../operations/index.ts';
import type { Line } from '../text/line.ts';
import { enclosing } from './enclosing.ts';
import { highlight, languageOf } from './highlight.ts';

const BLOCK = 300;
const LONGEST_SHOWN = 20_000;
const LONGEST_COMPARED = 1000;
const TAB = 4;

function expandTabs(row: string): string {
  let shift = 0;
  return row.replace(/\t/g, (_, at: number) => {
    const width = TAB - ((at + shift) % TAB);
    shift += width - 1;
    return ' '.repeat(width);
  });
}

/** One version of a file, coloured a block at a time as its lines are asked for. */
export class FileSide {
  readonly rows: readonly string[];
  readonly #language: string | undefined;
  readonly #showsReturns: boolean;
  readonly #blocks = new Map<number, Line[]>();

  /**
   * `showsReturns` is for a change of line endings, which would otherwise be invisible. In other diffs carriage returns
   * are hidden.
   */
  constructor(rows: readonly string[], language: string | undefined, showsReturns: boolean) {
    this.rows = rows;
    this.#language = language;
    this.#showsReturns = showsReturns;
  }

  plain(index: number): string {
    const row = this.rows[index] ?? '';
    const more = row.length > LONGEST_SHOWN ? ` … ${row.length - LONGEST_SHOWN} more characters` : '';
    return printable(expandTabs(row.slice(0, LONGEST_SHOWN).replace(this.#showsReturns ? /\n$/ : /\r?\n$/, ''))) + more;
  }

  coloured(index: number): Line {
    const start = index - (index % BLOCK);
    let block = this.#blocks.get(start);
    if (!block) {
      if (this.#blocks.size >= 8) this.#blocks.clear();
      const length = Math.min(BLOCK, this.rows.length - start);
      block = highlight(
        this.#language,
        Array.from({ length }, (_, offset) => this.plain(start + offset)),
      );
      this.#blocks.set(start, block);
    }
    return block[index - start] ?? [];
  }
}

export type Sides = Readonly<Record<'removed' | 'added', FileSide>>;

export function sidesOf(path: string, { before, after }: Pick<TextDiff, 'before' | 'after'>): Sides {
  const hasReturns = (rows: readonly string[]) => rows[0]?.endsWith('\r\n');
  const showsReturns = before.length > 0 && after.length > 0 && hasReturns(before) !== hasReturns(after);
  const side = (rows: readonly string[]) => new FileSide(rows, languageOf(path), showsReturns);
  return { removed: side(before), added: side(after) };
}

/** The function that an edit is in. */
export function functionAt({ removed, added }: Sides, edit: Edit): string | undefined {
  const changed = [
    ...added.rows.slice(edit.new, edit.new + edit.added),
    ...removed.rows.slice(edit.old, edit.old + edit.removed),
  ];
  return enclosing(added.rows, edit.new, changed.find((row) => row.trim() !== '') ?? '');
}

export type Ranges = [number, number][];

/** The words that differ between two lines. Null when they have too little in common for that to help. */
export function changedWords(before: string, after: string): { removed: Ranges; added: Ranges } | null {
  if (before.length > LONGEST_COMPARED || after.length > LONGEST_COMPARED) return null;
  const parts = diffWordsWithSpace(before, after, { maxEditLength: 60 });
  const found = { removed: [] as Ranges, added: [] as Ranges };
  const at = { removed: 0, added: 0 };
  let shared = 0;
  for (const { value, added, removed } of parts ?? []) {
    if (!added && !removed) {
      shared += value.trim().length;
      at.removed += value.length;
      at.added += value.length;
      continue;
    }
    const side = added ? 'added' : 'removed';
    const last = found[side].at(-1);
    const end = at[side] + value.length;
    // Changed words with only spaces between them are marked as one range.
    if (last && (added ? after : before).slice(last[1], at[side]).trim() === '') last[1] = end;
    else found[side].push([at[side], end]);
    at[side] = end;
  }
  return shared * 2.5 > Math.max(before.trim().length, after.trim().length) ? found : null;
}
