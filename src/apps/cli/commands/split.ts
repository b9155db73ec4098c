import { projectAt, showBrowserPane } from '../../../operations/index.ts';
import type { CommandSpec } from '../command.ts';
import { browse } from './browse.ts';

export const split: CommandSpec = {
  usage: 'split',
  summary: 'Open the browser in a pane beside this one',
  details:
    'It works in tmux, zellij, kitty and WezTerm. In tmux, a pane that has it open already is selected. In any other terminal, the browser opens here.',
  examples: ['split'],
  silent: true,
  run(invocation) {
    const { host } = invocation;
    return showBrowserPane(host, () => projectAt(host, host.cwd)) ? undefined : browse.run(invocation);
  },
};
