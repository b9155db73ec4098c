// A tool call in a conversation: a row of its own, and when it is open its edit or its output.

import { diffArrays } from 'diff';
import { count, headline, printable, shorten, splitLines } from '../../../base/text.ts';
import { type Call, sumCounts } from '../../../operations/index.ts';
import { fitPath } from '../text/cells.ts';
import { countsLine } from '../text/counts.ts';
import { clip, fit, type Line, paragraph, type Segment, spaces, text, under, widthOf, wrapLine } from '../text/line.ts';
import { outputLines } from './command-output.ts';
import { highlight, languageOf } from './highlight.ts';

type CallEdit = NonNullable<Call['edit']>;

const rowsOf = (content: string): string[] =>
  splitLines(content).map((row) => printable(row.trimEnd().replaceAll('\t', '    ')));

const partsOf = ({ before, after }: CallEdit) => diffArrays(rowsOf(before), rowsOf(after));

function signOf(isAdded: boolean, isRemoved: boolean): [sign: Segment, style: string] {
  if (isAdded) return [text('+ ', 'added plus'), 'added'];
  return isRemoved ? [text('− ', 'removed minus'), 'removed'] : [spaces(2), ''];
}

/** An edit as its call gives it, which is without line numbers. */
export function editLines(path: string, edit: CallEdit, width: number): Line[] {
  return partsOf(edit).flatMap(({ value, added, removed }) => {
    const [sign, style] = signOf(added, removed);
    const rows = highlight(removed ? undefined : languageOf(path), value).flatMap((row) => wrapLine(row, width - 2));
    return rows.map((row) => fit([sign, ...under(style, row)], width, style));
  });
}

function resultLine({ result, edit }: Call): Line {
  if (!result) return [text('no result', 'muted')];
  if (result.failed) return [text('✗ failed', 'error')];
  // A call that writes a whole file does not say what was there before.
  if (edit?.before === '') return [text(`${count(splitLines(edit.after).length, 'line')} written`, 'muted')];
  if (edit) {
    const counts = partsOf(edit).map((part) => ({
      added: part.added ? part.count : 0,
      removed: part.removed ? part.count : 0,
    }));
    return countsLine(sumCounts(counts));
  }
  const output = result.text.trimEnd();
  return [text(output ? count(output.split('\n').length, 'line') : 'no output', 'muted')];
}

export function callLines(call: Call, isOpen: boolean, width: number): Line[] {
  const { name, detail, edit, result } = call;
  const outcome = [spaces(2), ...resultLine(call)];
  const lead = [text(`${isOpen ? '▾' : '▸'} `, 'muted'), text(`${name} `, 'accent')];
  const room = Math.max(8, width - widthOf([...lead, ...outcome]));
  const whole = [...lead, text(edit ? fitPath(printable(detail), room) : headline(detail, width))];
  const title = [...clip(whole, width - widthOf(outcome)), ...outcome];
  if (!isOpen) return [title];
  const isCut = detail.includes('\n') || widthOf([...whole, ...outcome]) > width;
  const body =
    edit && !result?.failed ? editLines(detail, edit, width - 4) : outputLines(result?.text ?? '', width - 4);
  return [
    title,
    ...(isCut ? paragraph(shorten(detail, 4000), width, '', 2) : []),
    ...body.map((line) => [text('  │ ', 'rule'), ...line]),
  ];
}
