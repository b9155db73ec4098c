// ink-select-input keeps its own highlight, and moves it by the keys on Ink's standard input. It cannot be given the
// real one: its keys could not be rebound, and a digit or a pasted line break would choose an item. So Ink gets an input
// of its own, which carries only the keys that a binding passes on.
import { EventEmitter } from 'node:events';

const SEQUENCES = { up: '\x1b[A', down: '\x1b[B', enter: '\r' } as const;

export type MenuKey = keyof typeof SEQUENCES;

/** As much of a terminal's input stream as Ink uses. Unlike a real stream, it delivers what is written at once. */
export class MenuInput extends EventEmitter {
  readonly isTTY = true;
  readonly #unread: string[] = [];

  write(sequence: string): void {
    if (this.listenerCount('readable') === 0) return;
    this.#unread.push(sequence);
    this.emit('readable');
  }

  read(): string | null {
    return this.#unread.shift() ?? null;
  }

  // There is no device behind it, so these have nothing to do.
  setEncoding(): void {}
  setRawMode(): void {}
  ref(): void {}
  unref(): void {}
}

/**
 * A menu handles a key with the items and highlight of its last render. When keys come in a burst, React has not yet
 * rendered the earlier ones, so `renderNow` is called before each.
 */
export function menuSender(input: Pick<MenuInput, 'write'>, renderNow: () => void): (key: MenuKey) => void {
  return (key) => {
    renderNow();
    input.write(SEQUENCES[key]);
  };
}
