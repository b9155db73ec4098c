import { commandIn } from '../../../base/commands.ts';
import { Refusal, UsageError } from '../../../base/errors.ts';
import { Project } from '../../../operations/index.ts';
import type { CommandSpec } from '../command.ts';
import { runRewind } from '../rewind-flow.ts';
import type { RestoreOptions } from '../rewind-options.ts';
import { restoreOptions, restoreRequest } from '../rewind-options.ts';

export const back: CommandSpec<RestoreOptions> = {
  usage: 'back [n]',
  summary: 'Rewind to before the last prompt, or the Nth last',
  details:
    'With several live sessions it takes the calling one, else the one in this tmux window. Turns that went on in a worktree or another project are taken back there too.',
  examples: ['back', 'back 3 --conversation'],
  takesPaths: true,
  options: restoreOptions,
  async run(invocation) {
    const { host, options } = invocation;
    const [nth = '1'] = invocation.args;
    if (!/^[1-9]\d{0,8}$/.test(nth))
      throw new UsageError(`"${nth}" is not a number of prompts.`, 'For a checkpoint, run `rewind-tui restore REF`.');
    const project = Project.open(host);
    const worktrees = await project.worktrees();
    const beside = options.session ? undefined : worktrees.ofAgentBeside();
    if (beside) {
      throw new Refusal(
        'ambiguous',
        `The agent in this tmux window works in the worktree ${beside.name}, and has had no prompt here.`,
        `For that one, run \`${commandIn(beside.path, 'back', nth)}\`. For a conversation of this folder, add --session ID.`,
      );
    }
    const conversation = project.conversation(options.session);
    const later = options.session ? [] : worktrees.promptedLater(conversation);
    if (conversation === undefined && later.length > 0) {
      const commands = later.map(({ path }) => `\`${commandIn(path, 'back', nth)}\``);
      throw new Refusal('not-found', 'The agents have had prompts only in worktrees.', `Run ${commands.join(' or ')}.`);
    }
    for (const { name, path } of later) {
      invocation.out.tell(
        `Another session had a later prompt in the worktree ${name}, which is left alone. For that one, run: ${commandIn(path, 'back', nth)}`,
      );
    }
    const { target, project: where, unrecorded } = project.nthLastPrompt(conversation, Number(nth));
    for (const { gap } of unrecorded)
      invocation.out.tell(`This also drops the turn "${gap?.what}", which has no checkpoint of its own.`);
    return runRewind(invocation, project, { ...restoreRequest(invocation, project, target.id), project: where });
  },
};
