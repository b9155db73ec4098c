import { Option } from 'commander';
import { isSelected } from '../../../base/project-paths.ts';
import { listPaths, printable } from '../../../base/text.ts';
import { type Change, type ChangedFile, Project, splitRange } from '../../../operations/index.ts';
import { changesJson, patchForPeople, statLines, unlessNamed } from '../change-format.ts';
import type { CommandSpec, Invocation } from '../command.ts';

interface DiffOptions {
  readonly stat?: boolean;
  readonly nameOnly?: boolean;
  readonly nameStatus?: boolean;
  readonly quiet?: boolean;
  readonly ignoreAllSpace?: boolean;
  readonly onlyAgent?: boolean;
  readonly session?: string;
}

function nameAndStatus({ path, from, before, after }: ChangedFile): string {
  if (from !== undefined) return ['R', from, path].map(printable).join('\t');
  if (!before) return `A\t${printable(path)}`;
  return `${after ? 'M' : 'D'}\t${printable(path)}`;
}

async function changesAsked(
  project: Project,
  { out, args, options }: Invocation<DiffOptions>,
  selected: readonly string[],
): Promise<Change[]> {
  const [a = 'HEAD', b] = args.length === 1 ? splitRange(args[0] ?? '') : args;
  const from = await project.resolve(a);
  const to = b === undefined ? 'now' : await project.resolve(b);
  if (!options.onlyAgent) return project.diff(from, to, selected);
  const conversation = options.session === undefined ? undefined : project.conversation(options.session);
  const { changes, mixed } = (await project.inspector()).agentsShare(from, to, conversation);
  const shown = mixed.filter((path) => isSelected(path, selected));
  if (shown.length > 0) out.tell(`Others changed the same lines, so all changes are shown in ${listPaths(shown)}.`);
  return changes.filter(({ path }) => isSelected(path, selected));
}

export const diff: CommandSpec<DiffOptions> = {
  usage: 'diff [a] [b]',
  summary: 'Show the changes from one checkpoint to another, or to now',
  details: 'The first is HEAD by default. Piped, it is a patch that `git apply` takes.',
  examples: ['diff HEAD~1', 'diff green HEAD --stat -- src', 'diff git:main --name-status'],
  takesPaths: true,
  options(command) {
    command
      .option('--stat', 'list the changed files without their diff')
      .addOption(new Option('--name-only', 'only their names').conflicts(['stat', 'nameStatus']))
      .addOption(new Option('--name-status', 'their names, each after A, M, D or R').conflicts('stat'))
      .option('--quiet', 'print nothing, and exit 1 if there are changes')
      .option('-w, --ignore-all-space', 'ignore changes of white space')
      .option('--only-agent', 'only the changes that agents made')
      .addOption(
        new Option('--session <id>', "only those of that session's conversation").implies({ onlyAgent: true }),
      );
  },
  async run(invocation) {
    const { host, out, paths, options } = invocation;
    const { ignoreAllSpace: ignoresSpace } = options;
    const project = Project.open(host);
    const selected = project.paths(paths);
    const all = await changesAsked(project, invocation, selected);
    const counts = ignoresSpace ? (await project.inspector()).countsIgnoringSpace(all) : undefined;
    const changes = counts ? [...counts.keys()] : all;
    if (options.quiet) process.exitCode = changes.length > 0 ? 1 : 0;
    else if (options.json) out.json(changesJson(project, changes, counts));
    else if (options.stat) out.print(statLines(out, changesJson(project, changes, counts)));
    else if (options.nameOnly) out.print(changes.map(({ path }) => printable(path)));
    else if (options.nameStatus) out.print(project.withRenames(changes).map(nameAndStatus));
    else if (!process.stdout.isTTY) {
      const isHidden = unlessNamed(project, selected);
      const hidden = changes.filter(isHidden).map(({ path }) => path);
      if (hidden.length > 0) out.tell(`Private files are left out, unless named after --: ${listPaths(hidden)}.`);
      process.stdout.write(project.patch(changes, { isFor: 'git', ignoresSpace }, isHidden));
    } else if (changes.length > 0) out.page(patchForPeople(project, out, changes, selected, ignoresSpace));
    else out.tell('No differences.');
  },
};
