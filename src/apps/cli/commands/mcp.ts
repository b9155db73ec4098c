import { runBundle } from '../../../base/bundles.ts';
import type { CommandSpec } from '../command.ts';

export const mcp: CommandSpec = {
  usage: 'mcp',
  summary: 'Serve checkpoints to an agent over MCP, on standard input and output',
  details:
    'The tools are save, list, search, diff, blame, resume and restore. It serves the project that it is started in.',
  examples: ['mcp -C ~/shop'],
  silent: true,
  run: async ({ host }) => void (await runBundle(host, 'mcp')),
};
