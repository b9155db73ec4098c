// Turns what the terminal sends into keys. Fast typing arrives as one chunk, and a sequence may arrive in two.

/** A cell of the screen, counted from 0. */
export interface Point {
  readonly x: number;
  readonly y: number;
}

/** `at` is given for `click`, `wheel-up` and `wheel-down`. */
export type Input = { readonly key: string; readonly at?: Point } | { readonly paste: string };

const ESCAPE = '\x1b';
const CTRL_C = '\x03';
const [PASTE_START, PASTE_END] = [`${ESCAPE}[200~`, `${ESCAPE}[201~`];
const NAMED: Readonly<Record<string, string>> = {
  '\r': 'enter',
  '\n': 'enter',
  '\t': 'tab',
  ' ': 'space',
  '\x7f': 'backspace',
  '\b': 'backspace',
};
const SEQUENCES: Readonly<Record<string, string>> = {
  A: 'up',
  B: 'down',
  C: 'right',
  D: 'left',
  H: 'home',
  F: 'end',
  Z: 'shift-tab',
  I: 'focus',
  '1~': 'home',
  '7~': 'home',
  '4~': 'end',
  '8~': 'end',
  '3~': 'delete',
  '5~': 'pageup',
  '6~': 'pagedown',
};

export const KEY_NAMES: ReadonlySet<string> = new Set(['escape', ...Object.values(NAMED), ...Object.values(SEQUENCES)]);

const BUTTONS: Readonly<Record<string, string>> = { 0: 'click', 64: 'wheel-up', 65: 'wheel-down' };

function inputOfSequence(body: string): Input | undefined {
  const [, button, x, y] = /^<(\d+);(\d+);(\d+)M$/.exec(body) ?? [];
  const key = button === undefined ? SEQUENCES[body] : BUTTONS[button];
  if (key === undefined) return undefined;
  return button === undefined ? { key } : { key, at: { x: Number(x) - 1, y: Number(y) - 1 } };
}

function nameOfCharacter(character: string): string {
  const code = character.charCodeAt(0);
  return NAMED[character] ?? (code < 32 ? `ctrl-${String.fromCharCode(code + 96)}` : character);
}

export class KeyReader {
  #pending = '';

  /** A lone escape may be the key, or the start of a sequence. Call `flush` if nothing follows it soon. */
  get isWaiting(): boolean {
    return this.#pending !== '' && !this.#pending.startsWith(PASTE_START);
  }

  flush(): Input[] {
    const wasEscape = this.#pending === ESCAPE;
    if (this.isWaiting) this.#pending = '';
    return wasEscape ? [{ key: 'escape' }] : [];
  }

  read(chunk: string): Input[] {
    const inputs: Input[] = [];
    let rest = this.#pending + chunk;
    while (rest !== '') {
      const taken = takeOne(rest);
      if (!taken) break;
      if (taken.input) inputs.push(taken.input);
      rest = rest.slice(taken.length);
    }
    this.#pending = rest;
    return inputs;
  }
}

/** Null when more must arrive first. A sequence that means nothing to us is taken and dropped. */
function takeOne(rest: string): { length: number; input?: Input } | null {
  if (rest.startsWith(PASTE_START)) {
    const end = rest.indexOf(PASTE_END);
    if (end !== -1) return { length: end + PASTE_END.length, input: { paste: rest.slice(PASTE_START.length, end) } };
    // The end of a paste can get lost, and Ctrl-c must quit even then.
    return rest.endsWith(CTRL_C) ? { length: rest.length, input: { key: 'ctrl-c' } } : null;
  }
  if (!rest.startsWith(ESCAPE)) {
    const character = String.fromCodePoint(rest.codePointAt(0) ?? 0);
    return { length: character.length, input: { key: nameOfCharacter(character) } };
  }
  const body = /^(?:\[([0-?]*[ -/]*[@-~])|O([@-~]))/.exec(rest.slice(1, 64));
  if (body) {
    return { length: 1 + body[0].length, input: inputOfSequence(body[1] ?? body[2] ?? '') };
  }
  return /^(\[[0-?]{0,32}|O)?$/.test(rest.slice(1)) ? null : { length: 1, input: { key: 'escape' } };
}
