import { showInPager } from '../../base/editor-and-pager.ts';
import type { Host } from '../../base/host.ts';
import { printable } from '../../base/text.ts';
import type { Progress } from '../../operations/index.ts';

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, magenta: 35, cyan: 36 } as const;
const BAR_WIDTH = 24;

/** Results go to stdout, and progress and messages to stderr. */
export class Output {
  readonly isColoured: boolean;
  readonly #host: Host;

  constructor(host: Host) {
    this.#host = host;
    this.isColoured = process.stdout.isTTY && !host.env.NO_COLOR && host.env.TERM !== 'dumb';
  }

  get columns(): number {
    return process.stdout.isTTY ? process.stdout.columns : Infinity;
  }

  /** Applies a style, after making the text safe to print with `printable`. */
  style(style: keyof typeof CODES | null, text: string): string {
    return style && this.isColoured && text ? `\x1b[${CODES[style]}m${printable(text)}\x1b[0m` : printable(text);
  }

  /** Lines that have been through `style`, or hold no outside text. */
  print(lines: readonly string[], stream: NodeJS.WriteStream = process.stdout): void {
    if (lines.length > 0) stream.write(`${lines.join('\n')}\n`);
  }

  tell(message: string): void {
    process.stderr.write(`${printable(message)}\n`);
  }

  json(value: unknown): void {
    // `JSON.stringify` does not escape DEL and the C1 control characters, and some terminals act on them.
    const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
    this.print([JSON.stringify(value, null, 2).replace(/[\x7f-\x9f]/g, escaped)]);
  }

  /** Goes through the pager when it would not fit on the terminal. */
  page(text: string): void {
    const isLong = process.stdout.isTTY && text.split('\n', process.stdout.rows + 1).length > process.stdout.rows;
    if (!isLong || !showInPager(this.#host, text, 'FRX')) process.stdout.write(text);
  }

  /** Runs `work` with a bar that appears once it has taken a noticeable time. */
  async withProgress<T>(label: string, work: (report: (progress: Progress) => void) => Promise<T>): Promise<T> {
    let due = Date.now() + 300;
    let isShown = false;
    const report = ({ done, total }: Progress): void => {
      if (!process.stderr.isTTY || Date.now() < due || total === 0) return;
      due = Date.now() + 80;
      isShown = true;
      const filled = Math.round((done / total) * BAR_WIDTH);
      process.stderr.write(`\r${label} [${'#'.repeat(filled).padEnd(BAR_WIDTH, '.')}] ${done} of ${total}\x1b[K`);
    };
    try {
      return await work(report);
    } finally {
      if (isShown) process.stderr.write('\r\x1b[K');
    }
  }
}
