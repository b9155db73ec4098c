// A document is a long run of lines: a diff, a review or a conversation. It lives in the query thread, and the browser
// only ever holds the page around what it shows, so no document is too long for a key.

import { type Line, plainText } from '../text/line.ts';

/** In a conversation, each message counts as a hunk. */
export type Landmark = 'file' | 'hunk' | 'failure';

export interface FilePosition {
  readonly path: string;
  /** Both names, for a rename. */
  readonly paths: readonly string[];
  readonly number: number;
  readonly of: number;
  readonly isPrivate: boolean;
}

/** What a line stands for. */
export interface Place {
  readonly file?: FilePosition;
  /** An index into the file's new version, which is the same in every layout. */
  readonly line?: number;
  /** For a line that was taken out: its index in the old version. */
  readonly removedLine?: number;
  /** The name of the nearest hunk, and whether the line is part of it. */
  readonly hunk?: string;
  readonly isInHunk?: boolean;
  /** The number of a conversation's call. */
  readonly call?: number;
}

export interface Section {
  readonly length: number;
  line(index: number): Line;
  placeAt(index: number): Place;
  isLandmark(index: number, kind: Landmark): boolean;
  /** Whether a text in lower case begins on a line, or is in what the line folds away. */
  mentions(index: number, query: string): boolean;
}

export interface FixedRow {
  /** A function is called only when the line is shown. */
  readonly line: Line | (() => Line);
  readonly place?: Place;
  readonly landmarks?: readonly Landmark[];
  /** What a search looks at, if not the line itself. */
  readonly searched?: () => string;
}

export function fixedSection(rows: readonly FixedRow[]): Section {
  const line = (index: number): Line => {
    const own = rows[index]?.line ?? [];
    return typeof own === 'function' ? own() : own;
  };
  const textAt = (index: number): string => (rows[index]?.searched?.() ?? plainText(line(index))).trim().toLowerCase();
  return {
    length: rows.length,
    line,
    placeAt: (index) => rows[index]?.place ?? {},
    isLandmark: (index, kind) => rows[index]?.landmarks?.includes(kind) === true,
    mentions(index, query) {
      const own = textAt(index);
      // A phrase may have been wrapped.
      const at = `${own} ${textAt(index + 1)}`.indexOf(query);
      return at !== -1 && at < own.length;
    },
  };
}

export const sectionOfLines = (lines: readonly Line[]): Section => fixedSection(lines.map((line) => ({ line })));

/** Sections one after another. Each is made only when the reader comes near it. */
export class Document implements Omit<Section, 'length'> {
  readonly #coming: Iterator<Section>;
  readonly #made: { readonly start: number; readonly section: Section }[] = [];
  #length = 0;
  /** Lines are mostly asked for in order. */
  #lastUsed = 0;

  constructor(sections: Iterable<Section>) {
    this.#coming = sections[Symbol.iterator]();
  }

  /** Lays out at least this many lines, if there are that many, and returns how many there are so far. */
  extendTo(lines: number): number {
    while (this.#length < lines) {
      const next = this.#coming.next();
      if (next.done) break;
      this.#made.push({ start: this.#length, section: next.value });
      this.#length += next.value.length;
    }
    return this.#length;
  }

  line(index: number): Line {
    return this.#at(index, (section, row) => section.line(row)) ?? [];
  }

  placeAt(index: number): Place {
    return this.#at(index, (section, row) => section.placeAt(row)) ?? {};
  }

  isLandmark(index: number, kind: Landmark): boolean {
    return this.#at(index, (section, row) => section.isLandmark(row, kind)) === true;
  }

  mentions(index: number, query: string): boolean {
    return this.#at(index, (section, row) => section.mentions(row, query)) === true;
  }

  #at<T>(index: number, read: (section: Section, row: number) => T): T | undefined {
    if (index < 0 || index >= this.extendTo(index + 1)) return undefined;
    while ((this.#made[this.#lastUsed]?.start ?? 0) > index) this.#lastUsed--;
    while ((this.#made[this.#lastUsed + 1]?.start ?? Infinity) <= index) this.#lastUsed++;
    const made = this.#made[this.#lastUsed];
    return made && read(made.section, index - made.start);
  }
}
