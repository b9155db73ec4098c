// The sections of a diff. A file is read only when the reader scrolls near it.

import { describeError } from '../../../base/errors.ts';
import { count, formatBytes, printable } from '../../../base/text.ts';
import {
  type ChangedFile,
  type ContentDiff,
  hunksOf,
  ignoringSpace,
  isGenerated,
  isIgnoredChange,
  type LineCounts,
  sumCounts,
} from '../../../operations/index.ts';
import { fitPath } from '../text/cells.ts';
import { countsLine } from '../text/counts.ts';
import { fit, type Line, rule, spaces, text, widthOf } from '../text/line.ts';
import { remarksOn } from './change-remarks.ts';
import { type FilePosition, type FixedRow, fixedSection, type Landmark, type Section } from './document.ts';
import { FileDiff } from './file-diff.ts';
import { sidesOf } from './file-side.ts';
import type { DiffOptions } from './spec.ts';
import { isFolded } from './spec.ts';

export interface DiffReader {
  content(file: ChangedFile): ContentDiff;
  counts(file: ChangedFile): LineCounts;
}

const FILES_LISTED = 12;
const NOTE_INDENT = spaces(4);

export function positionOf(file: ChangedFile, index: number, files: readonly ChangedFile[]): FilePosition {
  const { path, from } = file;
  return {
    path,
    paths: from ? [from, path] : [path],
    number: index + 1,
    of: files.length,
    isPrivate: isIgnoredChange(file),
  };
}

/** The start of a diff of several files. */
export function fileList(files: readonly ChangedFile[], reader: DiffReader, width: number): Section {
  const listed = files.length < 2 ? [] : files.slice(0, FILES_LISTED);
  const column = Math.min(width - 14, Math.max(...listed.map(({ path }) => widthOf([text(path)]))));
  const rows = listed.map(
    (file, index): FixedRow => ({
      place: { file: positionOf(file, index, files) },
      searched: () => '',
      line: [
        spaces(1),
        ...fit([[fitPath(printable(file.path), column), '']], column),
        ...countsLine(reader.counts(file), 6),
        text(`  ${remarksOn(file).join(', ')}`, 'muted'),
      ],
    }),
  );
  const more = files.length - FILES_LISTED;
  return fixedSection(more > 0 ? [...rows, { line: [text(` and ${count(more, 'more file')}`, 'muted')] }] : rows);
}

function changedText(content: ContentDiff): string {
  if ('sizes' in content) return '';
  const { before, after, edits } = content;
  return edits
    .flatMap((edit) => [
      ...before.slice(edit.old, edit.old + edit.removed),
      ...after.slice(edit.new, edit.new + edit.added),
    ])
    .join('');
}

/** Whether the lines that a change adds or removes have a text, which is in lower case. */
export const changeMentions = (content: ContentDiff, query: string): boolean =>
  changedText(content).toLowerCase().includes(query);

const noteRow = (note: string): FixedRow => ({ line: [NOTE_INDENT, text(note, 'muted')] });

/** What stands in the place of a file's lines, if anything does. */
export function placeholderRow(file: ChangedFile, read: () => ContentDiff, options: DiffOptions): FixedRow | undefined {
  const kind = (file.after ?? file.before)?.ignored === 'large' ? 'Large' : 'Private';
  if (isIgnoredChange(file) && !options.showsPrivate) return noteRow(`${kind} file. Its content is hidden.`);
  if (isFolded(file.path, options.toggled))
    return {
      ...noteRow(isGenerated(file.path) ? '▸ Generated file, folded' : '▸ Folded'),
      searched: () => changedText(read()),
    };
  const content = read();
  if ('sizes' in content) {
    const sizes = content.sizes.filter((_, side) => (side === 0 ? file.before : file.after));
    return noteRow(
      `${content.isTooLong ? 'Too many lines to show' : 'Binary file'}, ${sizes.map(formatBytes).join(' → ')}`,
    );
  }
  return content.edits.length === 0 && (!file.before || !file.after) ? noteRow('Empty file') : undefined;
}

function headingOf(file: ChangedFile, { number, of }: FilePosition, counts: LineCounts, width: number): Line[] {
  const totals = countsLine(counts.binary ? { added: 0, removed: 0 } : counts);
  const right: Line = [
    ...totals,
    ...(of > 1 ? [text(`${totals.length > 0 ? '  ' : ''}${number} of ${of}`, 'muted')] : []),
  ];
  const room = width - widthOf(right) - 8;
  const name: Line = [[fitPath(printable(file.path), room), 'strong']];
  const remarks = remarksOn(file).join(', ');
  const inline: Line = [...name, text(remarks && `  ${remarks}`, 'accent')];
  return widthOf(inline) <= room
    ? [rule(inline, right, width)]
    : [rule(name, right, width), [NOTE_INDENT, text(remarks, 'accent')]];
}

function fileSections(
  file: ChangedFile,
  position: FilePosition,
  reader: DiffReader,
  options: DiffOptions,
  width: number,
): Section[] {
  const lead = (
    counts: LineCounts,
    notes: readonly FixedRow[],
    landmarks: readonly Landmark[],
    hunk?: string,
  ): Section => {
    const heading = headingOf(file, position, counts, width).map(
      (line, index): FixedRow => (index === 0 ? { line, landmarks } : { line }),
    );
    return fixedSection([...heading, ...notes].map((row) => ({ ...row, place: { file: position, hunk } })));
  };
  try {
    let read: ContentDiff | undefined;
    const contentOf = (): ContentDiff => {
      read ??= reader.content(file);
      return read;
    };
    const note = placeholderRow(file, contentOf, options);
    const hunks = read && !options.ignoresSpace ? hunksOf(file, read) : [];
    if (note || !read || 'sizes' in read)
      return [lead(reader.counts(file), note ? [note] : [], ['file', 'hunk'], hunks[0]?.name)];
    const content = options.ignoresSpace ? ignoringSpace(read) : read;
    const isOnlySpace = content.edits.length === 0 && read.edits.length > 0;
    const shown = options.ignoresSpace ? content.edits.map((edit) => ({ edits: [edit] })) : hunks;
    const diff = new FileDiff({ file: position, sides: sidesOf(file.path, content), hunks: shown }, options, width);
    const notes = isOnlySpace ? [noteRow('Only white space has changed.')] : [];
    return [lead(sumCounts(content.edits), notes, diff.length > 0 ? ['file'] : ['file', 'hunk'], hunks[0]?.name), diff];
  } catch (error) {
    return [lead({ added: 0, removed: 0 }, [{ line: [text(` ${describeError(error)}`, 'error')] }], ['file', 'hunk'])];
  }
}

export function* diffSections(
  opening: Section,
  files: readonly ChangedFile[],
  reader: DiffReader,
  options: DiffOptions,
  width: number,
): Generator<Section> {
  yield opening;
  for (const [index, file] of files.entries())
    yield* fileSections(file, positionOf(file, index, files), reader, options, width);
}
