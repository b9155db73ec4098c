import { basename } from 'node:path';

/** Enough of an agent's command line to tell its flags from its prompt. Each list is of names separated by spaces. */
export interface FlagSyntax {
  readonly switches: string;
  readonly withValue: string;
  /** Those of `withValue` whose value is a name, and so cannot hold a space. */
  readonly withName: string;
  /** These take every word up to the next flag. */
  readonly withValues: string;
  /** These choose a session, a prompt or a folder, and must not be given again. */
  readonly dropped: string;
}

const lists = (names: string, flag: string): boolean => names.split(/\s+/).includes(flag);

/** Splits a command line into what starts the agent and its arguments. Null when it is some other program. */
export function splitCommand(
  programPattern: RegExp,
  argv: readonly string[],
): { start: string[]; args: string[] } | null {
  const isRuntime = /^(node|nodejs|bun)$/.test(basename(argv[0] ?? ''));
  const at = isRuntime ? argv.findIndex((word, index) => index > 0 && !word.startsWith('-')) : 0;
  if (!programPattern.test(argv[at] ?? '')) return null;
  return { start: argv.slice(0, at + 1), args: argv.slice(at + 1) };
}

/** The arguments less the prompt and the session flags. */
export function lastingFlags(syntax: FlagSyntax, args: readonly string[]): string[] {
  const kept: string[] = [];
  for (let at = 0; at < args.length && args[at] !== '--'; at++) {
    const word = args[at] ?? '';
    if (!word.startsWith('-')) continue;
    const taken = word.includes('=') ? 0 : valuesTaken(syntax, word, args.slice(at + 1));
    if (!lists(syntax.dropped, word.split('=', 1)[0] ?? '')) kept.push(...args.slice(at, at + taken + 1));
    at += taken;
  }
  return kept;
}

function valuesTaken(syntax: FlagSyntax, flag: string, rest: readonly string[]): number {
  if (lists(syntax.switches, flag)) return 0;
  if (lists(syntax.withValue, flag)) return 1;
  const nextFlag = rest.findIndex((word) => word.startsWith('-'));
  const words = nextFlag === -1 ? rest.length : nextFlag;
  if (lists(syntax.withValues, flag)) return words;
  // The value is optional, or the flag is new to us. A sentence after it is the prompt, which must not be sent again.
  return words > 0 && !/\s/.test(rest[0] ?? '') ? 1 : 0;
}

/** The first argument that is neither a flag nor a flag's value: a subcommand, or the prompt. */
export function firstOperand(syntax: FlagSyntax, args: readonly string[]): string | undefined {
  for (let at = 0; at < args.length && args[at] !== '--'; at++) {
    const word = args[at] ?? '';
    if (!word.startsWith('-')) return word;
    if (!word.includes('=')) at += valuesTaken(syntax, word, args.slice(at + 1));
  }
  return undefined;
}

/**
 * The flags among words that were split at spaces, or null if any is in doubt. `explain --yolo` may have been one
 * prompt, and `--allow Bash(git push)` one value. So only switches and names are certain, and after them nothing but
 * words that a restart would drop however they were grouped.
 */
export function certainFlags(syntax: FlagSyntax, words: readonly string[]): string[] | null {
  let at = 0;
  for (; at < words.length; at++) {
    const word = words[at] ?? '';
    if (lists(syntax.switches, word)) continue;
    if (!lists(syntax.withName, word.split('=', 1)[0] ?? '')) break;
    if (!word.includes('=')) at++;
  }
  const isHarmless = (word: string, index: number) =>
    !word.startsWith('-') || (index === 0 && lists(syntax.dropped, word.split('=', 1)[0] ?? ''));
  return words.slice(at).every(isHarmless) ? words.slice(0, at) : null;
}
