import { openProject } from '../../../operations/context.ts';
import { findCheckpoint } from '../../../operations/worktrees/worktrees.ts';
import type { CommandSpec } from '../command.ts';
import { type RestoreOptions, restoreOptions, restoreRequest, runRewind } from '../rewind-flow.ts';

export const restore: CommandSpec<RestoreOptions> = {
  usage: 'restore <ref>',
  summary: 'Rewind the code and the conversation to a checkpoint',
  details: 'It shows its plan and asks first. With paths, or where there is no conversation, only code goes back.',
  examples: ['restore k3f9', 'restore HEAD~2 --code', 'restore green -- src/app.ts'],
  takesPaths: true,
  options: restoreOptions,
  async run(invocation) {
    const project = openProject(invocation.host);
    const target = await findCheckpoint(project, invocation.args[0] ?? '');
    return runRewind(invocation, project, restoreRequest(invocation, project.store.project, target.id));
  },
};
