import { openProject } from '../../../operations/context.ts';
import { reversalRequest } from '../../../operations/rewind/requests.ts';
import type { CommandSpec } from '../command.ts';
import { type ConfirmOptions, runRewind, scopeOptions } from '../rewind-flow.ts';

function reversal(kind: 'undo' | 'redo', summary: string): CommandSpec<ConfirmOptions> {
  return {
    usage: kind,
    summary,
    details: 'It takes a safety checkpoint of its own, so nothing done since is lost.',
    examples: [kind],
    options: scopeOptions,
    run(invocation) {
      const project = openProject(invocation.host);
      return runRewind(invocation, project, reversalRequest(project.store, kind));
    },
  };
}

export const undo = reversal('undo', 'Take back the last rewind, revert, merge or switch');
export const redo = reversal('redo', 'Repeat what undo took back');
