import { openProject, projectPaths } from '../../../operations/context.ts';
import { findCheckpoint } from '../../../operations/worktrees/worktrees.ts';
import type { CommandSpec } from '../command.ts';
import type { ConfirmOptions } from '../rewind-flow.ts';
import { confirmOptions, runRewind } from '../rewind-flow.ts';

export const revert: CommandSpec<ConfirmOptions> = {
  usage: 'revert <ref>',
  summary: 'Take back one turn or step, and keep the later ones',
  details:
    'It is a three-way merge. Conflicts are shown in the plan and written with markers, and the exit status is then 1.',
  examples: ['revert HEAD~2'],
  takesPaths: true,
  options: confirmOptions,
  async run(invocation) {
    const {
      host,
      args: [reference = ''],
      paths,
    } = invocation;
    const project = openProject(host);
    const { id } = await findCheckpoint(project, reference);
    return runRewind(invocation, project, {
      kind: 'revert',
      target: id,
      paths: projectPaths(host, project.store.project, paths),
    });
  },
};
