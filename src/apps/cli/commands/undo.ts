import { commandIn } from '../../../base/commands.ts';
import { tildePath } from '../../../base/host.ts';
import { count } from '../../../base/text.ts';
import { Project } from '../../../operations/project.ts';
import type { ReversalRequest } from '../../../operations/rewind/request.ts';
import type { CommandSpec } from '../command.ts';
import { runRewind } from '../rewind-flow.ts';
import type { ConfirmOptions } from '../rewind-options.ts';
import { scopeOf, scopeOptions } from '../rewind-options.ts';
import { runSeries, type SeriesStep, say } from '../rewind-series.ts';

type Options = ConfirmOptions & { session?: string };

/** One step for each project that the operation had a part in. */
function stepsOf(project: Project, request: ReversalRequest): SeriesStep<Options>[] {
  const companions = project.companions(request);
  const movesConversation = !companions.some((companion) => companion.movesConversation);
  const here = { root: project.root, conversation: request.conversation, movesConversation };
  return [here, ...companions].map(({ root, conversation, movesConversation: isMain }) => ({
    root,
    isMain,
    ifLeft: `The part in ${tildePath(project.host, root)} is left. For it, run: ${commandIn(root, request.kind)}`,
    request: () => ({ ...request, conversation, isProjectNamed: true }),
  }));
}

function reversal(kind: 'undo' | 'redo', summary: string): CommandSpec<Options> {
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
      const isProjectNamed = options.C !== undefined;
      const request = { kind, conversation, isProjectNamed, scope: scopeOf(options) };
      const steps = isProjectNamed ? [] : stepsOf(project, request);
      if (steps.length < 2) return runRewind(invocation, project, request);
      say(invocation, `That was done in ${count(steps.length, 'project')}. Each has its own plan.`);
      return runSeries(invocation, project, steps, kind === 'undo' ? 'redo' : 'undo');
    },
  };
}

export const undo = reversal('undo', 'Take back the last rewind, revert, merge or switch');
export const redo = reversal('redo', 'Repeat what undo took back');
