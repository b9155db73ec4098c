// Show the plan, ask, execute, report: the same for every command that changes files.

import { pathIn, statPath } from '../../adapters/workspace/read-file.ts';
import { Refusal, refusalOf, UsageError } from '../../base/errors.ts';
import { isWithin } from '../../base/project-paths.ts';
import { printable } from '../../base/text.ts';
import type { Project } from '../../operations/project.ts';
import type { GitLeft } from '../../operations/rewind/git/plan-git.ts';
import type { LeftFile, Outcome, Plan } from '../../operations/rewind/plan.ts';
import { conflictsOf, PlanChanged, vanishedIn } from '../../operations/rewind/plan.ts';
import type { OperationRequest } from '../../operations/rewind/request.ts';
import { needsNoConfirmation } from '../../operations/rewind/unasked.ts';
import { shortId } from '../../store/ids.ts';
import { describeFile, describeLeft, looseFolders, verbOf } from '../wording/files.ts';
import { describeGitLeft, gitActions } from '../wording/git.ts';
import { describeNote, describeObstacle } from '../wording/notes.ts';
import { describeTotals, failedWrites, outcomeNotes, summarise, summariseOutcome } from '../wording/summary.ts';
import { countsText, pathColumn } from './change-format.ts';
import type { Invocation } from './command.ts';
import { confirm } from './confirm.ts';
import type { Output } from './output.ts';
import type { ConfirmOptions } from './rewind-options.ts';

const FILES_COUNTED = 200;
const ATTEMPTS = 3;
const VERB_COLOURS: Readonly<Record<string, 'red' | 'yellow'>> = { delete: 'red', conflict: 'red', leave: 'yellow' };

function gitSentences({ git, request }: Plan): string[] {
  if (!git) return [];
  const actions = gitActions(git);
  if (!git.isWanted) {
    const isOffered = actions.length > 0 && (request.kind === 'restore' || request.kind === 'revert');
    return isOffered ? [`With --git, this would also ${actions.join('; ')}.`] : [];
  }
  const has = (cause: GitLeft['cause']) => git.left.some((move) => move.cause === cause);
  return [
    ...actions.map((action) => `git: ${action}.`),
    ...describeGitLeft(git),
    has('pushed') ? 'With --force, a branch goes back over pushed commits too.' : '',
    has('not-the-agents') && request.kind === 'restore' ? "With --git --everything, everyone's moves go back." : '',
  ];
}

function planLines(project: Project, out: Output, plan: Plan): string[] {
  const width = pathColumn([...plan.files, ...plan.kept].map(({ path }) => path));
  const row = (verb: string, path: string, rest: string) =>
    `  ${out.style(VERB_COLOURS[verb] ?? 'green', verb.padEnd(8))} ${printable(path).padEnd(width)}  ${rest}`.trimEnd();
  const files = plan.files.map((file, index) => {
    const counts = index < FILES_COUNTED ? project.countLines(file) : { added: 0, removed: 0 };
    return row(verbOf(file, plan), file.path, `${countsText(out, counts, 11)} ${out.style('dim', describeFile(file))}`);
  });
  const isNarrowed = plan.notes.some(({ kind }) => kind === 'narrowed');
  const canInclude = plan.request.kind === 'restore' || plan.request.kind === 'revert';
  const leavesPrivate = canInclude && plan.kept.some(({ reason }) => reason.kind === 'private');
  const sentences = [
    ...gitSentences(plan),
    ...plan.notes.map(describeNote),
    isNarrowed ? "With --everything, everyone's changes go back." : '',
    leavesPrivate ? 'A private file that is left goes back if you name it with --include PATH.' : '',
    summarise(plan),
  ];
  return [
    out.style('bold', plan.title),
    ...[describeTotals(plan)].filter(Boolean),
    ...files,
    ...looseFolders(plan).map(({ verb, path }) => row(verb, path, '')),
    ...plan.kept.map(({ path, reason }) => row('leave', path, out.style('dim', describeLeft(reason)))),
    ...sentences.filter(Boolean).map(printable),
  ];
}

const keptJson = (kept: readonly LeftFile[]) =>
  kept.map(({ path, reason }) => ({ path, reason: describeLeft(reason) }));

/** What `--json` prints when nothing is executed: the outcome that the plan would have. No new session exists yet. */
function foreseenJson(plan: Plan) {
  const { conversation } = plan;
  const paths = (stays: boolean) => plan.files.filter(({ after }) => !!after === stays).map(({ path }) => path);
  return {
    safety: null,
    written: paths(true),
    deleted: paths(false),
    conflicts: conflictsOf(plan),
    kept: keptJson(plan.kept),
    vanished: vanishedIn(plan),
    git: plan.git?.isWanted ? { done: plan.git.moves, failed: [], left: plan.git.left } : null,
    conversation: null,
    conversationPlan: conversation && {
      agent: conversation.from.agent,
      session: conversation.from.session,
      method: conversation.method,
      dropsTurns: conversation.abandons,
      prompt: conversation.prompt,
      restarts: plan.agent?.action === 'restart',
    },
    notes: plan.notes.map(describeNote),
  };
}

