// All that Ink leaves to us: the alternate screen, redrawing only what changed, input, suspending, and leaving the
// terminal as it was found however the program ends.
import { Writable } from 'node:stream';
import type { ReadStream, WriteStream } from 'node:tty';
import { type Input, KeyReader } from './keys.ts';

export interface Size {
  readonly columns: number;
  readonly rows: number;
}

export interface TerminalEvents {
  onInput(inputs: readonly Input[]): void;
  onResize(size: Size): void;
}

const mode = (codes: readonly number[], state: 'h' | 'l'): string =>
  codes.map((code) => `\x1b[?${code}${state}`).join('');
/** The alternate screen, bracketed paste and focus reports. */
const SWITCHED_ON = [1049, 2004, 1004];
const MOUSE = [1000, 1006];
/** Line wrapping and the cursor. */
const SWITCHED_OFF = [7, 25];
const SYNCHRONISED = [2026];
const ESCAPE_WAIT = 25;
const SIGNALS = { SIGHUP: 1, SIGINT: 2, SIGQUIT: 3, SIGTERM: 15 } as const;

export class Terminal {
  /** For Ink, which in its debug mode writes each whole frame and nothing else. */
  readonly stream: Writable & { columns: number; rows: number };
  readonly #input: ReadStream;
  readonly #output: WriteStream;
  readonly #modes: readonly number[];
  readonly #keys = new KeyReader();
  #frame: readonly string[] = [];
  #shown: readonly string[] = [];
  #isOpen = false;
  #escapeTimer: NodeJS.Timeout | undefined;

  constructor(input: ReadStream, output: WriteStream, mouse: boolean) {
    this.#input = input;
    this.#output = output;
    this.#modes = [...SWITCHED_ON, ...(mouse ? MOUSE : [])];
    const write = (frame: string, _: unknown, done: () => void) => {
      if (frame !== '') this.#frame = frame.split('\n');
      this.#draw();
      done();
    };
    this.stream = Object.assign(new Writable({ decodeStrings: false, write }), this.size);
  }

  get size(): Size {
    return { columns: this.#output.columns || 80, rows: this.#output.rows || 24 };
  }

  start(events: TerminalEvents): void {
    this.#input.setEncoding('utf8').on('data', (chunk: string) => {
      clearTimeout(this.#escapeTimer);
      events.onInput(this.#keys.read(chunk));
      if (this.#keys.isWaiting) this.#escapeTimer = setTimeout(() => events.onInput(this.#keys.flush()), ESCAPE_WAIT);
    });
    const resize = () => {
      Object.assign(this.stream, this.size);
      this.#shown = [];
      events.onResize(this.size);
    };
    this.#output.on('resize', resize);
    // The size may have changed since it was first read.
    resize();
    // When the terminal itself has gone, there is nothing to put back.
    for (const stream of [this.#input, this.#output]) stream.on('error', () => process.exit(1));
    this.#input.on('end', () => process.exit(1));
    process.on('exit', () => this.close());
    for (const [signal, number] of Object.entries(SIGNALS)) process.on(signal, () => process.exit(128 + number));
    process.on('SIGCONT', () => this.#reopen());
    this.#open();
  }

  close(): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    this.#output.write(`\x1b[0m${mode(SWITCHED_OFF, 'h')}${mode(this.#modes.toReversed(), 'l')}`);
    this.#input.setRawMode(false);
  }

  redraw(): void {
    this.#shown = [];
    this.#draw();
  }

  /** Gives the terminal to another program for as long as `work` runs. */
  lend<T>(work: () => T): T {
    this.close();
    try {
      return work();
    } finally {
      this.#open();
    }
  }

  /** Raw mode keeps Ctrl-z from the system, so we stop the job ourselves. With no shell to return to, nothing happens. */
  suspend(): void {
    this.lend(() => process.kill(0, 'SIGTSTP'));
  }

  /** Asks the terminal to put text on the clipboard. */
  copy(content: string): void {
    this.#output.write(`\x1b]52;c;${Buffer.from(content).toString('base64')}\x07`);
  }

  #open(): void {
    this.#isOpen = true;
    this.#input.setRawMode(true);
    this.#output.write(mode(this.#modes, 'h') + mode(SWITCHED_OFF, 'l'));
    this.redraw();
  }

  /** The shell has had the terminal, and has set it as it likes. */
  #reopen(): void {
    if (!this.#isOpen) return;
    this.#input.setRawMode(false);
    this.#input.setRawMode(true);
    this.redraw();
  }

  #draw(): void {
    if (!this.#isOpen) return;
    let changes = '';
    for (const [index, row] of this.#frame.slice(0, this.size.rows).entries()) {
      if (row !== this.#shown[index]) changes += `\x1b[${index + 1}H\x1b[2K${row}`;
    }
    this.#shown = this.#frame;
    if (changes) this.#output.write(mode(SYNCHRONISED, 'h') + changes + mode(SYNCHRONISED, 'l'));
  }
}
