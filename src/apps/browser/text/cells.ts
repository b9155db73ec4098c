// Text by the terminal cells that it fills. It must have been through `printable` first.
import stringWidth from 'string-width';
import { BoundedCache } from '../../../base/bounded-cache.ts';

/** Latin letters, and the punctuation and drawing characters that we use. Each fills one cell. */
const ONE_CELL_EACH = /^[ -~\xa0-\xac\xae-\u024f…−·‹›↳→←↑↓─│├╯╰▸▾●○◆◇⚑✓✗▲▌✎•]*$/;

const widths = new BoundedCache<string, number>(2000);
let segmenter: Intl.Segmenter | undefined;

function* graphemes(text: string): Generator<{ text: string; width: number }> {
  segmenter ??= new Intl.Segmenter();
  for (const { segment } of segmenter.segment(text)) {
    yield { text: segment, width: widths.remember(segment, () => stringWidth(segment)) };
  }
}

export function cellWidth(text: string): number {
  if (ONE_CELL_EACH.test(text)) return text.length;
  return widths.remember(text, () => [...graphemes(text)].reduce((total, { width }) => total + width, 0));
}

/** The longest start of a text that fits, never splitting a grapheme. */
export function takeCells(text: string, cells: number): string {
  if (ONE_CELL_EACH.test(text.slice(0, cells + 1))) return text.slice(0, Math.max(0, cells));
  let [length, used] = [0, 0];
  for (const grapheme of graphemes(text.slice(0, cells * 16 + 16))) {
    used += grapheme.width;
    if (used > cells) break;
    length += grapheme.text.length;
  }
  return text.slice(0, length);
}

/** Cuts from the left, because the end of a path says the most. */
export function fitPath(path: string, cells: number): string {
  const excess = cellWidth(path) - cells;
  if (excess <= 0) return path;
  const rest = path.slice(takeCells(path, excess + 1).length);
  return `…${cellWidth(rest) < cells ? rest : rest.slice(takeCells(rest, 2).length)}`;
}
