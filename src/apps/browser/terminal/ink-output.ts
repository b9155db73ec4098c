// In the bundle, this stands in for Ink's `output.js`, which parses every colour code into a grid of cells and writes
// them out again, on each frame. Our boxes never overlap or clip, so their rows can simply be joined.
import paintedWidth from './ink-widest-line.ts';

interface Piece {
  readonly x: number;
  readonly text: string;
}

type Transformer = (row: string, index: number) => string;

export default class Output {
  readonly #rows: Piece[][];

  constructor({ height }: { readonly height: number }) {
    this.#rows = Array.from({ length: height }, () => []);
  }

  write(x: number, y: number, text: string, { transformers }: { readonly transformers: readonly Transformer[] }): void {
    for (const [index, row] of text.split('\n').entries()) {
      this.#rows[y + index]?.push({
        x,
        text: transformers.reduce((result, transform) => transform(result, index), row),
      });
    }
  }

  get(): { output: string; height: number } {
    const join = (pieces: Piece[]) =>
      pieces
        .sort((a, b) => a.x - b.x)
        .reduce((row, { x, text }) => row + ' '.repeat(Math.max(0, x - paintedWidth(row))) + text, '')
        .trimEnd();
    return { output: this.#rows.map(join).join('\n'), height: this.#rows.length };
  }
}
