import { UsageError } from '../../../base/errors.ts';
import { Project } from '../../../operations/project.ts';
import type { CommandSpec } from '../command.ts';
import { runRewind } from '../rewind-flow.ts';
import type { RestoreOptions } from '../rewind-options.ts';
import { restoreOptions, restoreRequest } from '../rewind-options.ts';

export const back: CommandSpec<RestoreOptions & { session?: string }> = {
  usage: 'back [n]',
  summary: 'Rewind to before the last prompt, or the Nth last',
  details: 'With several live sessions it takes the calling one, else the one in this tmux window.',
  examples: ['back', 'back 3 --conversation'],
  takesPaths: true,
  options(command) {
    command.option('--session <id>', 'the session to rewind');
    restoreOptions(command);
  },
  run(invocation) {
    const { host, options } = invocation;
    const [nth = '1'] = invocation.args;
    if (!/^[1-9]\d{0,8}$/.test(nth))
      throw new UsageError(`"${nth}" is not a number of prompts.`, 'For a checkpoint, run `rewind-tui restore REF`.');
    const project = Project.open(host);
    const target = project.nthLastPrompt(project.conversation(options.session), Number(nth));
    return runRewind(invocation, project, restoreRequest(invocation, project, target.id));
  },
};
