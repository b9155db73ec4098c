// The process of `rewind-tui run`: it runs an agent in its own terminal, and again whenever a rewind says so.

import { describeError, Refusal } from '../../../base/errors.ts';
import type { Host } from '../../../base/host.ts';
import { isRunning, thisProcess } from '../../../base/processes.ts';
import { sleep } from '../../../base/waiting.ts';
import { type NextLaunch, RunChannel, sweepChannels, wrappersAbove } from './channel.ts';
import { type Ending, runInForeground } from './foreground.ts';

export interface AgentLaunch {
  readonly agent: string;
  readonly argv: readonly string[];
  readonly cwd: string;
}

export type WrapperNotice =
  /** The agent runs all the same, but no rewind can find this wrapper. */
  | { readonly kind: 'unreachable'; readonly cause: string }
  /** A rewind stopped the agent, and then died. */
  | { readonly kind: 'abandoned' };

const POLL = 25;

/** A script named like the agent that calls `run` would otherwise start processes without end. */
function refuseLoop(host: Host, { agent, argv }: AgentLaunch): void {
  if (wrappersAbove(host, process.pid).filter((wrapper) => wrapper.agent === agent).length < 2) return;
  throw new Refusal(
    'invalid',
    `${argv[0]} itself calls \`rewind-tui run\`, which would go on for ever.`,
    "In that script, give `run` the real program's full path. A shell alias needs no such care.",
  );
}

/** Waits for the rewind to say what to start. Null when it withdraws its order or dies, so that the wrapper exits. */
async function nextLaunch(
  channel: RunChannel,
  launches: number,
  tell: (notice: WrapperNotice) => void,
): Promise<NextLaunch | null> {
  for (let order = channel.readOrder(); order; order = channel.readOrder()) {
    if (order.next && order.next.number > launches) return order.next;
    if (!isRunning(order.from)) {
      if (channel.readOrder()?.next === null) tell({ kind: 'abandoned' });
      return null;
    }
    await sleep(POLL);
  }
  return null;
}

/** Resolves to how the last agent ended. */
export async function runWrapped(
  host: Host,
  first: AgentLaunch,
  tell: (notice: WrapperNotice) => void,
): Promise<Ending> {
  refuseLoop(host, first);
  const channel = new RunChannel(host, thisProcess());
  let { argv, cwd } = first;
  let launches = 1;
  const record = (isWaiting: boolean) =>
    channel.writeRecord({ ...thisProcess(), agent: first.agent, argv, launches, isWaiting });
  const run = () => runInForeground(argv, cwd, cwd === host.cwd ? host.env : { ...host.env, PWD: cwd });
  try {
    record(false);
    sweepChannels(host);
  } catch (error) {
    tell({ kind: 'unreachable', cause: describeError(error) });
    return (await run()).ending;
  }
  try {
    for (;;) {
      const { ending, wasToldToEnd } = await run();
      if (wasToldToEnd || !channel.readOrder()) return ending;
      record(true);
      const next = await nextLaunch(channel, launches, tell);
      if (!next) return ending;
      argv = [...argv.slice(0, 1), ...next.args];
      cwd = next.cwd;
      launches = next.number;
      record(false);
    }
  } finally {
    channel.close();
  }
}
