// Show the plan, ask, execute, report: the same for every command that changes files.

import { type Command, Option } from 'commander';
import { Refusal, UsageError } from '../../base/errors.ts';
import { printable } from '../../base/text.ts';
import type { Project } from '../../operations/context.ts';
import { projectPaths } from '../../operations/context.ts';
import { countLines } from '../../operations/inspect/line-diff.ts';
import { Transcripts } from '../../operations/inspect/transcripts.ts';
import { executeDetached } from '../../operations/rewind/detached.ts';
import { execute } from '../../operations/rewind/execute.ts';
import {
  conflictsOf,
  isNeedless,
  NOTHING_DONE,
  type Outcome,
  type Plan,
  PlanChanged,
  type Request,
} from '../../operations/rewind/plan.ts';
import { looseFolders, summarise, summariseOutcome, verbOf } from '../../operations/rewind/plan-words.ts';
import { planRewind } from '../../operations/rewind/planner.ts';
import { shortId } from '../../store/entries.ts';
import { countsText, pathColumn } from './change-format.ts';
import type { Invocation } from './command.ts';
import { confirm } from './confirm.ts';
import type { Output } from './output.ts';

export interface ConfirmOptions {
  readonly yes?: boolean;
  readonly dryRun?: boolean;
  readonly force?: boolean;
  readonly resume: boolean;
  readonly onlyAgent?: boolean;
  readonly everything?: boolean;
}

export interface RestoreOptions extends ConfirmOptions {
  readonly code?: boolean;
  readonly conversation?: boolean;
  readonly inPlace?: boolean;
}

const FILES_COUNTED = 200;
const ATTEMPTS = 3;

export function scopeOptions(command: Command): void {
  command
    .addOption(new Option('--only-agent', "take back only that conversation's changes").conflicts('everything'))
    .option('--everything', "take back everyone's changes");
  confirmOptions(command);
}

export function confirmOptions(command: Command): void {
  command
    .option('--no-resume', 'do not stop or restart the agent')
    .option('--force', 'go on during a git merge, or while the agent is at work')
    .option('-y, --yes', 'do not ask')
    .option('--dry-run', 'stop after showing the plan');
}

export function restoreOptions(command: Command): void {
  command
    .addOption(new Option('--code', 'only the files').conflicts(['conversation', 'inPlace']))
    .addOption(new Option('--conversation', 'only the conversation').conflicts(['onlyAgent', 'everything']))
    .option('--in-place', 'cut the transcript itself, after a backup, instead of making a new session');
  scopeOptions(command);
}

export function restoreRequest(
  { host, paths, options }: Invocation<RestoreOptions>,
  root: string,
  target: string,
): Request {
  if (paths.length > 0 && (options.conversation || options.inPlace))
    throw new UsageError('Paths restore code alone.', 'Leave out the paths, or the conversation flag.');
  const halves = options.code ? 'code' : options.conversation ? 'conversation' : options.inPlace ? 'both' : undefined;
  return { kind: 'restore', target, halves, inPlace: options.inPlace, paths: projectPaths(host, root, paths) };
}

function planLines({ host, store }: Project, out: Output, plan: Plan): string[] {
  const width = pathColumn([...plan.files, ...plan.kept].map(({ path }) => path));
  const row = (verb: string, path: string, rest: string) =>
    `  ${out.style(verb === 'delete' || verb === 'conflict' ? 'red' : verb === 'leave' ? 'yellow' : 'green', verb.padEnd(8))} ${printable(path).padEnd(width)}  ${rest}`.trimEnd();
  const files = plan.files.map((file, index) => {
    const counts = index < FILES_COUNTED ? countLines(host, store, file) : { added: 0, removed: 0 };
    return row(
      verbOf(file, plan),
      file.path,
      `${countsText(out, counts, 11)} ${out.style('dim', file.conflict ?? file.by)}`,
    );
  });
  return [
    out.style('bold', plan.title),
    ...files,
    ...looseFolders(plan).map(({ verb, path }) => row(verb, path, '')),
    ...plan.kept.map(({ path, reason }) => row('leave', path, out.style('dim', reason))),
    ...[
      ...plan.notes,
      plan.onlyAgent && !plan.request.scope ? "With --everything, everyone's changes go back." : '',
      summarise(plan),
    ]
      .filter(Boolean)
      .map(printable),
  ];
}

function report({ out, options }: Invocation<ConfirmOptions>, plan: Plan, outcome: Outcome): void {
  const again = plan.request.kind === 'undo' ? '`rewind-tui redo` repeats it' : '`rewind-tui undo` takes it back';
  const lines = [
    `${summariseOutcome(outcome, plan)} ${again} (safety checkpoint ${shortId(outcome.safety ?? '')}).`,
    ...outcome.notes,
    // `resume` knows only the latest rewind.
    ...(outcome.conversation?.resumed === false ? [`By hand, that is: ${outcome.conversation.resumeCommand}`] : []),
  ];
  out.print(lines.map(printable), options.json ? process.stderr : process.stdout);
  if (options.json) out.json(outcome);
  if (outcome.conflicts.length > 0 || outcome.kept.length > plan.kept.length) process.exitCode = 1;
}

/** What `--dry-run --json` prints: the outcome that the plan would have. */
function foreseen(plan: Plan): Outcome {
  const { files, kept, notes } = plan;
  const paths = (stays: boolean) => files.filter(({ after }) => !!after === stays).map(({ path }) => path);
  return { ...NOTHING_DONE, written: paths(true), deleted: paths(false), conflicts: conflictsOf(plan), kept, notes };
}

export async function runRewind(
  invocation: Invocation<ConfirmOptions>,
  project: Project,
  base: Request,
): Promise<void> {
  const { host, out, options } = invocation;
  const scope = options.onlyAgent ? 'agent' : options.everything ? 'everything' : base.scope;
  let plan = planRewind(project, new Transcripts(project.store), {
    ...base,
    scope,
    force: options.force,
    noResume: !options.resume,
  });
  for (let attempt = 1; ; attempt++) {
    out.print(planLines(project, out, plan), options.json ? process.stderr : process.stdout);
    if (plan.obstacle) throw new Refusal(plan.obstacle.message, plan.obstacle.hint);
    if (options.dryRun || (isNeedless(plan) && !project.store.summary().unfinished)) {
      if (!options.dryRun && conflictsOf(plan).length > 0) process.exitCode = 1;
      return options.json ? out.json(foreseen(plan)) : undefined;
    }
    await confirm(options);
    try {
      const approved = plan;
      const outcome = await out.withProgress('Restoring', (progress) =>
        approved.agent?.action === 'restart'
          ? executeDetached(host, approved, progress)
          : execute(project, approved, progress),
      );
      return report(invocation, plan, outcome);
    } catch (error) {
      if (
        !(error instanceof PlanChanged) ||
        attempt >= ATTEMPTS ||
        (options.yes && error.plan.agent?.action === 'restart')
      )
        throw error;
      out.tell('Things have changed since that plan was shown. This is the new one.');
      plan = error.plan;
    }
  }
}
