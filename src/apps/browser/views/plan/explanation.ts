// The sentences under a plan's files.

import { basename } from 'node:path';
import { describeFailure } from '../../../../base/errors.ts';
import { count, headline } from '../../../../base/text.ts';
import { asTold, isReversal, type Plan, type Row, remarkLine, remarksThatHold } from '../../../../operations/index.ts';
import { describeGitLeft, gitActions } from '../../../wording/git.ts';
import { describeNotes, describeObstacle, leadingNotes, otherNotes } from '../../../wording/notes.ts';
import { summarise } from '../../../wording/summary.ts';
import type { Area } from '../../layout.ts';
import { clip, type Line, paragraph, spaces, text } from '../../text/line.ts';
import type { PlanView } from './state.ts';

const TURNS_LISTED = 3;
const REMARKS_LISTED = 6;
const WAYS_ON = { toChoose: 'Enter asks whose changes go back. Or pick a file, and leave it as it is.' };

interface Sentence {
  readonly words: string;
  readonly style?: string;
  readonly indent?: number;
}

const warning = (words: string): Sentence => ({ words, style: 'warning' });

/** The title of an undo or a redo does not say which turns it drops, so they are listed. */
function droppedTurns(plan: Plan, rows: readonly Row[]): Sentence[] {
  if (!isReversal(plan.kind)) return [];
  return rows
    .filter(
      ({ kind, checkpoint }) => kind === 'turn' && checkpoint && plan.conversation?.abandons.includes(checkpoint.id),
    )
    .slice(0, TURNS_LISTED)
    .map(({ title }) => ({ words: `◆ ${headline(title)}`, indent: 3 }));
}

function gitSentences({ git }: Plan, label = 'git'): Sentence[] {
  if (!git?.isWanted) return [];
  const actions = gitActions(git).join('; ');
  return [...(actions ? [{ words: `${label}: ${actions}.` }] : []), ...describeGitLeft(git).map(warning)];
}

function remarkSentences({ request, tellsAgent, files }: Plan): Sentence[] {
  if (request.kind !== 'review' || !tellsAgent) return [];
  const remarks = remarksThatHold(request.remarks, new Set(files.map(({ path }) => path))).flatMap(asTold);
  if (remarks.length === 0) return [];
  const more = remarks.length - REMARKS_LISTED;
  return [
    { words: 'With your next prompt, the agent is told:' },
    ...remarks.slice(0, REMARKS_LISTED).map((remark) => ({ words: remarkLine(remark), style: 'accent', indent: 3 })),
    ...(more > 0 ? [{ words: `and ${more} more`, style: 'muted', indent: 3 }] : []),
  ];
}

function partSentences(part: Plan): Sentence[] {
  const name = basename(part.project);
  return [
    ...gitSentences(part, `git in ${name}`),
    ...describeNotes(part).map((note) => warning(`In ${name}: ${note}`)),
  ];
}

function describeChoice(view: PlanView, rows: readonly Row[]): Sentence[] {
  const failure = view.choices[view.chosen]?.failure;
  if (failure) return [warning(failure)];
  if (!view.shown) return [{ words: 'Working out the plan…', style: 'muted' }];
  const { plan } = view.shown;
  if (plan.obstacle)
    return [{ words: `✗ ${describeFailure(describeObstacle(plan.obstacle, WAYS_ON))}`, style: 'error' }];
  const summary = summarise(plan);
  return [
    ...leadingNotes(plan).map(warning),
    ...(summary ? [{ words: summary }] : []),
    ...droppedTurns(plan, rows),
    ...gitSentences(plan),
    ...otherNotes(plan).map(warning),
    ...plan.elsewhere.flatMap(partSentences),
    ...remarkSentences(plan),
  ];
}

/** With too few rows, the last sentences get one row each, and `key` is named as the way to read them in full. */
function fitted(sentences: readonly Sentence[], { width, height }: Area, key: string): Line[] {
  const parts = sentences.map(({ words, style, indent }) => paragraph(words, width, style, indent));
  if (parts.flat().length <= height) return parts.flat();
  for (let at = parts.length - 1; at >= 0 && parts.flat().length >= height; at--) {
    const { words, style, indent = 1 } = sentences[at] as Sentence;
    parts[at] = [clip([spaces(indent), text(words, style)], width - 1)];
  }
  const lines = parts.flat();
  const hidden = lines.length - (height - 1);
  const more = hidden > 0 ? `${count(hidden, 'more note')}. ` : '';
  return [
    ...lines.slice(0, height - 1),
    [text(` ${more}${key} shows the notes in full.`, hidden > 0 ? 'warning' : 'muted')],
  ];
}

export function explanationLines(view: PlanView, rows: readonly Row[], area: Area, key: string): Line[] {
  if (view.progress) return paragraph(view.progress, area.width, 'accent');
  const alert = view.alert ? [{ words: `! ${view.alert}`, style: 'error' }] : [];
  return fitted([...alert, ...describeChoice(view, rows)], area, key);
}

export function safetyNoteLines({ shown, progress }: PlanView, width: number): Line[] {
  if (!shown || progress || shown.plan.obstacle) return [];
  return paragraph('A safety checkpoint is taken first, so this can be undone.', width, 'muted');
}
