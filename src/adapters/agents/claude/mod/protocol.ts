// What the mod and the package say to each other. The mod is a copy that outlives an upgrade, so it says which version
// of this it speaks.

export const PROTOCOL = 1;

/** An order names a session, jobs or a text. It never names a program, and nothing is sent to a model. */
export type ModOrder =
  /** Ends the turn, the jobs in `ends`, and any subagent or command at work that is not in `keeps`. */
  | {
      readonly kind: 'interrupt';
      readonly session: string;
      readonly ends: readonly string[];
      readonly keeps: readonly string[];
    }
  /** With a null `session` it begins an empty one, and with none it stays on its own. The prompts are for `withDraft`. */
  | {
      readonly kind: 'open';
      readonly session?: string | null;
      readonly prompt: string;
      readonly earlierPrompt?: string;
    }
  /** Does nothing. Every answer has the user's draft. */
  | { readonly kind: 'look' };

/** A line that one of the mod's commands prints is shown, unless it is this mark and a `Request`. */
export const REQUEST_MARK = '\x1e';

export type Request =
  /** The answer is the choice as a line of input, which is empty if the user makes none. */
  | { readonly question: string; readonly choices: readonly string[] }
  /** For above the prompt. */
  | { readonly row: string };
