// A command's output, with its colours and none of its other escapes.
import { stripVTControlCharacters } from 'node:util';
import { type Line, type Segment, text, wrapLine } from '../text/line.ts';

const COLOUR = new RegExp(`${'\x1b'}\\[([\\d;]*)m`);
/** A program that never resets its colours would otherwise make ever longer styles. */
const CODES_KEPT = 6;

export function outputLines(output: string, width: number): Line[] {
  let codes: string[] = [];
  return output
    .trimEnd()
    .split(/\r*\n/)
    .flatMap((row) => {
      const segments: Segment[] = [];
      // A progress bar overwrites itself after each carriage return, so only the text after the last one is kept.
      const visible = row.slice(row.lastIndexOf('\r') + 1);
      // The pattern has a group, so the parts are text and colour codes in turn.
      for (const [index, part] of visible.split(COLOUR).entries()) {
        if (index % 2 === 1) codes = /^0*$/.test(part) ? [] : [...codes.slice(-CODES_KEPT), `sgr=${part}`];
        else segments.push(text(stripVTControlCharacters(part).replaceAll('\t', '    '), codes.join(' ')));
      }
      return wrapLine(segments, width);
    });
}
