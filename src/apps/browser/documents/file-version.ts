// A whole file as it was at one moment, with the prompt behind each run of lines.

import type { BlameLine } from '../../../operations/index.ts';
import { describeWriter } from '../../wording/blame.ts';
import { clamp } from '../layout.ts';
import { clip, fit, type Line, text } from '../text/line.ts';
import type { Section } from './document.ts';
import { FileSide } from './file-side.ts';
import { languageOf } from './highlight.ts';

const writerKey = (line: BlameLine | undefined): string => `${line?.by} ${line?.turn}`;

/** `isNew` tells the lines that this very version has brought. */
export function fileSection(
  path: string,
  lines: readonly BlameLine[],
  isNew: (line: BlameLine) => boolean,
  width: number,
): Section {
  const side = new FileSide(
    lines.map((line) => line.text),
    languageOf(path),
    false,
  );
  const gutterWidth = clamp(Math.round(width / 4), 12, 44);
  const digits = String(lines.length).length;
  const isBrought = (index: number): boolean => !!lines[index] && isNew(lines[index]);
  const gutter = (index: number): Line => {
    const line = lines[index];
    if (!line || writerKey(line) === writerKey(lines[index - 1]))
      return [text(line?.by === 'unrecorded' ? '' : '│', 'rule')];
    const style = { agent: 'turn', user: 'user', git: 'muted', uncertain: 'warning', unrecorded: 'muted' }[line.by];
    return [text(describeWriter(line, 200), style)];
  };
  return {
    length: lines.length,
    line: (index) =>
      clip(
        [
          ...fit(gutter(index), gutterWidth),
          text(` ${String(index + 1).padStart(digits)}`, isBrought(index) ? 'plus' : 'muted'),
          text(isBrought(index) ? ' + ' : '   ', 'plus'),
          ...side.coloured(index),
        ],
        width,
      ),
    placeAt: (line) => ({ line }),
    isLandmark: (index, kind) => kind === 'hunk' && isBrought(index) && !isBrought(index - 1),
    mentions: (index, query) => side.plain(index).toLowerCase().includes(query),
  };
}
