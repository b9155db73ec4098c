// People type prompts into the wrong pane by mistake. A character that the view has no binding for is taken as a sign
// of that. The rest of the line is then ignored, so that its other letters and its Enter start nothing.
import { SECOND } from '../../../base/durations.ts';

/** After this long without a key, the line counts as given up. */
const PAUSE_THAT_ENDS_TYPING = 2 * SECOND;
/** Within a word, the next letter comes sooner than this. */
export const PAUSE_AFTER_A_COMMAND = 300;
/** Once the browser has gone, the rest of a sentence would run in the shell. So this allows for a slow typist too. */
export const PAUSE_BEFORE_QUITTING = 600;

export const isText = (key: string): boolean => key === 'space' || [...key].length === 1;

/** People go back to mend a word as they type. */
const LINE_KEYS = ['backspace', 'delete', 'left', 'right', 'home', 'end', 'ctrl-a', 'ctrl-e', 'ctrl-w', 'enter'];
const isPartOfLine = (key: string): boolean => isText(key) || LINE_KEYS.includes(key);

export class TypingGuard {
  readonly #now: () => number;
  #lastTyped: number | null = null;
  #heldBack: { drop(): void } | null = null;
  #lastKey = 0;
  /** When each key of the present line came: outside any prompt, and then in the prompt that the last of those opened. */
  #beforePrompt: number[] = [];
  #inPrompt: number[] = [];
  /** These take back what the keys of the present word have done. */
  #retractions: (() => void)[] = [];

  constructor(now: () => number) {
    this.#now = now;
  }

  noteTyping(): void {
    this.#lastTyped = this.#now();
    for (const retract of this.#retractions.splice(0).reverse()) retract();
  }

  /** For a key that has to act at once: `retract` is called if it turns out to have been a word's letter. */
  ifTyping(retract: () => void): void {
    this.#retractions.push(retract);
  }

  end(): void {
    this.#heldBack?.drop();
    this.#lastTyped = null;
  }

  /** Whether a key belongs to a line that is being typed. Enter is its last, and any key that is not text ends it too. */
  swallows(key: string): boolean {
    if (!isText(key) || this.#now() - this.#lastKey > PAUSE_AFTER_A_COMMAND) this.#retractions = [];
    this.#lastKey = this.#now();
    this.#beforePrompt = isText(key) ? [...this.#beforePrompt.slice(-1), this.#lastKey] : [];
    this.#inPrompt = [];
    const isTyping = this.#lastTyped !== null && this.#now() - this.#lastTyped < PAUSE_THAT_ENDS_TYPING;
    const isSwallowed = (isTyping || this.#heldBack !== null) && isPartOfLine(key);
    this.end();
    if (isSwallowed && key !== 'enter') this.noteTyping();
    return isSwallowed;
  }

  noteKeyInPrompt(): void {
    this.#inPrompt.push(this.#now());
  }

  /** Whether the key that opened the prompt may have been a letter of a sentence: no pause set it apart from the rest. */
  mayBeSentence(): boolean {
    const [opening, earlier = -Infinity] = this.#beforePrompt.toReversed();
    if (opening === undefined) return false;
    if (opening - earlier < PAUSE_AFTER_A_COMMAND) return true;
    const [first, ...later] = this.#inPrompt.map((time, index) => time - (this.#inPrompt[index - 1] ?? opening));
    const usual = later.sort((a, b) => a - b)[later.length >> 1] ?? 0;
    return first !== undefined && first < Math.max(PAUSE_AFTER_A_COMMAND, 2 * usual);
  }

  /** Waits to see whether the last key was meant as a command: it was if no other follows at once. */
  standsAlone(pause = PAUSE_AFTER_A_COMMAND): Promise<boolean> {
    return new Promise((resolve) => {
      const settle = (isAlone: boolean): void => {
        clearTimeout(timer);
        this.#heldBack = null;
        resolve(isAlone);
      };
      const timer = setTimeout(settle, pause, true);
      this.#heldBack = { drop: () => settle(false) };
    });
  }
}
