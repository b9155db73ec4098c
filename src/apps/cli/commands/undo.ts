import { Project } from '../../../operations/project.ts';
import type { CommandSpec } from '../command.ts';
import { runRewind } from '../rewind-flow.ts';
import type { ConfirmOptions } from '../rewind-options.ts';
import { scopeOf, scopeOptions } from '../rewind-options.ts';

function reversal(kind: 'undo' | 'redo', summary: string): CommandSpec<ConfirmOptions> {
  return {
    usage: kind,
    summary,
    details: 'It takes a safety checkpoint of its own, so nothing done since is lost.',
    examples: [kind],
    options: scopeOptions,
    run(invocation) {
      return runRewind(invocation, Project.open(invocation.host), { kind, scope: scopeOf(invocation.options) });
    },
  };
}

export const undo = reversal('undo', 'Take back the last rewind, revert, merge or switch');
export const redo = reversal('redo', 'Repeat what undo took back');
