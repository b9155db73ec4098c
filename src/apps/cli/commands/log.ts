import { parseMoment } from '../../../base/durations.ts';
import { UsageError } from '../../../base/errors.ts';
import { Project } from '../../../operations/project.ts';
import { movedProjectHint } from '../../../operations/upkeep/projects.ts';
import { projectAt } from '../../../store/locations.ts';
import { printCheckpoints } from '../checkpoint-format.ts';
import { type CommandSpec, wholeNumber } from '../command.ts';

interface LogOptions {
  readonly n?: number;
  readonly all?: boolean;
  readonly since?: string;
  readonly session?: string;
  readonly tag?: string;
  readonly tree?: string;
  readonly follow?: boolean;
}

export const log: CommandSpec<LogOptions> = {
  usage: 'log',
  alias: 'list',
  summary: 'List the last 20 major checkpoints',
  details: 'A prompt or a tool call is listed under the checkpoint taken just before it.',
  examples: ['log', 'log --all --since 1h -- src/auth'],
  takesPaths: true,
  options(command) {
    command
      .option('-n <count>', 'list at most this many', wholeNumber)
      .option('--all', 'minor checkpoints too, with no limit unless -n')
      .option('--since <time>', 'only since then: 90m, 2h, 3d or a date')
      .option('--session <id>', "only that session's conversation")
      .option('--tag <tag>', 'only those with this tag')
      .option('--tree <hash>', 'only those with this tree')
      .option('--follow', "go on under a file's earlier names");
  },
  run({ host, out, options, paths }) {
    const now = host.now();
    const since = options.since === undefined ? undefined : parseMoment(options.since, now);
    if (since === null)
      throw new UsageError(`"${options.since}" is not a time.`, 'Write it like 90m, 2h, 3d or 2026-01-31.');
    const project = Project.find(host);
    if (!project) {
      out.tell(
        `There are no checkpoints for ${projectAt(host, host.cwd)} yet. Run \`rewind-tui init\` or \`rewind-tui save\`.`,
      );
      const moved = movedProjectHint(host);
      if (moved) out.tell(moved);
      return options.json ? out.json([]) : undefined;
    }
    const conversation = options.session === undefined ? undefined : project.conversation(options.session);
    const filter = { ...options, since, conversation, paths: project.paths(paths) };
    const listed = project.log(filter, options.n ?? (options.all ? Infinity : 20));
    printCheckpoints(
      { host, out, options },
      project,
      listed,
      options.all ? 'No checkpoint matches.' : 'No major checkpoint matches. --all lists minor ones too.',
    );
  },
};
