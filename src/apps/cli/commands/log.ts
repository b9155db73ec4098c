import { InvalidArgumentError, Option } from 'commander';
import { UsageError } from '../../../base/errors.ts';
import { parseMoment } from '../../../base/moments.ts';
import { movedProjectHint, Project, pathIn, projectAt, statPath } from '../../../operations/index.ts';
import { type CommandSpec, wholeNumber } from '../command.ts';
import { type LogForm, logJson, logText } from '../log-format.ts';

interface LogOptions extends Omit<LogForm, 'paths'> {
  readonly n?: number;
  readonly all?: boolean;
  readonly since?: string;
  readonly until?: string;
  readonly grep?: string;
  readonly S?: string;
  readonly session?: string;
  readonly tag?: string;
  readonly tree?: string;
  readonly follow?: boolean;
  readonly worktrees?: boolean;
}

const GIT_NAMES: Readonly<Record<string, string>> = {
  '--max-count': '-n',
  '--after': '--since',
  '--before': '--until',
};
const TAKES_VALUE = /^(-[nSC]|--(max-count|after|before|since|until|grep|session|tag|tree))$/;

function momentOf(text: string | undefined, now: number, end: 'start' | 'end'): number | undefined {
  const moment = text === undefined ? undefined : parseMoment(text, now, end);
  if (moment === null)
    throw new UsageError(`"${text}" is not a time.`, 'Write it like 90m, "2 hours ago", yesterday or 2026-01-31.');
  return moment;
}

function someText(text: string): string {
  if (text === '') throw new InvalidArgumentError('Expected some text.');
  return text;
}

/** It matches the text itself, or the regular expression that the text is. */
function patternOf(text: string): RegExp {
  const literal = text.replace(/[^\w\s]/g, '\\$&');
  try {
    return new RegExp(`${literal}|${new RegExp(text.replaceAll('\\|', '|')).source}`, 'im');
  } catch {
    return new RegExp(literal, 'i');
  }
}

export const log: CommandSpec<LogOptions> = {
  usage: 'log',
  alias: 'list',
  summary: 'List the last 20 turns and other major checkpoints',
  details: 'A prompt or a tool call is listed under the checkpoint taken just before it.',
  examples: ['log -5 --stat', 'log -S retryLimit', 'log --all --since yesterday -- src/auth'],
  takesPaths: true,
  options(command) {
    command
      .option('-n <count>', 'list at most this many; -5 is -n 5', wholeNumber)
      .option('--all', 'minor checkpoints and bookkeeping too, with no limit unless -n')
      .option('--oneline', 'only the id and the description')
      .option('--stat', 'with the changed files')
      .option('-p, --patch', 'with the diffs')
      .option('--since <time>', 'only since then: 90m, "2 hours ago", yesterday or a date')
      .option('--until <time>', 'only until then')
      .option('--grep <text>', 'only those whose prompt or description matches, in either case', someText)
      .option('-S <text>', 'only those that added or removed this text', someText)
      .option('--session <id>', "only that session's conversation")
      .option('--tag <tag>', 'only those with this tag')
      .option('--tree <hash>', 'only those with this tree')
      .option('--follow', "go on under a file's earlier names")
      .option('--worktrees', "those of all the repository's worktrees")
      .addOption(new Option('-i').hideHelp());
  },
  respell(words) {
    return words.flatMap((word, index) => {
      if (TAKES_VALUE.test(words[index - 1] ?? '')) return word;
      const [name = '', ...value] = word.split('=');
      if (/^-\d+$/.test(word)) return ['-n', word.slice(1)];
      if (!Object.hasOwn(GIT_NAMES, name)) return word;
      return [GIT_NAMES[name] ?? name, ...(value.length > 0 ? [value.join('=')] : [])];
    });
  },
  run({ host, out, options, paths: typed }) {
    const now = host.now();
    const since = momentOf(options.since, now, 'start');
    const until = momentOf(options.until, now, 'end');
    const project = options.worktrees ? Project.findOrJoin(host) : Project.find(host);
    if (!project) {
      out.tell(
        `There are no checkpoints for ${projectAt(host, host.cwd)} yet. Run \`rewind-tui init\` or \`rewind-tui save\`.`,
      );
      const moved = movedProjectHint(host);
      if (moved) out.tell(moved);
      return options.json ? out.json([]) : undefined;
    }
    const paths = project.paths(typed);
    const filter = {
      ...options,
      since,
      until,
      paths,
      grep: options.grep === undefined ? undefined : patternOf(options.grep),
      pickaxe: options.S,
      conversation: options.session === undefined ? undefined : project.conversation(options.session),
      withoutBookkeeping: !options.json,
    };
    const most = options.n ?? (options.all ? Infinity : 20);
    const listed = options.worktrees
      ? project.logOfWorktrees(filter, most)
      : project.log(filter, most).map((entry) => ({ ...entry, project }));
    if (options.json) out.json(logJson(listed, { ...options, paths }));
    else if (listed.length > 0) out.page(logText(out, listed, { ...options, paths }));
    else out.tell(options.all ? 'No checkpoint matches.' : 'No major checkpoint matches. --all lists minor ones too.');
    // No row's id need hold the last version of a path that has gone.
    for (const path of options.json ? [] : paths.filter((each) => !statPath(pathIn(project.root, each)))) {
      const hint = project.lastVersionHint(path);
      if (hint) out.tell(`${path} is missing. ${hint}`);
    }
  },
};
