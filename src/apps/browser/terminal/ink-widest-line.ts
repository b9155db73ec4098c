// In the bundle, this stands in for `widest-line` inside Ink, which segments every text into graphemes on each frame.
import { cellWidth } from '../text/cells.ts';

const COLOUR_CODE = new RegExp(`${'\x1b'}\\[[0-9;]*m`, 'g');

/** The painter makes all the rows of a text equally wide, so the first tells. */
export default function widestLine(text: string): number {
  return cellWidth((text.split('\n', 1)[0] ?? '').replace(COLOUR_CODE, ''));
}
