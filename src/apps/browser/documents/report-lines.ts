import type { Flag } from '../../../operations/index.ts';
import { describeFlags } from '../../wording/report.ts';
import { clip, type Line, paragraph, text } from '../text/line.ts';

/** The flags get at most `most` rows. */
export function reportLines(totals: readonly string[], flags: readonly Flag[], width: number, most: number): Line[] {
  const said = describeFlags(flags).map((words) => `! ${words}`);
  const wrapped = said.flatMap((words) => paragraph(words, width, 'warning'));
  const lines = wrapped.length <= most ? wrapped : said.map((words) => clip([text(` ${words}`, 'warning')], width));
  const more: Line = [text(` ! and ${lines.length - most + 1} more`, 'warning')];
  return [
    ...(totals.length > 0 ? paragraph(totals.join(' · '), width, 'strong') : []),
    ...(lines.length > most ? [...lines.slice(0, most - 1), more] : lines),
  ];
}
