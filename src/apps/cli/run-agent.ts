// Hands this terminal to an agent, and ends as the agent ends.

import { constants } from 'node:os';
import type { Host } from '../../base/host.ts';
import { type AgentLaunch, type Ending, runWrapped, type WrapperNotice } from '../../operations/index.ts';
import type { Output } from './output.ts';

/** A shell breaks a loop only if the command really died of Ctrl-c. Dying of most others would dump Node's core. */
const RAISED_AGAIN: readonly NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGKILL'];

function describeNotice(notice: WrapperNotice, agent: string): string {
  switch (notice.kind) {
    case 'unreachable':
      return `A rewind will not be able to restart ${agent} here: ${notice.cause}`;
    case 'abandoned':
      return `A rewind stopped ${agent} and was then cut short. Run \`rewind-tui status\` to see how far it got.`;
  }
}

function endAs(ending: Ending): void {
  if (ending.kind === 'exited') {
    process.exitCode = ending.status;
    return;
  }
  process.exitCode = 128 + constants.signals[ending.signal];
  if (RAISED_AGAIN.includes(ending.signal)) process.kill(process.pid, ending.signal);
}

export async function runAgent(host: Host, out: Output, launch: AgentLaunch): Promise<void> {
  endAs(await runWrapped(host, launch, (notice) => out.tell(describeNotice(notice, launch.agent))));
}
