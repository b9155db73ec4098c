import { Project } from '../../../operations/index.ts';
import type { CommandSpec } from '../command.ts';
import { runRewind } from '../rewind-flow.ts';
import type { ConfirmOptions } from '../rewind-options.ts';
import { confirmOptions, takingBackOptions } from '../rewind-options.ts';

export const revert: CommandSpec<ConfirmOptions> = {
  usage: 'revert <ref>',
  summary: 'Take back one turn or step, and keep the later ones',
  details:
    'It is a three-way merge. Conflicts are shown in the plan and written with markers, and the exit status is then 1.',
  examples: ['revert HEAD~2'],
  takesPaths: true,
  options(command) {
    takingBackOptions(command);
    confirmOptions(command);
  },
  async run(invocation) {
    const { host, paths } = invocation;
    const [reference = ''] = invocation.args;
    const project = Project.open(host);
    const { id } = await project.resolve(reference, 'work');
    return runRewind(invocation, project, {
      kind: 'revert',
      target: id,
      paths: project.paths(paths),
    });
  },
};
