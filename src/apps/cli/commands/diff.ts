import { isSelected } from '../../../base/project-paths.ts';
import { splitRange } from '../../../model/references.ts';
import { takeSnapshot } from '../../../operations/capture/take-snapshot.ts';
import { openProject, projectPaths } from '../../../operations/context.ts';
import { patchOf } from '../../../operations/inspect/patch.ts';
import { findCheckpoint } from '../../../operations/worktrees/worktrees.ts';
import { comparison } from '../../../store/changes.ts';
import { changesJson, patchForPeople, statLines } from '../change-format.ts';
import type { CommandSpec } from '../command.ts';

export const diff: CommandSpec<{ stat?: boolean }> = {
  usage: 'diff [a] [b]',
  summary: 'Show the changes from one checkpoint to another, or to now',
  details: 'The first is HEAD by default. Piped, it is a patch that `git apply` takes.',
  examples: ['diff HEAD~1', 'diff green HEAD --stat -- src'],
  takesPaths: true,
  options: (command) => void command.option('--stat', 'list the changed files without their diff'),
  async run({ host, out, args, paths, options }) {
    const [a = 'HEAD', b] = args.length === 1 ? splitRange(args[0] ?? '') : args;
    const project = openProject(host);
    const { store } = project;
    const selected = projectPaths(host, store.project, paths);
    const from = await findCheckpoint(project, a);
    const to = b === undefined ? takeSnapshot(project) : await findCheckpoint(project, b);
    const changes = comparison(store, from, to).filter(({ path }) => isSelected(path, selected));
    if (options.json) out.json(changesJson(host, store, changes));
    else if (options.stat) out.print(statLines(out, changesJson(host, store, changes)));
    else if (!process.stdout.isTTY) process.stdout.write(patchOf(host, store, changes, true));
    else if (changes.length > 0) out.page(patchForPeople(host, out, store, changes));
    else out.tell('No differences.');
  },
};
