// The controller for agents that are moved to another session by ending their process and starting a new one.

import { isRunning, signalProcess } from '../../../base/processes.ts';
import { printableLines } from '../../../base/text.ts';
import { waitFor } from '../../../base/waiting.ts';
import { type SessionId, sessionId } from '../../../store/ids.ts';
import type { Controller, Destination, ProcessRole, StartCommand } from '../controller.ts';
import { certainFlags, type FlagSyntax, lastingFlags, splitCommand } from './flags.ts';
import { flagsForSettings, type SettingSyntax } from './settings.ts';

/** The agent runs its session-end hooks before it exits, and each may take ten seconds. */
const STOP_TIMEOUT = 15_000;
/** Linux allows 128 KB for one argument. */
const LONGEST_PREFILL = 30_000;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

interface CommandLine {
  readonly program: string;
  /** Matches the path of the program, or of the script that Node runs. */
  readonly programPattern: RegExp;
  readonly flags: FlagSyntax;
  readonly settings?: SettingSyntax;
  isHeadless(args: readonly string[]): boolean;
  /** For a headless process that hosts the sessions of several windows: why it is not stopped. */
  whyShared?(args: readonly string[]): string | null;
  sessionArguments(session: SessionId, isNew: boolean): string[];
  /** Puts text in the input box, unsent. */
  prefillArguments?(prompt: string): string[];
}

function identify(syntax: CommandLine, argv: readonly string[]): ProcessRole | null {
  const args = splitCommand(syntax.programPattern, argv)?.args;
  if (!args) return null;
  const explanation = syntax.whyShared?.(args);
  if (explanation) return { kind: 'shared', explanation };
  return { kind: syntax.isHeadless(args) ? 'headless' : 'interactive' };
}

/**
 * Takes out the words that name a session, such as `--resume ID`. A prefill flag right after them is taken out with all
 * that follows, because a restart of ours puts the prompt last.
 */
function withoutSession(syntax: CommandLine, words: readonly string[]): readonly string[] {
  const at = words.findIndex((word) => UUID.test(word));
  if (at < 1) return words;
  const session = sessionId(words[at] ?? '');
  if (![true, false].some((isNew) => syntax.sessionArguments(session, isNew)[0] === words[at - 1])) return words;
  const [prefill] = syntax.prefillArguments?.('') ?? [];
  const rest = prefill !== undefined && words[at + 1]?.startsWith(prefill) ? [] : words.slice(at + 1);
  // Anything but a flag before them could be the start of a prompt that they are part of.
  const before = words.slice(0, at - 1);
  return certainFlags(syntax.flags, before)?.length === before.length ? [...before, ...rest] : words;
}

function certainCommand(syntax: CommandLine, words: readonly string[]): string[] | null {
  const parts = splitCommand(syntax.programPattern, words);
  const flags = parts && certainFlags(syntax.flags, withoutSession(syntax, parts.args));
  return flags && [...parts.start, ...flags];
}

function prefillFor(syntax: CommandLine, prompt: string | null): string[] {
  if (!prompt || prompt.length > LONGEST_PREFILL) return [];
  return syntax.prefillArguments?.(printableLines(prompt)) ?? [];
}

function startCommand(syntax: CommandLine, argv: readonly string[], to: Destination): StartCommand {
  const parts = splitCommand(syntax.programPattern, argv);
  const { start, args } = parts && !syntax.isHeadless(parts.args) ? parts : { start: [syntax.program], args: [] };
  const prefill = prefillFor(syntax, to.prompt);
  const settings = flagsForSettings(syntax.settings ?? {}, to.settings ?? {}, args);
  const lasting = lastingFlags({ ...syntax.flags, dropped: `${syntax.flags.dropped} ${settings.replaces}` }, args);
  return {
    argv: [...start, ...lasting, ...settings.words, ...syntax.sessionArguments(to.session, to.isNew), ...prefill],
    prefilled: prefill.length > 0,
  };
}

export function restartingController(syntax: CommandLine): Controller {
  return {
    program: syntax.program,
    identify: (argv) => identify(syntax, argv),
    certainCommand: (words) => certainCommand(syntax, words),
    // SIGTERM is the only way that is safe in every state. A key could answer a permission dialog.
    async stop(process) {
      signalProcess(process, 'SIGTERM');
      return Boolean(await waitFor(() => !isRunning(process), STOP_TIMEOUT));
    },
    startCommand: (argv, to) => startCommand(syntax, argv, to),
    async resume(process, to, start) {
      const { argv, prefilled } = startCommand(syntax, process.argv, to);
      await start(argv);
      return { prefilled };
    },
  };
}
