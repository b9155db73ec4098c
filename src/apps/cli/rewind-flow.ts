// Show the plan, ask, execute, report: the same for every command that changes files.

import { isAbsolute, join, resolve } from 'node:path';
import { describeError, Refusal, refusalOf, UsageError } from '../../base/errors.ts';
import { systemPath } from '../../base/path-bytes.ts';
import { isWithin } from '../../base/project-paths.ts';
import {
  conflictsOf,
  type OperationRequest,
  type Plan,
  PlanChanged,
  type Project,
  partsOf,
  statPath,
  withScope,
} from '../../operations/index.ts';
import { describeObstacle } from '../wording/notes.ts';
import type { Invocation } from './command.ts';
import { foreseenJson, planLines } from './plan-format.ts';
import type { ConfirmOptions } from './rewind-options.ts';
import { gitReachOf } from './rewind-options.ts';
import { report, wholeJson } from './rewind-outcome.ts';
import { chooseScope, confirmPlan, WAYS_ON } from './rewind-questions.ts';

/** How many plans are shown, when the files keep changing before one can be carried out. */
const ATTEMPTS = 3;

function leavesUndone(plan: Plan): boolean {
  const hasOpenDatabase = plan.kept.some(({ reason }) => reason.kind === 'database-open');
  return hasOpenDatabase || conflictsOf(plan).length + plan.lost.length > 0;
}

/** The hint for a conversation that cannot be restored: how to go on without it. */
function withoutConversation(request: OperationRequest): string | undefined {
  if (request.kind === 'restore') return 'Add --code to restore the files alone.';
  return request.kind === 'switch' && request.conversationOnly ? 'Leave out --conversation.' : undefined;
}

/**
 * Refuses a path that names nothing. A typing mistake would otherwise restore a file that was meant to stay, or leave
 * one that was meant to go back.
 */
function checkNamed(project: Project, plan: Plan, flag: string, named: readonly string[]): void {
  const parts = partsOf(plan);
  const isOutside = (path: string) => isAbsolute(path) && !parts.some((part) => isWithin(path, part.project));
  const outside = named.find(isOutside);
  if (outside)
    throw new Refusal('invalid', `${outside} is outside the project ${project.root}.`, 'Give a path inside it.');

  const planned = parts.flatMap((part) => [...part.files, ...part.kept].map(({ path }) => join(part.project, path)));
  const isKnown = (path: string) =>
    planned.some((file) => isWithin(file, resolve(project.root, path))) ||
    statPath(systemPath(resolve(project.root, path)));
  const unknown = named.find((path) => !isKnown(path));
  if (unknown !== undefined)
    throw new Refusal(
      'not-found',
      `${flag} names ${unknown}, which is neither in the plan nor in the project.`,
      (flag === '--include' && project.lastVersionHint(unknown)) || 'Check the spelling.',
    );
}

function planFor(
  project: Project,
  request: OperationRequest,
  { options, isSlashCommand }: Invocation<ConfirmOptions>,
): Plan {
  const except = project.pathsAnywhere(options.except ?? []);
  const include = project.pathsAnywhere(options.include ?? []);
  if (options.git && 'paths' in request && request.paths?.length)
    throw new UsageError('--git takes back the repository as a whole.', 'Leave out the paths, or --git.');
  try {
    const plan = project.plan(request, {
      force: options.force,
      conversation: options.session === undefined ? undefined : project.conversation(options.session),
      noResume: !options.resume,
      isSlashCommand,
      except,
      include,
      git: gitReachOf(options),
      reason: options.message?.trim() || undefined,
    });
    checkNamed(project, plan, '--except', except);
    checkNamed(project, plan, '--include', include);
    return plan;
  } catch (error) {
    if (!(error instanceof Refusal) || error.code !== 'conversation-unavailable') throw error;
    throw new Refusal(error.code, error.message, error.hint ?? withoutConversation(request));
  }
}

function isNewWorkStopped(shown: Plan, { agent, obstacle, conversation }: Plan): boolean {
  if (agent?.action !== 'restart' || obstacle) return false;
  const isSameAgent = agent.process.pid === shown.agent?.process.pid;
  return agent.working || !isSameAgent || conversation?.abandons.join() !== shown.conversation?.abandons.join();
}

async function planAndExecute(
  invocation: Invocation<ConfirmOptions>,
  project: Project,
  request: OperationRequest,
): Promise<void> {
  const { out, options, isSlashCommand } = invocation;
  let plan = planFor(project, request, invocation);
  for (let attempt = 1; ; attempt++) {
    const lines = planLines(project, out, plan);
    if (!isSlashCommand || options.dryRun || plan.isNeedless)
      out.print(lines, options.json ? process.stderr : process.stdout);
    const { obstacle } = plan;
    if (obstacle && obstacle.kind !== 'same-lines') throw refusalOf(describeObstacle(obstacle, WAYS_ON));
    if (obstacle && options.dryRun) out.tell(describeError(refusalOf(describeObstacle(obstacle, WAYS_ON))));
    else if (obstacle)
      return planAndExecute(invocation, project, withScope(request, await chooseScope(invocation, obstacle)));
    if (options.dryRun || plan.isNeedless) {
      if (!options.dryRun && partsOf(plan).some(leavesUndone)) process.exitCode = 1;
      if (options.json) out.json(wholeJson(plan, foreseenJson));
      return;
    }
    await confirmPlan(invocation, plan, lines);
    try {
      const approved = plan;
      report(invocation, plan, await out.withProgress('Restoring', (progress) => project.execute(approved, progress)));
      return;
    } catch (error) {
      if (!(error instanceof PlanChanged) || attempt >= ATTEMPTS) throw error;
      // `--yes` was not meant for stopping an agent that has started on something new.
      if (options.yes && isNewWorkStopped(plan, error.plan)) throw error;
      out.tell('Things have changed since that plan was shown. This is the new one.');
      plan = error.plan;
    }
  }
}

export function runRewind(
  invocation: Invocation<ConfirmOptions>,
  project: Project,
  request: OperationRequest,
): Promise<void> {
  const work = () => planAndExecute(invocation, project, request);
  return invocation.isSlashCommand ? project.expectingAgent(work) : work();
}
