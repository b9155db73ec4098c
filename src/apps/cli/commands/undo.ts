import { Project } from '../../../operations/index.ts';
import type { CommandSpec } from '../command.ts';
import { runRewind } from '../rewind-flow.ts';
import type { ConfirmOptions } from '../rewind-options.ts';
import { scopeOf, scopeOptions } from '../rewind-options.ts';

function reversal(kind: 'undo' | 'redo', summary: string): CommandSpec<ConfirmOptions> {
  return {
    usage: kind,
    summary,
    details:
      'It is for the calling conversation, else the one in this tmux window, else the latest operation. It takes a safety checkpoint of its own, so nothing done since is lost.',
    examples: [kind],
    options: scopeOptions,
    async run(invocation) {
      const { host, options } = invocation;
      const project = Project.open(host);
      const conversation = options.session === undefined ? undefined : project.conversation(options.session);
      const isProjectNamed = options.C !== undefined && conversation === undefined;
      const request = { kind, conversation, isProjectNamed, scope: scopeOf(options) };
      return runRewind(invocation, project, request);
    },
  };
}

export const undo = reversal('undo', 'Take back the last rewind, revert, merge or switch');
export const redo = reversal('redo', 'Repeat what undo took back');
