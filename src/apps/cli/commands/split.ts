import { paneOf, projectAt, showBrowserPane } from '../../../operations/index.ts';
import type { CommandSpec } from '../command.ts';
import { browse } from './browse.ts';

export const split: CommandSpec = {
  usage: 'split',
  summary: 'Open the browser in a tmux pane beside this one',
  details: 'If it is open there already, that pane is selected. Outside tmux, the browser opens here.',
  examples: ['split'],
  silent: true,
  run(invocation) {
    const { host } = invocation;
    const pane = paneOf(host.env);
    return pane ? showBrowserPane(host, pane, projectAt(host, host.cwd)) : browse.run(invocation);
  },
};
