import { Project } from '../../../operations/index.ts';
import type { CommandSpec } from '../command.ts';
import { runRewind } from '../rewind-flow.ts';
import type { RestoreOptions } from '../rewind-options.ts';
import { restoreOptions, restoreRequest } from '../rewind-options.ts';

export const restore: CommandSpec<RestoreOptions> = {
  usage: 'restore <ref>',
  summary: 'Rewind the code and the conversation to a checkpoint',
  details: 'It shows its plan and asks first. With paths, or where there is no conversation, only code goes back.',
  examples: ['restore k3f9', 'restore HEAD~2 --code', 'restore green -- src/app.ts'],
  takesPaths: true,
  options: restoreOptions,
  async run(invocation) {
    const project = Project.open(invocation.host);
    const [reference = ''] = invocation.args;
    const target = await project.resolve(reference);
    const meansWholeProject = project.meansWholeProject(reference);
    return runRewind(invocation, project, { ...restoreRequest(invocation, project, target.id), meansWholeProject });
  },
};
