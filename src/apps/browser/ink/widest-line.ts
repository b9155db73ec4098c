// Replaces `widest-line` inside Ink, which splits every line that is not pure ASCII into graphemes, on each frame. Nearly
// all of our lines hold a drawing character, and `cellWidth` knows that those fill one cell.
// In a pane of 80×48, a key costs about 4 ms of processor time with this, and 14 ms without.
import { stripVTControlCharacters } from 'node:util';
import { cellWidth } from '../text/cells.ts';

const COLOUR_CODE = new RegExp(`${'\x1b'}\\[[0-9;]*m`, 'g');

function withoutEscapes(text: string): string {
  const plain = text.replace(COLOUR_CODE, '');
  return plain.includes('\x1b') ? stripVTControlCharacters(plain) : plain;
}

export const paintedWidth = (line: string): number => cellWidth(withoutEscapes(line));

export default function widestLine(text: string): number {
  let widest = 0;
  for (const line of withoutEscapes(text).split('\n')) widest = Math.max(widest, cellWidth(line));
  return widest;
}
