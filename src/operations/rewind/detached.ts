// A rewind may be started from inside the agent that it stops, or from a browser that is then closed. So it runs in a
// process of its own, which takes the plan from a private file and reports on a pipe that nobody need be reading.

import fs from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import * as z from 'zod/mini';
import type { Progress } from '../../adapters/workspace/reading-pace.ts';
import { commandIn } from '../../base/commands.ts';
import { type Failure, Refusal, refusalOf, toFailure } from '../../base/errors.ts';
import { temporaryName } from '../../base/files.ts';
import { type Host, programPath, runtimeFolder } from '../../base/host.ts';
import { isJsonObject } from '../../base/json-document.ts';
import { isRunning } from '../../base/processes.ts';
import { spawnOrphan } from '../../base/programs.ts';
import { readState, writeState } from '../../base/saved-state.ts';
import { dropSpareClaims } from '../../store/lock.ts';
import { openStore } from '../../store/open-store.ts';
import { describeLostAgent } from '../agents/lost-agent.ts';
import { contextOf } from '../core/context.ts';
import { updateHistoryLater } from '../history/later.ts';
import { execute } from './execute.ts';
import { type OnProgress, type Outcome, type Plan, PlanChanged } from './plan.ts';

type Report = { progress: Progress } | { outcome: Outcome } | { changed: Plan } | { failure: Failure };

export async function executeDetached(host: Host, plan: Plan, onProgress?: OnProgress): Promise<Outcome> {
  const file = join(runtimeFolder(host), temporaryName());
  writeState(file, plan);
  dropSpareClaims();
  const command = [host.node, programPath(host, 'worker.js'), 'rewind', file];
  const { stdout } = spawnOrphan(command, host.env, ['ignore', 'pipe', 'ignore']);
  for await (const line of stdout ? createInterface({ input: stdout }) : []) {
    const report = JSON.parse(line) as Report;
    if ('progress' in report) onProgress?.(report.progress);
    else if ('outcome' in report) return report.outcome;
    else if ('changed' in report) throw new PlanChanged(report.changed);
    else throw refusalOf(report.failure);
  }
  fs.rmSync(file, { force: true });
  const cause = 'the process that ran the rewind ended without a word';
  const hint = 'Run `rewind-tui status` to see how far it got.';
  const agent = plan.agent?.action === 'restart' ? plan.agent.process : undefined;
  if (!agent || isRunning(agent)) throw new Refusal('cut-short', `It was cut short: ${cause}.`, hint);
  const resume = commandIn(plan.project, 'resume', agent.session);
  const lost = describeLostAgent({ kind: 'restart-failed', agent: agent.agent, cause, command: resume });
  throw new Refusal('agent-failed', lost, hint);
}

/** Runs in the detached process. `send` must not fail when nobody is listening. */
export async function serveRewind(host: Host, file: string, send: (line: string) => void): Promise<void> {
  const report = (message: Report) => send(`${JSON.stringify(message)}\n`);
  try {
    // The plan is not validated, because this same program wrote it a moment ago, and `execute` checks that it still
    // holds.
    const plan = readState(file, z.custom<Plan>(isJsonObject));
    fs.rmSync(file, { force: true });
    if (!plan) throw new Refusal('cut-short', `The plan ${file} could not be read.`);
    const onProgress = (progress: Progress) => progress.done % 50 === 0 && report({ progress });
    const store = openStore(host, plan.project, true);
    if (!store) throw new Refusal('no-store', `There are no checkpoints for ${plan.project}.`);
    const project = contextOf({ ...host, cwd: plan.project }, store);
    report({ outcome: await execute(project, plan, onProgress) });
    updateHistoryLater(project);
  } catch (error) {
    report(error instanceof PlanChanged ? { changed: error.plan } : { failure: toFailure(error) });
  }
}
