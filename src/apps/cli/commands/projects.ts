import { resolve } from 'node:path';
import { formatAgo } from '../../../base/durations.ts';
import { resolveLinks } from '../../../base/files.ts';
import { tildePath } from '../../../base/host.ts';
import { count, formatBytes, printable } from '../../../base/text.ts';
import { forgetProject, listProjects, measureProject, moveProject } from '../../../operations/index.ts';
import { withActions } from '../actions.ts';
import type { CommandSpec, Invocation } from '../command.ts';
import { confirm } from '../confirm.ts';

type Call = Invocation<{ yes?: boolean; dryRun?: boolean }>;

function list({ host, out, options }: Call): void {
  const projects = listProjects(host);
  if (options.json) return out.json(projects);
  if (projects.length === 0) return out.tell('There are no stores yet. Run `rewind-tui init` in a project.');
  out.print(
    projects.map(({ project, exists, checkpoints, bytes, latest }) =>
      [
        formatBytes(bytes).padStart(7),
        (checkpoints === null ? 'a newer format' : count(checkpoints, 'checkpoint')).padStart(18),
        out.style('dim', (latest ? formatAgo(host.now() - Date.parse(latest)) : '').padStart(8)),
        printable(tildePath(host, project)) + (exists ? '' : out.style('yellow', '  (the folder is gone)')),
      ].join('  '),
    ),
  );
}

async function move({ host, out, options }: Call, from: string, to: string): Promise<void> {
  if (options.dryRun) measureProject(host, from);
  else await moveProject(host, from, to);
  if (options.json) out.json({ from, to });
  else
    out.print([
      printable(
        `The checkpoints of ${tildePath(host, from)} ${options.dryRun ? 'would' : 'now'} belong to ${tildePath(host, to)}.`,
      ),
    ]);
}

async function forget({ host, out, options }: Call, project: string): Promise<void> {
  const { checkpoints, bytes } = measureProject(host, project);
  const what = `${count(checkpoints, 'checkpoint')} of ${tildePath(host, project)} (${formatBytes(bytes)})`;
  out.tell(`This deletes the ${what}. It cannot be undone. The project's own files are not touched.`);
  if (!options.dryRun) {
    await confirm(options);
    await forgetProject(host, project);
  }
  if (options.json) out.json({ project, forgotten: !options.dryRun });
  else if (!options.dryRun) out.print(['Forgotten.']);
}

/** The project that a typed path names. A store's own path wins, since a moved folder may have left a link behind. */
function known({ host }: Call, typed: string): string {
  const path = resolve(host.cwd, typed);
  return listProjects(host).some(({ project }) => project === path) ? path : resolveLinks(path);
}

export const projects: CommandSpec<Call['options']> = {
  ...withActions<Call['options']>(
    'projects',
    {
      list: { words: '', run: list },
      move: {
        words: 'OLD NEW',
        run: (call, from = '', to = '') => move(call, known(call, from), resolveLinks(resolve(call.host.cwd, to))),
      },
      forget: { words: 'DIR', run: (call, folder = '') => forget(call, known(call, folder)) },
    },
    '`move` follows a project whose folder you have moved or renamed. `forget` deletes all its checkpoints.',
  ),
  summary: 'The stores on this machine',
  examples: ['projects list', 'projects move ~/old-name ~/new-name', 'projects forget ~/scratch'],
  options: (command) =>
    void command.option('-y, --yes', 'do not ask').option('--dry-run', 'say what would change, and change nothing'),
};
