import { AGENT_NAMES } from '../../../adapters/agents/registry.ts';
import { handleHook } from '../../../operations/capture/hook.ts';
import { followUp } from '../../recorder/fallback.ts';
import type { CommandSpec } from '../command.ts';

export const hook: CommandSpec<{ agent?: string }> = {
  usage: 'hook',
  summary: 'Record one hook payload from standard input',
  details: 'It prints nothing and always exits 0. `status` shows what went wrong, if anything did.',
  examples: ['hook --agent claude < payload.json'],
  silent: true,
  options: (command) => void command.option('--agent <name>', AGENT_NAMES.join(' or ')),
  run: async ({ host, options }) =>
    (await import('../run-hook.ts')).runHook(host, options.agent ?? '', (call) =>
      handleHook(host, call).then(followUp),
    ),
};
