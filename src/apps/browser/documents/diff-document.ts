import { describeError } from '../../../base/errors.ts';
import { count, formatBytes, printable } from '../../../base/text.ts';
import type { ChangedFile } from '../../../model/renames.ts';
import { type diffContent, type LineCounts, sumCounts } from '../../../operations/inspect/line-diff.ts';
import { isIgnoredChange } from '../../../store/changes.ts';
import { fitPath } from '../text/cells.ts';
import { countsLine } from '../text/counts.ts';
import { fit, type Line, rule, spaces, text, widthOf } from '../text/line.ts';
import { remarksOn } from './change-remarks.ts';
import type { DiffOptions, Document, FilePosition, Landmark } from './document.ts';
import { FileDiff } from './file-diff.ts';

export interface DiffReader {
  content(file: ChangedFile): ReturnType<typeof diffContent>;
  counts(file: ChangedFile): LineCounts;
}

interface Section {
  readonly start: number;
  readonly position: FilePosition;
  /** The file's heading, and any remarks under it. */
  readonly lead: readonly Line[];
  readonly diff: FileDiff | null;
}

const FILES_LISTED = 12;

/** The start of a diff of several files. */
export function fileList(files: readonly ChangedFile[], reader: DiffReader, width: number): Line[] {
  if (files.length < 2) return [];
  const listed = files.slice(0, FILES_LISTED);
  const column = Math.min(width - 14, Math.max(...listed.map(({ path }) => widthOf([text(path)]))));
  const rows = listed.map(
    (file): Line => [
      spaces(1),
      ...fit([[fitPath(printable(file.path), column), '']], column),
      ...countsLine(reader.counts(file), 6),
      text(`  ${remarksOn(file).join(', ')}`, 'muted'),
    ],
  );
  return [
    ...rows,
    ...(files.length > FILES_LISTED
      ? [[text(` and ${count(files.length - FILES_LISTED, 'more file')}`, 'muted')]]
      : []),
  ];
}

/** Some opening lines, then each file's diff. A file is read only when the reader scrolls near it. */
export class DiffDocument implements Document {
  readonly #opening: readonly Line[];
  readonly #files: readonly ChangedFile[];
  readonly #reader: DiffReader;
  readonly #options: DiffOptions;
  readonly #width: number;
  readonly #sections: Section[] = [];
  #length: number;

  constructor(
    opening: readonly Line[],
    files: readonly ChangedFile[],
    reader: DiffReader,
    options: DiffOptions,
    width: number,
  ) {
    this.#opening = opening;
    this.#files = files;
    this.#reader = reader;
    this.#options = options;
    this.#width = width;
    this.#length = opening.length;
  }

  extendTo(lines: number): number {
    for (
      let file = this.#files[this.#sections.length];
      file && this.#length < lines;
      file = this.#files[this.#sections.length]
    ) {
      const section = this.#layOut(file);
      this.#sections.push(section);
      this.#length += section.lead.length + (section.diff?.length ?? 0);
    }
    return this.#length;
  }

  line(index: number): Line {
    const section = this.#sectionAt(index);
    if (!section) return this.#opening[index] ?? [];
    return section.lead[index - section.start] ?? section.diff?.line(index - section.start - section.lead.length) ?? [];
  }

  isLandmark(index: number, kind: Landmark): boolean {
    const section = this.#sectionAt(index);
    if (!section) return false;
    // A file's first hunk is reached by its heading.
    const row = index - section.start - section.lead.length;
    return index === section.start || (kind === 'hunk' && row > 0 && !!section.diff?.opensHunk(row));
  }

  fileAt(index: number): FilePosition | undefined {
    const section = this.#sectionAt(index) ?? this.#sections[0];
    return section && { ...section.position, line: section.diff?.placeOf(index - section.start - section.lead.length) };
  }

  #sectionAt(index: number): Section | undefined {
    return this.#sections.findLast(({ start }) => start <= index);
  }

  #layOut(file: ChangedFile): Section {
    const position = {
      path: file.path,
      paths: file.from ? [file.from, file.path] : [file.path],
      number: this.#sections.length + 1,
      of: this.#files.length,
      isPrivate: isIgnoredChange(file),
    };
    const section = (counts: LineCounts, diff: FileDiff | null, ...notes: Line[]): Section => ({
      start: this.#length,
      position,
      lead: [...this.#heading(file, position, counts), ...notes],
      diff,
    });
    try {
      if (position.isPrivate && !this.#options.showsPrivate)
        return section(this.#reader.counts(file), null, [text('       Private file. Its content is hidden.', 'muted')]);
      const content = this.#reader.content(file);
      if ('sizes' in content) {
        const sizes = content.sizes
          .filter((_, side) => (side === 0 ? file.before : file.after))
          .map(formatBytes)
          .join(' → ');
        return section({ added: 0, removed: 0 }, null, [text(`       Binary file, ${sizes}`, 'muted')]);
      }
      const isEmpty = content.edits.length === 0 && (!file.before || !file.after);
      const notes = isEmpty ? [[text('       Empty file', 'muted')]] : [];
      return section(sumCounts(content.edits), new FileDiff(file.path, content, this.#options, this.#width), ...notes);
    } catch (error) {
      return section({ added: 0, removed: 0 }, null, [text(` ${describeError(error)}`, 'error')]);
    }
  }

  #heading(file: ChangedFile, { number, of }: FilePosition, counts: LineCounts): Line[] {
    const totals = countsLine(counts);
    const right: Line = [
      ...totals,
      ...(of > 1 ? [text(`${totals.length > 0 ? '  ' : ''}${number} of ${of}`, 'muted')] : []),
    ];
    const room = this.#width - widthOf(right) - 8;
    const name: Line = [[fitPath(printable(file.path), room), 'strong']];
    const remarks = remarksOn(file).join(', ');
    const inline: Line = [...name, text(remarks && `  ${remarks}`, 'accent')];
    return widthOf(inline) <= room
      ? [rule(inline, right, this.#width)]
      : [rule(name, right, this.#width), [text(`       ${remarks}`, 'accent')]];
  }
}
