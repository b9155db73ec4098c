// The overview's rows and its preview, as lines.

import { formatAge, formatAgo } from '../../../../base/durations.ts';
import { count, headline } from '../../../../base/text.ts';
import {
  type Activity,
  type ConversationReport,
  type ConversationRow,
  shortNameOf,
} from '../../../../operations/index.ts';
import { isStale, totalsOf } from '../../../wording/report.ts';
import { reportLines } from '../../documents/report-lines.ts';
import type { Area } from '../../layout.ts';
import { alignRight, fit, type Line, paragraph, rule, type Segment, spaces, spread, text } from '../../text/line.ts';
import { sessionMark } from '../timeline/labels.ts';
import { reportMarks } from '../timeline/row-line.ts';
import { type OverviewEntry, type OverviewView, reportOf } from './state.ts';

const MARKS: Readonly<Record<Activity, Segment>> = {
  waiting: ['▲', 'warning strong'],
  working: ['●', 'success'],
  idle: ['●', 'accent'],
  moved: ['→', 'muted'],
  ended: ['○', 'muted'],
  removed: ['○', 'muted'],
};
const ACTIVITY_WIDTH = 13;
/** From these widths on, there is room for the number of files, and for the conversation's name and its agent. */
const WIDTH_FOR = { files: 70, names: 96 };

function activityOf({ activity, time }: ConversationRow, now: number): Segment {
  const age = formatAge(now - Date.parse(time));
  if (activity === 'waiting') return text(age === 'now' ? 'waiting' : `waiting, ${age}`, 'warning strong');
  if (activity === 'working') return text('working', 'success');
  if (activity === 'idle') return text(age === 'now' ? 'idle' : `idle, ${age}`);
  if (activity === 'ended') return text(age === 'now' ? 'ended' : `ended ${age} ago`, 'muted');
  return text(activity === 'moved' ? 'moved on' : 'removed', 'muted');
}

function marksOf(report: ConversationReport | undefined): Line {
  const last = report?.checks.at(-1)?.result;
  const isKnown = report && (last === 'failed' || (last === 'passed' && !isStale(report)));
  return fit(reportMarks(isKnown ? last : 'unknown', (report?.flags.length ?? 0) > 0), 4);
}

export interface Columns {
  readonly width: number;
  readonly place: number;
  readonly now: number;
  /** A folder as the user would write it. */
  folderOf(path: string): string;
}

function conversationLine(row: ConversationRow, view: OverviewView, { width, place, now }: Columns): Line {
  const report = reportOf(view, row);
  const files = report?.files ? [text(count(report.files, 'file'), 'muted')] : [];
  const isMarked = view.mark?.key === row.key;
  return [
    MARKS[row.activity],
    spaces(1),
    ...fit([text(row.place, 'accent')], place),
    spaces(2),
    ...(width >= WIDTH_FOR.names
      ? [sessionMark(row.conversation), spaces(1), ...fit([text(row.agent, 'muted')], 9)]
      : []),
    ...fit([activityOf(row, now)], ACTIVITY_WIDTH + 1),
    ...marksOf(report),
    ...(width >= WIDTH_FOR.files ? [...alignRight(files, 8), spaces(2)] : []),
    text(isMarked ? '‹marked› ' : '', 'accent'),
    text(report?.title ?? row.title ?? 'No prompt yet', (report?.title ?? row.title) ? '' : 'muted'),
  ];
}

/** Without the margin, which has the pointer. */
export function entryLine(
  entry: Exclude<OverviewEntry, { type: 'project' }>,
  view: OverviewView,
  columns: Columns,
): Line {
  if (entry.type === 'row') return conversationLine(entry.row, view, columns);
  if (entry.type === 'older') return [text('… older conversations', 'muted')];
  const { project, checkpoint, isAgents } = entry.found;
  const place = text(
    ` ${columns.folderOf(project)} ${formatAge(columns.now - Date.parse(checkpoint.time)).padStart(4)} `,
    'muted',
  );
  return spread(
    [isAgents ? text('◆ ', 'turn') : text('◇ ', 'user'), text(checkpoint.description)],
    [place],
    columns.width - 1,
  );
}

function speech(speaker: string, words: string | undefined, rows: number, width: number, isEnd: boolean): Line[] {
  const label = text(` ${speaker}`.padEnd(9), speaker === 'you' ? 'strong user' : 'strong agent');
  const lines =
    words && rows > 0
      ? paragraph(
          words
            .trim()
            .replace(/\n\s*\n/g, '\n')
            .slice(-4000),
          width - 9,
          '',
          0,
        )
      : [];
  return (isEnd ? lines.slice(-rows) : lines.slice(0, rows)).map((line, index) => [
    index === 0 ? label : spaces(9),
    ...line,
  ]);
}

/** The conversation's report, and then its last words. */
export function previewLines(
  row: ConversationRow,
  view: OverviewView,
  columns: Columns,
  { width, height }: Area,
): Line[] {
  const known = view.reports.get(row.key)?.report;
  const name = [
    text(`${row.agent} ${shortNameOf(row.conversation)}`, 'strong'),
    text(` in ${columns.folderOf(row.project)}`, 'muted'),
  ];
  const heading = rule(name, [text(formatAgo(columns.now - Date.parse(row.time)), 'muted')], width);
  if (typeof known !== 'object') return [heading, ...paragraph(known ?? 'Reading…', width, known ? 'error' : 'muted')];
  const turns = `${count(known.turns, 'turn')}${known.isPartial ? ' or more' : ''}`;
  const report = reportLines(
    [turns, ...totalsOf(known)],
    known.flags,
    width,
    Math.max(2, Math.min(height - 3, 5), (height - 3) >> 1),
  );
  const asked = speech('you', headline(known.last?.prompt ?? '', 400), height > 12 ? 3 : 1, width, false);
  const asking: Line[] = row.asksAbout ? [[text(` ▲ asks about ${headline(row.asksAbout, 200)}`, 'warning')]] : [];
  const room = height - 1 - asking.length - report.length - asked.length;
  return [heading, ...asking, ...report, ...asked, ...speech(row.agent, known.last?.reply, room, width, true)].slice(
    0,
    height,
  );
}
