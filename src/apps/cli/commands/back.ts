import { UsageError } from '../../../base/errors.ts';
import { findConversation } from '../../../model/conversations.ts';
import { openProject } from '../../../operations/context.ts';
import { nthLastPrompt, presentConversation } from '../../../operations/rewind/requests.ts';
import type { CommandSpec } from '../command.ts';
import { type RestoreOptions, restoreOptions, restoreRequest, runRewind } from '../rewind-flow.ts';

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
    const project = openProject(host);
    const { store } = project;
    const conversation =
      options.session === undefined ? presentConversation(host, store) : findConversation(store, options.session);
    const target = nthLastPrompt(store, conversation, Number(nth));
    return runRewind(invocation, project, restoreRequest(invocation, store.project, target.id));
  },
};
