import { AGENT_NAMES, handleHook, installLauncherIfMissing, replyOf } from '../../../operations/index.ts';
import { followUp } from '../../recorder/fallback.ts';
import type { CommandSpec } from '../command.ts';

export const hook: CommandSpec<{ agent?: string; notes?: boolean; setUp?: boolean }> = {
  usage: 'hook',
  summary: 'Record one hook payload from standard input',
  details: 'It prints nothing without --notes, and always exits 0. `status` shows what went wrong, if anything did.',
  examples: ['hook --agent claude < payload.json'],
  silent: true,
  options(command) {
    command
      .option('--agent <name>', AGENT_NAMES.join(' or '))
      .option('--notes', "at a prompt or a session's start, print any note about a rewind, in the agent's own format")
      .option('--set-up', 'write the script that the installed hooks run; if that is there already, do nothing');
  },
  async run({ host, options }) {
    if (options.setUp && !installLauncherIfMissing(host)) return;
    const { runHook } = await import('../run-hook.ts');
    const standardOutput = 1;
    await runHook(host, options.agent ?? '', options.notes ? standardOutput : null, async (call) => {
      const result = await handleHook(host, call);
      followUp(result);
      return replyOf(result);
    });
  },
};
