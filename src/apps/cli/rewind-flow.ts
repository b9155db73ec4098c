// Show the plan, ask, execute, report: the same for every command that changes files.

import { isAbsolute, join, resolve } from 'node:path';
import { commandIn } from '../../base/commands.ts';
import { describeError, Refusal, refusalOf, UsageError } from '../../base/errors.ts';
import { systemPath } from '../../base/path-bytes.ts';
import { isWithin } from '../../base/project-paths.ts';
import { printable, shellLine } from '../../base/text.ts';
import {
  asOneOutcome,
  asOnePlan,
  conflictsOf,
  needsNoConfirmation,
  type Obstacle,
  type OperationRequest,
  type Outcome,
  type Plan,
  PlanChanged,
  type Project,
  partsOf,
  type RestoreScope,
  shortId,
  shortNameOf,
  statPath,
  withScope,
} from '../../operations/index.ts';
import { describeObstacle } from '../wording/notes.ts';
import { fallsShort, outcomeAlarms, outcomeNotes, summariseOutcome } from '../wording/summary.ts';
import type { Invocation } from './command.ts';
import { ask, cancelled, confirm } from './confirm.ts';
import { askInside } from './inside.ts';
import { foreseenJson, keptJson, planLines } from './plan-format.ts';
import type { ConfirmOptions } from './rewind-options.ts';
import { gitReachOf } from './rewind-options.ts';

/** How many plans are shown, when the files keep changing before one can be carried out. */
const ATTEMPTS = 3;

function leavesUndone(plan: Plan): boolean {
  const hasOpenDatabase = plan.kept.some(({ reason }) => reason.kind === 'database-open');
  return hasOpenDatabase || conflictsOf(plan).length + plan.lost.length > 0;
}

/** The shell may be in another project, which has its own operations to undo. */
function commandToReverse({ options, isSlashCommand }: Invocation<ConfirmOptions>, plan: Plan, word: string): string {
  if (isSlashCommand) return `/back ${word}`;
  const { project } = plan.asked;
  const isJustHere = partsOf(plan).every((part) => part.project === project);
  const conversation = plan.conversation?.conversation ?? plan.owner;
  const words = isJustHere || !conversation ? [word] : [word, '--session', shortNameOf(conversation)];
  return options.C === undefined ? shellLine(['rewind-tui', ...words]) : commandIn(project, ...words);
}

function outcomeJson(plan: Plan, outcome: Outcome) {
  const { safety, written, deleted, conflicts, kept, conversation } = outcome;
  const git = plan.git?.isWanted ? { done: [], failed: [], ...outcome.git, left: plan.git.left } : null;
  const notes = [...outcomeAlarms(outcome, plan), ...outcomeNotes(outcome)];
  return {
    safety,
    written,
    deleted,
    conflicts,
    kept: keptJson(kept),
    vanished: plan.vanished,
    git,
    conversation,
    notes,
  };
}

/** With the results in the conversation's other places under `elsewhere`. */
function wholeJson(plan: Plan, jsonOf: (part: Plan) => object): object {
  if (partsOf(plan).every(({ project }) => project === plan.asked.project)) return jsonOf(plan);
  const placed = (part: Plan) => ({ project: part.project, ...jsonOf(part) });
  return { ...placed(plan), elsewhere: plan.elsewhere.map(placed) };
}

function report(invocation: Invocation<ConfirmOptions>, parts: Plan, outcomes: Outcome): void {
  const { out, options } = invocation;
  const [plan, outcome] = [asOnePlan(parts), asOneOutcome(parts, outcomes)];
  const { safety, conversation } = outcome;
  const [word, effect] = plan.kind === 'undo' ? ['redo', 'repeats it'] : ['undo', 'takes it back'];
  const again = `\`${commandToReverse(invocation, parts, word)}\` ${effect}`;
  const alarms = outcomeAlarms(outcome, plan);
  // The user can see for themselves where the agent is.
  const isSeen = invocation.isSlashCommand && outcome.resumption?.kind === 'moved';
  const notes = outcomeNotes(isSeen ? { ...outcome, resumption: null } : outcome);
  const lines = [
    ...alarms,
    `${summariseOutcome(outcome, plan)} ${again}${invocation.isSlashCommand ? '' : ` (safety checkpoint ${shortId(safety)})`}.`,
    ...notes,
    // `resume` knows only the latest rewind.
    ...(conversation?.resumed === false && !['switch-inside', 'open-in-app'].includes(outcome.resumption?.kind ?? '')
      ? [`By hand, that is: ${conversation.resumeCommand}`]
      : []),
  ];
  out.print(lines.map(printable), options.json ? process.stderr : process.stdout);
  const jsonOf = (part: Plan) => {
    const own = [outcomes, ...outcomes.elsewhere].find(({ project }) => project === part.project);
    return own ? outcomeJson(part, own) : foreseenJson(part);
  };
  if (options.json) out.json(wholeJson(parts, jsonOf));
  if (fallsShort(outcome, plan)) process.exitCode = 1;
}

const FILES_IN_DIALOG = 8;
const ONLY_AGENT = "Only the agent's changes, with conflict markers";

const WAYS_ON = {
  toForce: ', or add --force',
  toChoose:
    "Add --everything to take back everyone's changes, --only-agent to get both versions between conflict markers, or --except PATH to leave a file as it is.",
};

/** A change that would stay is on the very lines that go. Only someone at a terminal can be asked what they want. */
async function chooseScope(
  { out, options, isSlashCommand }: Invocation<ConfirmOptions>,
  obstacle: Obstacle,
): Promise<RestoreScope> {
  const failure = describeObstacle(obstacle, WAYS_ON);
  if (options.yes || !(isSlashCommand || process.stdin.isTTY)) throw refusalOf(failure);
  if (!isSlashCommand) out.tell(failure.message);
  const answer = isSlashCommand
    ? await askInside(`${printable(failure.message)} What goes back?`, ['Nothing', 'Everything', ONLY_AGENT])
    : await ask("Take back [e]verything, or [o]nly the agent's changes, with conflict markers? [e/o/N] ");
  if (/^e(verything)?$/i.test(answer)) return 'everything';
  if (/^o(nly)?$/i.test(answer) || answer === ONLY_AGENT) return 'agent';
  throw cancelled();
}

/** A dialog has room for few rows, and the warnings must not be the ones that are left out. */
function abridged(lines: readonly string[]): string[] {
  const files = lines.flatMap((line, index) => (line.startsWith('  ') ? index : []));
  if (files.length <= FILES_IN_DIALOG + 1) return [...lines];
  const [first, ...others] = files.slice(FILES_IN_DIALOG);
  return lines.flatMap((line, index) => {
    if (index === first) return `  and ${others.length + 1} more`;
    return others.includes(index) ? [] : line;
  });
}

/** The plan is shown only if it has a warning. The first choice is the safe one, since the user may be typing. */
async function confirmInside({ options }: Invocation<ConfirmOptions>, plan: Plan, lines: readonly string[]) {
  if (options.yes || needsNoConfirmation(plan)) return;
  const answer = await askInside([...abridged(lines), 'Go ahead?'].join('\n'), ['No', 'Yes']);
  if (answer !== 'Yes') throw cancelled();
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
    if (isSlashCommand) await confirmInside(invocation, plan, lines);
    else if (process.stdin.isTTY || !needsNoConfirmation(plan)) await confirm(options);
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
