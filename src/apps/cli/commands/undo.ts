import { Refusal } from '../../../base/errors.ts';
import { tildePath } from '../../../base/host.ts';
import { Project } from '../../../operations/project.ts';
import type { CommandSpec } from '../command.ts';
import { commandIn, runRewind } from '../rewind-flow.ts';
import type { ConfirmOptions } from '../rewind-options.ts';
import { scopeOf, scopeOptions } from '../rewind-options.ts';

function reversal(kind: 'undo' | 'redo', summary: string): CommandSpec<ConfirmOptions & { session?: string }> {
  return {
    usage: kind,
    summary,
    details:
      'It is for the calling conversation, else the one in this tmux window, else the latest operation. It takes a safety checkpoint of its own, so nothing done since is lost.',
    examples: [kind],
    options(command) {
      command.option('--session <id>', 'the conversation that it is for');
      scopeOptions(command);
    },
    async run(invocation) {
      const { host, options } = invocation;
      const project = Project.open(host);
      const conversation = options.session === undefined ? undefined : project.conversation(options.session);
      const request = { kind, conversation, scope: scopeOf(options) };
      // With -C the user has chosen the project.
      const later = options.C === undefined ? (await project.worktrees()).laterOperation(request) : undefined;
      if (later) {
        const words = options.session === undefined ? [kind] : [kind, '--session', options.session];
        const older = later.hasOlderHere
          ? ` For the older one here, run \`${commandIn(project.root, ...words)}\`.`
          : '';
        throw new Refusal(
          later.hasOlderHere ? 'ambiguous' : 'nothing-to-undo',
          `The last operation to ${kind} was in another project, ${tildePath(host, later.root)}.`,
          `Run \`${commandIn(later.root, ...words)}\`.${older}`,
        );
      }
      return runRewind(invocation, project, request);
    },
  };
}

export const undo = reversal('undo', 'Take back the last rewind, revert, merge or switch');
export const redo = reversal('redo', 'Repeat what undo took back');
