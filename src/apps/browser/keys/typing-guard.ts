// People type prompts into the wrong pane by mistake. A character that the view has no binding for is taken as a sign
// of that. The rest of the line is then ignored, so that its other letters and its Enter start nothing.
import { SECOND } from '../../../base/durations.ts';

/** After this long without a key, the line counts as given up. */
const PAUSE_THAT_ENDS_TYPING = 2 * SECOND;
/** Within a word, the next letter comes sooner than this. */
const PAUSE_AFTER_A_COMMAND = 300;

export const isText = (key: string): boolean => key === 'space' || [...key].length === 1;

const isPartOfLine = (key: string): boolean => isText(key) || key === 'backspace' || key === 'enter';

export class TypingGuard {
  readonly #now: () => number;
  #lastTyped: number | null = null;
  #heldBack: { drop(): void } | null = null;
  #lastKey = 0;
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
    const isTyping = this.#lastTyped !== null && this.#now() - this.#lastTyped < PAUSE_THAT_ENDS_TYPING;
    const isSwallowed = (isTyping || this.#heldBack !== null) && isPartOfLine(key);
    this.end();
    if (isSwallowed && key !== 'enter') this.noteTyping();
    return isSwallowed;
  }

  /** Waits to see whether the last key was meant as a command: it was if no other follows at once. */
  standsAlone(): Promise<boolean> {
    return new Promise((resolve) => {
      const settle = (isAlone: boolean): void => {
        clearTimeout(timer);
        this.#heldBack = null;
        resolve(isAlone);
      };
      const timer = setTimeout(settle, PAUSE_AFTER_A_COMMAND, true);
      this.#heldBack = { drop: () => settle(false) };
    });
  }
}
