import { formatAgo } from '../../../base/durations.ts';
import { tildePath } from '../../../base/host.ts';
import { headline, printable } from '../../../base/text.ts';
import { conversationsEverywhere, Project, shortNameOf } from '../../../operations/index.ts';
import type { CommandSpec } from '../command.ts';
import { wholeNumber } from '../command.ts';

export const sessions: CommandSpec<{ n?: number; all?: boolean }> = {
  usage: 'sessions',
  summary: 'List the conversations, the latest first',
  details:
    'A conversation goes on through rewinds and /clear. `resume` and --session take its name, or the id of any of its sessions.',
  examples: ['sessions', 'sessions -n 5', 'sessions --all'],
  options(command) {
    command
      .option('-n <count>', 'list at most this many', wholeNumber)
      .option('--all', 'those of every project, from any folder; whoever waits for you comes first');
  },
  run({ host, out, options }) {
    const rows = (options.all ? conversationsEverywhere(host) : conversationsOf(Project.open(host)))
      .slice(0, options.n)
      .map(({ id, current, firstPrompt, started, lastActive, turns, paths, live, project }) => ({
        conversation: id,
        name: shortNameOf(id),
        session: current.session,
        agent: current.agent,
        firstPrompt: firstPrompt ?? null,
        started,
        lastActive,
        turns: turns.length,
        files: paths.length,
        live: live !== undefined,
        working: live?.working ?? false,
        waiting: live?.isWaiting ?? false,
        worktree: project,
      }));
    if (options.json) return out.json(rows);
    if (rows.length === 0) return out.tell(`No conversation has been recorded${options.all ? '' : ' here'}.`);
    const ago = (time: string) => formatAgo(host.now() - Date.parse(time));
    // Some agents' ids begin with the time, so they need more characters to differ.
    const length = distinctLength(rows.map(({ session }) => session));
    const table = [
      [
        'NAME',
        'SESSION',
        'AGENT',
        'STARTED',
        'LAST',
        'TURNS',
        'FILES',
        'NOW',
        ...(options.all ? ['FOLDER'] : []),
        'FIRST PROMPT',
      ],
      ...rows.map((row) => [
        row.name,
        row.session.slice(0, length),
        row.agent,
        ago(row.started),
        ago(row.lastActive),
        String(row.turns),
        String(row.files),
        activityOf(row),
        ...(options.all ? [tildePath(host, row.worktree)] : []),
        headline(row.firstPrompt ?? '', 60),
      ]),
    ].map((cells) => cells.map(printable));
    const widthOf = (column: number) => Math.max(...table.map((cells) => cells[column]?.length ?? 0));
    const widths = table[0]?.map((_, column) => widthOf(column)) ?? [];
    const [heading = '', ...lines] = table.map((cells) =>
      cells
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    );
    out.print([out.style('dim', heading), ...lines]);
  },
};

const conversationsOf = (project: Project) =>
  project.conversations().map((each) => ({ ...each, project: project.root }));

function activityOf({ waiting, working, live }: Record<'waiting' | 'working' | 'live', boolean>): string {
  if (waiting) return 'waiting';
  if (working) return 'working';
  return live ? 'live' : '';
}

function distinctLength(ids: readonly string[]): number {
  let length = 8;
  while (new Set(ids.map((id) => id.slice(0, length))).size < new Set(ids).size) length++;
  return length;
}
