// A rewind may be started from inside the agent that it stops, or from a browser that is then closed. So it runs in a
// process of its own, which takes its orders on one pipe and reports on another that nobody need be reading. The browser
// starts that process while the user reads the plan.

import { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import type { Progress } from '../../adapters/workspace/reading-pace.ts';
import { commandIn } from '../../base/commands.ts';
import { type Failure, Refusal, refusalOf, toFailure } from '../../base/errors.ts';
import { type Host, programPath } from '../../base/host.ts';
import { isRunning } from '../../base/processes.ts';
import { spawnOrphan } from '../../base/programs.ts';
import { dropSpareClaims } from '../../store/lock.ts';
import { openStore } from '../../store/open-store.ts';
import type { Store } from '../../store/store.ts';
import { describeLostAgent } from '../agents/lost-agent.ts';
import { type Context, contextOf } from '../core/context.ts';
import { updateHistoryLater } from '../history/later.ts';
import { execute, prepareFor } from './execute.ts';
import { type OnProgress, type Outcome, type Plan, PlanChanged } from './plan.ts';

type Report = { progress: Progress } | { outcome: Outcome } | { changed: Plan } | { failure: Failure };

/** `execute` is for the plan that came last. */
type Order = { plan: Plan; isShown: boolean } | 'execute';

const ORDERS = 3;

function cutShort(plan: Plan): Refusal {
  const cause = 'the process that ran the rewind ended without a word';
  const hint = 'Run `rewind-tui status` to see how far it got.';
  const agent = plan.agent?.action === 'restart' ? plan.agent.process : undefined;
  if (!agent || isRunning(agent)) return new Refusal('cut-short', `It was cut short: ${cause}.`, hint);
  const resume = commandIn(plan.project, 'resume', agent.session);
  const lost = describeLostAgent({ kind: 'restart-failed', agent: agent.agent, cause, command: resume });
  return new Refusal('agent-failed', lost, hint);
}

interface Started {
  readonly orders: Writable;
  readonly reports: Readable;
  plan?: Plan;
}

export class DetachedRewinds {
  readonly #host: Host;
  #waiting: Started | undefined;

  constructor(host: Host) {
    this.#host = host;
  }

  /** Has a process ready for a plan that is being shown, or with undefined lets it go. Nothing is recorded. */
  standBy(plan: Plan | undefined): void {
    if (plan && plan === this.#waiting?.plan) return;
    if (plan) this.#waiting = this.#send(plan, true);
    else {
      this.#waiting?.orders.end();
      this.#waiting = undefined;
    }
  }

  /** Starts the process while a plan is still being made. Follow this with `execute`, or with `standBy` to let it go. */
  warmUp(project: string): void {
    this.#waiting ??= this.#start({ project });
  }

  async execute(plan: Plan, onProgress?: OnProgress): Promise<Outcome> {
    const { orders, reports } = this.#send(plan, false);
    this.#waiting = undefined;
    dropSpareClaims();
    orders.end(`${JSON.stringify('execute' satisfies Order)}\n`);
    for await (const line of createInterface({ input: reports })) {
      const report = JSON.parse(line) as Report;
      if ('progress' in report) onProgress?.(report.progress);
      else if ('outcome' in report) {
        // That process may go on, and this one must be free to end.
        reports.destroy();
        return report.outcome;
      } else if ('changed' in report) throw new PlanChanged(report.changed);
      else throw refusalOf(report.failure);
    }
    throw cutShort(plan);
  }

  #send(plan: Plan, isShown: boolean): Started {
    const started = this.#waiting?.orders.writable ? this.#waiting : this.#start(plan);
    if (started.plan !== plan) started.orders.write(`${JSON.stringify({ plan, isShown } satisfies Order)}\n`);
    return { ...started, plan };
  }

  #start({ project }: Pick<Plan, 'project'>): Started {
    const host = this.#host;
    const command = [host.node, programPath(host, 'worker.js'), 'rewind', project];
    const { stdio } = spawnOrphan(command, host.env, ['ignore', 'pipe', 'ignore', 'pipe']);
    // If the process has gone, its reports end without an outcome.
    const orders = (stdio[ORDERS] as Writable).on('error', () => {});
    return { orders, reports: stdio[1] as Readable };
  }
}

/** `known` is reused, with all that it has read, unless it is another place's or has been moved. */
function projectFor(host: Host, plan: Plan, known: Store | undefined): Context {
  const store = known?.project === plan.project && known.isCurrent() ? known : openStore(host, plan.project, true);
  if (!store) throw new Refusal('no-store', `There are no checkpoints for ${plan.project}.`);
  return contextOf({ ...host, cwd: plan.project }, store);
}

/** Returns the store that it has read from. Whatever fails here fails again in the rewind itself, which reports it. */
function tryToPrepare(host: Host, plan: Plan, known: Store | undefined): Store | undefined {
  try {
    const project = projectFor(host, plan, known);
    prepareFor(project, plan);
    return project.store;
  } catch {
    return undefined;
  }
}

/** Runs in the detached process. `send` must not fail when nobody is listening. */
export async function serveRewind(host: Host, send: (line: string) => void): Promise<void> {
  const report = (message: Report) => send(`${JSON.stringify(message)}\n`);
  const onProgress = (progress: Progress): void => {
    if (progress.done > 0 && progress.done % 200 === 0) report({ progress });
  };
  let plan: Plan | undefined;
  let store: Store | undefined;
  try {
    for await (const line of createInterface({ input: new Socket({ fd: ORDERS }) })) {
      // It is not validated, because this same program has just written it, and `execute` checks that a plan still holds.
      const order = JSON.parse(line) as Order;
      if (order !== 'execute') {
        plan = order.plan;
        if (order.isShown) store = tryToPrepare(host, plan, store);
      } else if (plan) {
        const project = projectFor(host, plan, store);
        report({ outcome: await execute(project, plan, onProgress, (outcome) => report({ outcome })) });
        updateHistoryLater(project);
      }
    }
  } catch (error) {
    report(error instanceof PlanChanged ? { changed: error.plan } : { failure: toFailure(error) });
  }
}
