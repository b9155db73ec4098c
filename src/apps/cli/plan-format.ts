// A plan as the command line shows it: as lines for people, and as JSON.

import { tildePath } from '../../base/host.ts';
import { printable } from '../../base/text.ts';
import { conflictsOf, type GitLeft, type LeftFile, type Plan, type Project, partsOf } from '../../operations/index.ts';
import { describeFile, describeLeft, looseFolders, verbOf } from '../wording/files.ts';
import { describeGitLeft, gitActions } from '../wording/git.ts';
import { describeNotes, leadingNotes, otherNotes } from '../wording/notes.ts';
import { describeTotals, summarise } from '../wording/summary.ts';
import { countsText, pathColumn } from './change-format.ts';
import type { Output } from './output.ts';

const FILES_COUNTED = 200;
const VERB_COLOURS: Readonly<Record<string, 'red' | 'yellow'>> = { delete: 'red', conflict: 'red', leave: 'yellow' };

function gitSentences({ git, request, options }: Plan): string[] {
  if (!git) return [];
  const actions = gitActions(git);
  if (!git.isWanted) {
    const isOffered =
      actions.length > 0 && !options.git && !git.heldUpBy && (request.kind === 'restore' || request.kind === 'revert');
    return isOffered ? [`With --git, this would also ${actions.join('; ')}.`] : [];
  }
  const has = (cause: GitLeft['cause']) => git.left.some((move) => move.cause === cause);
  return [
    ...actions.map((action) => `git: ${action}.`),
    ...describeGitLeft(git),
    has('pushed') ? 'With --git --force, a branch goes back over pushed commits too.' : '',
    has('not-the-agents') && request.kind === 'restore' ? "With --git --everything, everyone's moves go back." : '',
  ];
}

/** What it does to the files of one place. */
function partLines(project: Project, out: Output, plan: Plan): string[] {
  // A whole checkout would bury the rest, and the totals say how large it is.
  const listed = plan.bringsBack || plan.removesWorktree ? [] : plan.files;
  const width = pathColumn([...listed, ...plan.kept].map(({ path }) => path));
  const row = (verb: string, path: string, rest: string) =>
    `  ${out.style(VERB_COLOURS[verb] ?? 'green', verb.padEnd(8))} ${printable(path).padEnd(width)}  ${rest}`.trimEnd();
  const files = listed.map((file, index) => {
    const counts = index < FILES_COUNTED ? project.countLines(file) : { added: 0, removed: 0 };
    return row(verbOf(file, plan), file.path, `${countsText(out, counts, 11)} ${out.style('dim', describeFile(file))}`);
  });
  const canInclude = plan.request.kind === 'restore' || plan.request.kind === 'revert';
  const leavesPrivate = canInclude && plan.kept.some(({ reason }) => reason.kind === 'private');
  const sentences = [
    ...gitSentences(plan),
    ...otherNotes(plan),
    plan.spares ? "With --everything, everyone's changes go back." : '',
    leavesPrivate ? 'A private file that is left goes back if you name it with --include PATH.' : '',
  ];
  return [
    ...leadingNotes(plan).map((note) => out.style('yellow', printable(note))),
    ...[describeTotals(plan)].filter(Boolean),
    ...files,
    ...looseFolders(plan).map(({ verb, path }) => row(verb, path, '')),
    ...plan.kept.map(({ path, reason }) => row('leave', path, out.style('dim', describeLeft(reason)))),
    ...sentences.filter(Boolean).map(printable),
  ];
}

export function planLines(project: Project, out: Output, plan: Plan): string[] {
  const isJustHere = partsOf(plan).every((part) => part.project === project.root);
  const parts = partsOf(plan).flatMap((part) => {
    const lines = partLines(project.at(part.project), out, part);
    const heading = out.style('cyan', `In ${printable(tildePath(project.host, part.project))}:`);
    return isJustHere || lines.length === 0 ? lines : [heading, ...lines];
  });
  return [out.style('bold', plan.title), ...parts, ...[summarise(plan)].filter(Boolean).map(printable)];
}

export const keptJson = (kept: readonly LeftFile[]) =>
  kept.map(({ path, reason }) => ({ path, reason: describeLeft(reason) }));

/** What `--json` prints when nothing is executed: the outcome that the plan would have. No new session exists yet. */
export function foreseenJson(plan: Plan) {
  const { conversation } = plan;
  const paths = (stays: boolean) => plan.files.filter(({ after }) => !!after === stays).map(({ path }) => path);
  return {
    safety: null,
    written: paths(true),
    deleted: paths(false),
    conflicts: conflictsOf(plan),
    kept: keptJson(plan.kept),
    vanished: plan.vanished,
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
    notes: describeNotes(plan),
  };
}
