import { type Command, InvalidArgumentError } from 'commander';
import type { Host } from '../../base/host.ts';
import type { Output } from './output.ts';

export interface Invocation<Options> {
  /** Its `cwd` is the folder of `-C`, if that was given. */
  readonly host: Host;
  readonly out: Output;
  readonly program: Command;
  readonly args: readonly string[];
  /** What came after `--`, for a command that takes paths. */
  readonly paths: readonly string[];
  /** The user has typed it as `/back`, inside their agent. */
  readonly isSlashCommand: boolean;
  readonly options: Options & { readonly json?: boolean; readonly C?: string };
}

/** One command: its arguments, its help and its handler. */
export interface CommandSpec<Options = object> {
  /** The name and the arguments, as commander writes them. */
  readonly usage: string;
  readonly alias?: string;
  readonly summary: string;
  readonly details?: string;
  readonly examples: readonly string[];
  /** The words that may come first, for a command such as `branch`. */
  readonly actions?: readonly string[];
  readonly takesPaths?: boolean;
  /** How the help names what follows `--`, where that is something else than paths. */
  readonly afterDashes?: string;
  /** It reports nothing, so it has no `--json`. */
  readonly silent?: boolean;
  options?(command: Command): void;
  /** Puts forms that commander cannot parse into ones that it can. */
  respell?(words: readonly string[]): string[];
  run(invocation: Invocation<Options>): void | Promise<void>;
}

export const repeatable = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];

export function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('Expected a whole number.');
  return Number(text);
}
