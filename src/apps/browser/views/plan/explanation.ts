// The sentences under a plan's files.

import { basename } from 'node:path';
import { describeFailure } from '../../../../base/errors.ts';
import { asTold, isReversal, type Plan, type Row, remarkLine, remarksThatHold } from '../../../../operations/index.ts';
import { describeGitLeft, gitActions } from '../../../wording/git.ts';
import { describeNotes, describeObstacle, leadingNotes, otherNotes } from '../../../wording/notes.ts';
import { summarise } from '../../../wording/summary.ts';
import { type Line, paragraph, text } from '../../text/line.ts';
import type { PlanView } from './state.ts';

const TURNS_LISTED = 3;
const REMARKS_LISTED = 6;
const WAYS_ON = { toChoose: 'Enter asks whose changes go back. Or pick a file, and leave it as it is.' };

/** The title of an undo or a redo does not say which turns it drops, so they are listed. */
function droppedTurns(plan: Plan, rows: readonly Row[]): Line[] {
  if (!isReversal(plan.kind)) return [];
  return rows
    .filter(
      ({ kind, checkpoint }) => kind === 'turn' && checkpoint && plan.conversation?.abandons.includes(checkpoint.id),
    )
    .slice(0, TURNS_LISTED)
    .map(({ title }) => [text('   ◆ ', 'turn'), text(title)]);
}

function gitLines({ git }: Plan, width: number, label = 'git'): Line[] {
  if (!git) return [];
  const actions = gitActions(git).join('; ');
  if (!git.isWanted)
    return actions && !git.heldUpBy ? paragraph(`Taking .git back would ${actions}.`, width, 'muted') : [];
  return [
    ...(actions ? paragraph(`${label}: ${actions}.`, width) : []),
    ...describeGitLeft(git).flatMap((line) => paragraph(line, width, 'warning')),
  ];
}

function remarkLines({ request, notes, files }: Plan, width: number): Line[] {
  if (request.kind !== 'review' || notes.some(({ kind }) => kind === 'notes-off')) return [];
  const remarks = remarksThatHold(request.remarks, new Set(files.map(({ path }) => path))).flatMap(asTold);
  if (remarks.length === 0) return [];
  const more = remarks.length - REMARKS_LISTED;
  return [
    ...paragraph('With your next prompt, the agent is told:', width),
    ...remarks.slice(0, REMARKS_LISTED).flatMap((remark) => paragraph(remarkLine(remark), width, 'accent', 3)),
    ...(more > 0 ? paragraph(`and ${more} more`, width, 'muted', 3) : []),
  ];
}

function partLines(part: Plan, width: number): Line[] {
  const name = basename(part.project);
  return [
    ...(part.git?.isWanted ? gitLines(part, width, `git in ${name}`) : []),
    ...describeNotes(part).flatMap((note) => paragraph(`In ${name}: ${note}`, width, 'warning')),
  ];
}

function describeChoice(view: PlanView, rows: readonly Row[], width: number): Line[] {
  const failure = view.choices[view.chosen]?.failure;
  if (failure) return paragraph(failure, width, 'warning');
  if (!view.shown) return paragraph('Working out the plan…', width, 'muted');
  const { plan } = view.shown;
  if (plan.obstacle) return paragraph(`✗ ${describeFailure(describeObstacle(plan.obstacle, WAYS_ON))}`, width, 'error');
  const summary = summarise(plan);
  return [
    ...leadingNotes(plan).flatMap((note) => paragraph(note, width, 'warning')),
    ...(summary ? paragraph(summary, width) : []),
    ...droppedTurns(plan, rows),
    ...gitLines(plan, width),
    ...otherNotes(plan).flatMap((note) => paragraph(note, width, 'warning')),
    ...plan.elsewhere.flatMap((part) => partLines(part, width)),
    ...remarkLines(plan, width),
  ];
}

export function explanationLines(view: PlanView, rows: readonly Row[], width: number): Line[] {
  if (view.progress) return paragraph(view.progress, width, 'accent');
  const alert = view.alert ? paragraph(`! ${view.alert}`, width, 'error') : [];
  return [...alert, ...describeChoice(view, rows, width)];
}

export function safetyNoteLines({ shown, progress }: PlanView, width: number): Line[] {
  if (!shown || progress || shown.plan.obstacle) return [];
  return paragraph('A safety checkpoint is taken first, so this can be undone.', width, 'muted');
}