const hasOpenDatabase = ({ kept }: Plan): boolean => kept.some(({ reason }) => reason.kind === 'database-open');

function report({ out, options }: Invocation<ConfirmOptions>, plan: Plan, outcome: Outcome): void {
  const { safety, written, deleted, conflicts, kept, conversation } = outcome;
  const again = plan.kind === 'undo' ? '`rewind-tui redo` repeats it' : '`rewind-tui undo` takes it back';
  const notes = outcomeNotes(outcome);
  const lines = [
    `${summariseOutcome(outcome, plan)} ${again} (safety checkpoint ${shortId(safety)}).`,
    ...notes,
    // `resume` knows only the latest rewind.
    ...(conversation?.resumed === false && outcome.resumption?.kind !== 'switch-inside'
      ? [`By hand, that is: ${conversation.resumeCommand}`]
      : []),
  ];
  out.print(lines.map(printable), options.json ? process.stderr : process.stdout);
  const git = plan.git?.isWanted ? { done: [], failed: [], ...outcome.git, left: plan.git.left } : null;
  if (options.json)
    out.json({
      safety,
      written,
      deleted,
      conflicts,
      kept: keptJson(kept),
      vanished: vanishedIn(plan),
      git,
      conversation,
      notes,
    });
  if (conflicts.length > 0 || failedWrites(outcome).length > 0 || git?.failed.length || hasOpenDatabase(plan))
    process.exitCode = 1;
}

/** The flag that leaves out a conversation that cannot be had. */
function withoutConversation(request: OperationRequest): string | undefined {
  if (request.kind === 'restore') return 'Add --code to restore the files alone.';
  return request.kind === 'switch' && request.conversationOnly ? 'Leave out --conversation.' : undefined;
}

/** A misspelt path would let the very file go back that was meant to stay, or the other way round. */
function checkNamed({ project, files, kept }: Plan, flag: string, named: readonly string[]): void {
  const isKnown = (path: string) =>
    [...files, ...kept].some((file) => isWithin(file.path, path)) || statPath(pathIn(project, path));
  const unknown = named.find((path) => !isKnown(path));
  if (unknown !== undefined)
    throw new Refusal(
      'not-found',
      `${flag} names ${unknown}, which is neither in the plan nor in the project.`,
      'Check the spelling.',
    );
}

function planFor(project: Project, request: OperationRequest, options: ConfirmOptions): Plan {
  const except = project.paths(options.except ?? []);
  const include = project.paths(options.include ?? []);
  const gitScope = options.everything ? 'all' : 'steps';
  if (options.git && 'paths' in request && request.paths?.length)
    throw new UsageError('--git takes back the repository as a whole.', 'Leave out the paths, or --git.');
  try {
    const plan = project.plan(request, {
      force: options.force,
      noResume: !options.resume,
      except,
      include,
      git: options.git ? gitScope : undefined,
      reason: options.message?.trim() || undefined,
    });
    checkNamed(plan, '--except', except);
    checkNamed(plan, '--include', include);
    return plan;
  } catch (error) {
    if (!(error instanceof Refusal) || error.code !== 'conversation-unavailable') throw error;
    throw new Refusal(error.code, error.message, withoutConversation(request));
  }
}

function isNewWorkStopped(shown: Plan, { agent, obstacle, conversation }: Plan): boolean {
  if (agent?.action !== 'restart' || obstacle) return false;
  const isSameAgent = agent.process.pid === shown.agent?.process.pid;
  return agent.working || !isSameAgent || conversation?.abandons.join() !== shown.conversation?.abandons.join();
}

export async function runRewind(
  invocation: Invocation<ConfirmOptions>,
  project: Project,
  request: OperationRequest,
): Promise<void> {
  const { out, options } = invocation;
  let plan = planFor(project, request, options);
  for (let attempt = 1; ; attempt++) {
    out.print(planLines(project, out, plan), options.json ? process.stderr : process.stdout);
    if (plan.obstacle) throw refusalOf(describeObstacle(plan.obstacle, ', or add --force'));
    if (options.dryRun || plan.isNeedless) {
      if (!options.dryRun && (conflictsOf(plan).length > 0 || hasOpenDatabase(plan))) process.exitCode = 1;
      return options.json ? out.json(foreseenJson(plan)) : undefined;
    }
    if (process.stdin.isTTY || options.mustConfirm || !needsNoConfirmation(plan)) await confirm(options);
    try {
      const approved = plan;
      return report(
        invocation,
        plan,
        await out.withProgress('Restoring', (progress) => project.execute(approved, progress)),
      );
    } catch (error) {
      if (!(error instanceof PlanChanged) || attempt >= ATTEMPTS) throw error;
      // `--yes` was not meant for stopping an agent that has started on something new.
      if (options.yes && isNewWorkStopped(plan, error.plan)) throw error;
      out.tell('Things have changed since that plan was shown. This is the new one.');
      plan = error.plan;
    }
  }
}
