// Draws what `tmux capture-pane -e` prints, as a terminal would.
import { Resvg } from '@resvg/resvg-js';
import stringWidth from 'string-width';

export interface Palette {
  readonly background: string;
  readonly foreground: string;
  readonly colours: readonly string[];
}

const eight = (list: string): string[] => list.split(' ').map((hex) => `#${hex}`);
export const DARK: Palette = {
  background: '#1b1d22',
  foreground: '#d6d9df',
  colours: eight('2b2e36 ec6f78 8fc876 e5c07b 69aef0 c686e0 5bc0cc d6d9df'),
};
export const LIGHT: Palette = {
  background: '#fbfbfa',
  foreground: '#26282e',
  colours: eight('26282e c5302b 277f2f 9a6a00 1f5fcc 9430a8 087f92 c8c8c8'),
};

const [CELL_WIDTH, CELL_HEIGHT, MARGIN] = [9, 19, 12];

interface Pen {
  foreground?: string;
  background?: string;
  attributes: Set<number>;
}

function indexed(index: number, palette: Palette): string {
  if (index < 16) return palette.colours[index % 8] as string;
  const level = (step: number) => (step === 0 ? 0 : 55 + step * 40);
  const cube = index - 16;
  const channels =
    index >= 232
      ? Array(3).fill(8 + (index - 232) * 10)
      : [Math.floor(cube / 36), Math.floor(cube / 6) % 6, cube % 6].map(level);
  return `rgb(${channels})`;
}

function applyCodes(pen: Pen, codes: number[], palette: Palette): void {
  for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
    const side = (code >= 40 && code < 50) || code >= 100 ? 'background' : 'foreground';
    if (code === 0) Object.assign(pen, { foreground: undefined, background: undefined, attributes: new Set() });
    else if (code < 10) pen.attributes.add(code);
    else if (code < 30) for (const attribute of code === 22 ? [1, 2] : [code - 20]) pen.attributes.delete(attribute);
    else if (code % 10 === 8)
      pen[side] = codes.shift() === 5 ? indexed(codes.shift() ?? 0, palette) : `rgb(${codes.splice(0, 3)})`;
    else pen[side] = code % 10 === 9 ? undefined : indexed(code % 10, palette);
  }
}

/** Lines are drawn rather than typeset, so that they meet. */
const STROKES: Record<string, string> = {
  '─': 'm0 9.5h9',
  '│': 'm4.5 0v19',
  '├': 'm4.5 0v19m0 -9.5h4.5',
  '⎿': 'm4.5 0v14h4.5',
  '⏸': 'm3 5v9m3 0v-9',
  '╯': 'm4.5 0v5q0 4.5 -4.5 4.5',
};

function drawCell(
  character: string,
  x: number,
  y: number,
  cells: number,
  pen: Pen,
  palette: Palette,
): [string, string] {
  const colours = [pen.foreground ?? palette.foreground, pen.background ?? palette.background];
  const [ink, paper] = pen.attributes.has(7) ? colours.reverse() : colours;
  const back =
    paper === palette.background
      ? ''
      : `<rect x="${x}" y="${y}" width="${cells * CELL_WIDTH}" height="${CELL_HEIGHT}" fill="${paper}"/>`;
  const opacity = pen.attributes.has(2) ? ' opacity="0.58"' : '';
  if (character === ' ') return [back, ''];
  if (STROKES[character])
    return [back, `<path d="M${x} ${y}${STROKES[character]}" stroke="${ink}" fill="none"${opacity}/>`];
  const style = `${pen.attributes.has(1) ? ' font-weight="bold"' : ''}${pen.attributes.has(4) ? ' text-decoration="underline"' : ''}${opacity}`;
  const escaped = [...character].map((part) => `&#${part.codePointAt(0)};`).join('');
  return [back, `<text x="${x}" y="${y + 14}" fill="${ink}"${style}>${escaped}</text>`];
}

/** `panes` stand side by side, each with its width in columns. */
export function drawScreen(panes: readonly { capture: string; columns: number }[], rows: number, palette: Palette) {
  const layers: [string[], string[]] = [[], []];
  let left = 0;
  for (const { capture, columns } of panes) {
    const pen: Pen = { attributes: new Set() };
    if (left > 0)
      layers[1].push(
        `<path d="M${MARGIN + (left - 0.5) * CELL_WIDTH} ${MARGIN}v${rows * CELL_HEIGHT}" stroke="${palette.colours[2]}"/>`,
      );
    for (const [row, line] of capture.split('\n').entries()) {
      let column = left;
      for (const [index, piece] of line.split('\x1b').entries()) {
        const [, codes, content = ''] =
          index === 0 ? ['', undefined, piece] : (/^\[([\d;:]*)m(.*)$/s.exec(piece) ?? []);
        if (codes !== undefined) applyCodes(pen, codes.split(/[;:]/).map(Number), palette);
        for (const { segment } of new Intl.Segmenter().segment(content)) {
          const cells = stringWidth(segment);
          const [back, front] = drawCell(
            segment,
            MARGIN + column * CELL_WIDTH,
            MARGIN + row * CELL_HEIGHT,
            cells,
            pen,
            palette,
          );
          layers[0].push(back);
          layers[1].push(front);
          column += cells;
        }
      }
    }
    left += columns + 1;
  }
  const size = `width="${(left - 1) * CELL_WIDTH + 2 * MARGIN}" height="${rows * CELL_HEIGHT + 2 * MARGIN}"`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="DejaVu Sans Mono, Menlo, monospace" font-size="15">${layers.flat().join('')}</svg>`;
  return new Resvg(svg, { background: palette.background }).render();
}
