import fs from 'node:fs';
import { resolve } from 'node:path';
import { Command, CommanderError, Option } from 'commander';
import { errorCode, hintOf, Refusal, toFailure } from '../../base/errors.ts';
import type { Host } from '../../base/host.ts';
import { printableLines } from '../../base/text.ts';
import { findProject, mendLauncher, VERSION } from '../../operations/index.ts';
import type { CommandSpec } from './command.ts';
import { browse } from './commands/browse.ts';
import { COMMAND_GROUPS } from './commands/index.ts';
import { FIRST_WORDS } from './completions.ts';
import { runInside } from './inside.ts';
import { Output } from './output.ts';

const DIRECTORY_OPTION = ['-C <dir>', 'run as if started in that folder'] as const;

function hostIn(host: Host, folder: string | undefined): Host {
  if (folder === undefined) return host;
  const cwd = resolve(host.cwd, folder);
  // A project that has been deleted is still known by its store.
  if (!fs.existsSync(cwd) && findProject(host, cwd) !== cwd)
    throw new Refusal('not-found', `There is no folder ${cwd}.`, 'Check the path after -C.');
  return { ...host, cwd };
}

type Dispatch = (spec: CommandSpec, command: Command) => Promise<void>;

function addCommand(program: Command, spec: CommandSpec, group: string, dispatch: Dispatch): void {
  const command = program.command(spec.usage).summary(spec.summary).helpGroup(group);
  command.description([`${spec.summary}.`, spec.details].filter(Boolean).join(' '));
  if (spec.alias) command.alias(spec.alias);
  spec.options?.(command);
  if (!spec.silent) command.option('--json', 'print the result as JSON');
  command.option(...DIRECTORY_OPTION);
  // A script can then give it to every command, whether or not that ever asks.
  if (!command.options.some(({ long }) => long === '--yes')) command.addOption(new Option('-y, --yes').hideHelp());
  if (spec.actions) FIRST_WORDS.set(command, spec.actions);
  if (spec.takesPaths && !spec.silent) command.usage(`${command.usage()} ${spec.afterDashes ?? '[-- PATH...]'}`);
  command.addHelpText(
    'after',
    `\nExample${spec.examples.length > 1 ? 's' : ''}:\n${spec.examples.map((line) => `  rewind-tui ${line}`).join('\n')}`,
  );
  const whatFollows = spec.afterDashes ? 'The command goes' : 'Paths go';
  command.showHelpAfterError(
    `${spec.takesPaths ? `${whatFollows} after \`--\`. ` : ''}Run \`rewind-tui ${command.name()} --help\` for its usage.`,
  );
  command.action(() => dispatch(spec, command));
}

/** With `isBrief`, its help lists only the first group of commands. */
export function buildProgram(dispatch: Dispatch, isBrief = false): Command {
  const [daily] = Object.keys(COMMAND_GROUPS);
  const program = new Command('rewind-tui')
    .description('Checkpoints and rewind for coding agents. With no command, it opens the timeline browser.')
    .version(VERSION)
    .option(...DIRECTORY_OPTION)
    .option('--json', 'with no command: print the log as JSON')
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(printableLines(text.replace(/^error:/, 'rewind-tui:'))) })
    .configureHelp({
      visibleCommands: ({ commands }) => commands.filter((command) => !isBrief || command.helpGroup() === daily),
      subcommandTerm: (command) => `${command.name()}${command.usage().replace(/^\[options\]| \[-- PATH...\]$/g, '')}`,
    })
    .showHelpAfterError('Run `rewind-tui --help` for the commands.')
    .helpCommand('help [command]')
    .addHelpText('after', isBrief ? '\n`rewind-tui help --all` lists the other commands.' : '')
    .addHelpText('after', '\nExample:\n  rewind-tui init && rewind-tui split');
  for (const [group, specs] of Object.entries(COMMAND_GROUPS))
    for (const spec of specs) addCommand(program, spec, group, dispatch);
  return program;
}

/** The command's name: the first word that is neither an option nor the folder of `-C`. */
const commandWord = (args: readonly string[]): string | undefined =>
  args.find((word, index) => !word.startsWith('-') && args[index - 1] !== '-C');

export async function runCommandLine(base: Host, given: readonly string[]): Promise<void> {
  process.stdout.on('error', (error) => process.exit(errorCode(error) === 'EPIPE' ? 0 : 1));
  const isSlashCommand = given[0] === 'inside';
  const argv = isSlashCommand ? runInside(base, given.slice(1)) : given;
  if (!argv) return;
  const word = commandWord(argv);
  const named = Object.values(COMMAND_GROUPS)
    .flat()
    .find(({ usage, alias }) => usage.split(' ')[0] === word || (alias && alias === word));
  const split = named?.takesPaths && argv.includes('--') ? argv.indexOf('--') : argv.length;
  const dispatch: Dispatch = async (spec, command) => {
    const options = { ...program.opts(), ...command.opts() };
    const out = new Output(base);
    try {
      const host = hostIn(base, options.C);
      if (word !== 'demo') mendLauncher(host);
      await spec.run({ host, program, out, args: command.args, paths: argv.slice(split + 1), options, isSlashCommand });
    } catch (error) {
      const { code, message } = toFailure(error);
      const hint = hintOf(error) ?? null;
      if (options.json) out.json({ error: { code, message, hint } });
      throw error;
    }
  };
  const program = buildProgram(dispatch, (word === undefined || word === 'help') && !argv.includes('--all'));
  if (argv.includes('--all') && (word === 'help' || (word === undefined && argv.includes('--help'))))
    return program.outputHelp();
  if (word === undefined) program.action(() => dispatch(browse, program));
  try {
    const words = argv.slice(0, split);
    await program.parseAsync(named?.respell?.(words) ?? words, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    // Exit status 2 from a hook would block the agent's tool.
    process.exitCode = error.exitCode === 0 || word === 'hook' ? 0 : 2;
  }
}
