// The extension that runs inside Pi. Pi sets it up afresh for each session.

import { claim } from '../../plugins/inside/claim.ts';
import { listenForOrders } from '../../plugins/inside/orders.ts';
import { quietly } from '../../plugins/inside/quietly.ts';
import type { Events, Handler, Pi } from './api.ts';
import { orderHandler } from './obey.ts';
import { Reporter } from './reporter.ts';

export function extend(pi: Pi, dataFolder: string): void {
  const reporter = new Reporter(dataFolder);
  let releaseClaim: (() => void) | null = null;
  let stopListening: (() => void) | undefined;

  function on<Name extends keyof Events>(name: Name, handler: Handler<Name>): void {
    pi.on(name, (event, context) => (releaseClaim ? quietly(handler)(event, context) : undefined));
  }

  pi.on('session_start', () => {
    releaseClaim ??= claim('pi');
  });
  on('session_start', (event, context) => reporter.sessionStart(event, context));
  on('session_start', (_, context) => {
    if (context.mode !== 'tui') return;
    stopListening ??= listenForOrders(
      dataFolder,
      { agent: 'pi', folder: context.cwd },
      orderHandler(pi, context, reporter),
    );
  });
  on('before_agent_start', (event, context) => reporter.openingPrompt(event, context));
  on('agent_start', () => reporter.workStarts());
  on('message_start', (event, context) => reporter.messageStart(event, context));
  on('message_end', (event) => reporter.messageEnd(event));
  on('tool_call', (event, context) => reporter.toolCall(event, context));
  on('tool_result', (event, context) => reporter.toolResult(event, context));
  on('agent_settled', (event, context) => reporter.turnEnd(event, context));
  on('session_before_compact', (_, context) => reporter.beforeCompaction(context));
  on('session_shutdown', async (event, context) => {
    stopListening?.();
    releaseClaim?.();
    [stopListening, releaseClaim] = [undefined, null];
    await reporter.sessionEnd(event, context);
  });
}
