import { splitRange } from '../../../model/references.ts';
import { listPaths } from '../../../operations/inspect/digest.ts';
import { Project } from '../../../operations/project.ts';
import { changesJson, patchForPeople, statLines, unlessNamed } from '../change-format.ts';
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
    const project = Project.open(host);
    const selected = project.paths(paths);
    const from = await project.resolve(a);
    const changes = project.diff(from, b === undefined ? 'now' : await project.resolve(b), selected);
    if (options.json) out.json(changesJson(project, changes));
    else if (options.stat) out.print(statLines(out, changesJson(project, changes)));
    else if (!process.stdout.isTTY) {
      const isHidden = unlessNamed(project, selected);
      const hidden = changes.filter(isHidden).map(({ path }) => path);
      if (hidden.length > 0) out.tell(`Private files are left out, unless named after --: ${listPaths(hidden)}.`);
      process.stdout.write(project.patch(changes, true, isHidden));
    } else if (changes.length > 0) out.page(patchForPeople(project, out, changes, selected));
    else out.tell('No differences.');
  },
};
