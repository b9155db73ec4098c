// The sections of a review: each hunk under a heading that says where it is and which prompt wrote it.
import { headline, printable } from '../../../base/text.ts';
import type { ContentDiff, Decision, Decisions, Hunk, HunkedFile, HunkWriter } from '../../../operations/index.ts';
import { describeWriter } from '../../wording/blame.ts';
import { fitPath } from '../text/cells.ts';
import { clip, type Line, rule, spaces, text, widthOf, wrapWords } from '../text/line.ts';
import { remarksOn } from './change-remarks.ts';
import { placeholderRow, positionOf } from './diff-document.ts';
import { type FilePosition, type FixedRow, fixedSection, type Landmark, type Section } from './document.ts';
import { FileDiff } from './file-diff.ts';
import { functionAt, type Sides } from './file-side.ts';
import type { DiffOptions } from './spec.ts';

/** Each mark lays the review out again, so these remember their answers. */
export interface ReviewReader {
  content(file: HunkedFile): ContentDiff;
  sides(file: HunkedFile): Sides | undefined;
  writers(file: HunkedFile, hunk: Hunk): readonly HunkWriter[];
}

const VERDICTS: Readonly<Record<string, Line>> = {
  kept: [text('✓ kept  ', 'success strong')],
  rejected: [text('✗ rejected  ', 'error strong')],
};
/** With less room than this beside the path, the prompt gets a row of its own. */
const ROOM_FOR_PROMPT = 100;
const COMMENT_INDENT = 9;
/** Under more rows than this, a comment would be out of sight, so it goes above them. */
const LONG_HUNK = 14;

function writerLine([first, ...others]: readonly HunkWriter[], room: number): Line {
  if (!first) return [];
  const more = others.length > 0 ? [text(` and ${others.length} more`, 'muted')] : [];
  const words =
    first.prompt === null
      ? describeWriter(first, 0)
      : `"${headline(first.prompt, Math.max(8, room - widthOf(more) - 2))}"`;
  return [...clip([text(words, 'user')], room - widthOf(more)), ...more];
}

function titleOf(file: HunkedFile, hunk: Hunk, { verdict }: Decision, reader: ReviewReader, room: number): Line {
  const [edit, sides] = [hunk.edits[0], hunk.kind === 'lines' ? reader.sides(file) : undefined];
  const about = edit && sides ? functionAt(sides, edit) : remarksOn(file).join(', ');
  const lead = VERDICTS[verdict ?? ''] ?? [];
  const path = fitPath(printable(file.path), room - widthOf(lead));
  return clip([...lead, [path, 'strong'], ...(about ? [text(' · ', 'muted'), text(about, 'accent')] : [])], room);
}

function headingRows(
  file: HunkedFile,
  hunk: Hunk,
  decision: Decision,
  reader: ReviewReader,
  width: number,
): FixedRow[] {
  const title = (room: number) => titleOf(file, hunk, decision, reader, room);
  const writers = (room: number) => writerLine(reader.writers(file, hunk), room);
  const searched = () => file.path;
  if (width < ROOM_FOR_PROMPT)
    return [
      { line: () => rule(title(width - 4), [], width), searched },
      { line: () => [spaces(2), ...writers(width - 3)], searched: () => '' },
    ];
  return [{ line: () => rule(title(width >> 1), writers(width - widthOf(title(width >> 1)) - 9), width), searched }];
}

function commentRows({ comment }: Decision, width: number): FixedRow[] {
  return (comment ? wrapWords(comment, width - COMMENT_INDENT - 3) : []).map((row, index) => ({
    line: [spaces(COMMENT_INDENT), text(index === 0 ? '✎ ' : '  ', 'warning'), [row, 'warning']],
  }));
}

/** A hunk's context ends where its neighbours begin. */
function roomAround({ hunks }: HunkedFile, index: number, lineCount: number): [number, number] {
  const [above, below] = [hunks[index - 1]?.edits.at(-1), hunks[index + 1]?.edits[0]];
  return [above ? above.new + above.added : 0, below?.new ?? lineCount];
}

interface ReviewLayout {
  readonly reader: ReviewReader;
  readonly decisions: Decisions;
  readonly options: DiffOptions;
  readonly width: number;
}

function* fileSections(
  file: HunkedFile,
  position: FilePosition,
  { reader, decisions, options, width }: ReviewLayout,
): Generator<Section> {
  const note = placeholderRow(file, () => reader.content(file), options);
  const sides = note ? undefined : reader.sides(file);
  for (const [index, hunk] of file.hunks.entries()) {
    const decision = decisions.get(hunk.name) ?? {};
    const place = { file: position, hunk: hunk.name };
    const excerpt = sides && {
      file: position,
      sides,
      hunks: [hunk],
      within: roomAround(file, index, sides.added.rows.length),
    };
    const diff = excerpt && hunk.edits.length > 0 ? new FileDiff(excerpt, options, width) : undefined;
    const landmarks: Landmark[] = index === 0 ? ['file'] : [];
    if (!diff) landmarks.push('hunk');
    const comment = commentRows(decision, width);
    const [above, below] = (diff?.length ?? 0) > LONG_HUNK ? [comment, []] : [[], comment];
    const heading = [...headingRows(file, hunk, decision, reader, width), ...above, ...(note ? [note] : [])];
    yield fixedSection(heading.map((row, at) => ({ ...row, place, landmarks: at === 0 ? landmarks : [] })));
    if (diff) yield diff;
    yield fixedSection([...below, { line: [] }].map((row) => ({ ...row, place })));
  }
}

export function* reviewSections(files: readonly HunkedFile[], layout: ReviewLayout): Generator<Section> {
  for (const [index, file] of files.entries()) yield* fileSections(file, positionOf(file, index, files), layout);
}
