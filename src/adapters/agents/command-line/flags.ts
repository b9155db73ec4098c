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

const flagName = (word: string): string => word.split('=', 1)[0] ?? '';
const isListed = (names: string, flag: string): boolean => names.split(/\s+/).includes(flag);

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
    if (!isListed(syntax.dropped, flagName(word))) kept.push(...args.slice(at, at + taken + 1));
    at += taken;
  }
  return kept;
}

function valuesTaken(syntax: FlagSyntax, flag: string, rest: readonly string[]): number {
  if (isListed(syntax.switches, flag)) return 0;
  if (isListed(syntax.withValue, flag)) return 1;
  const nextFlag = rest.findIndex((word) => word.startsWith('-'));
  const words = nextFlag === -1 ? rest.length : nextFlag;
  if (isListed(syntax.withValues, flag)) return words;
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
 * The flags in a command line that `ps` joined with spaces, or null if any is in doubt. `explain --yolo` may have been
 * one prompt, and `--allow Bash(git push)` one value. So only leading switches and flags whose value is a name are
 * certain. Whatever follows them must be something that a restart would drop, however it was grouped.
 */
export function certainFlags(syntax: FlagSyntax, words: readonly string[]): string[] | null {
  let at = 0;
  for (; at < words.length; at++) {
    const word = words[at] ?? '';
    if (isListed(syntax.switches, word)) continue;
    if (!isListed(syntax.withName, flagName(word))) break;
    if (!word.includes('=')) at++;
  }
  const isHarmless = (word: string, index: number) =>
    !word.startsWith('-') || (index === 0 && isListed(syntax.dropped, flagName(word)));
  return words.slice(at).every(isHarmless) ? words.slice(0, at) : null;
}
