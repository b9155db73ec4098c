// One entry of the list as a line: its place in the graph, its title, its labels and its line counts.

import { formatDuration } from '../../../../base/durations.ts';
import { count } from '../../../../base/text.ts';
import {
  type CommandResult,
  EARLIER,
  fullBranchOf,
  isLocal,
  MAIN,
  type Row,
  type RowKind,
  SHORT_NAME_LENGTH,
  takenAt,
  toolOf,
} from '../../../../operations/index.ts';
import { omittedName } from '../../../wording/private.ts';
import { flagLabel } from '../../../wording/report.ts';
import { mayHaveLost, rowSource } from '../../reader/sources.ts';
import type { State } from '../../state.ts';
import { fitPath } from '../../text/cells.ts';
import { countsLine } from '../../text/counts.ts';
import { alignRight, clip, type Line, type Segment, spaces, spread, text, widthOf } from '../../text/line.ts';
import { bisectLabel } from './bisecting.ts';
import { clockTime, isAgentsRow, ownPins, pinsOn, sessionMark } from './labels.ts';
import type { Fold, ListEntry, RowEntry } from './list.ts';
import { highlightMatches } from './matches.ts';
import { checkResult, flagsOn, isInProgress, resultOf } from './steps.ts';

/** The parts of the state that a line depends on. */
export function rowContext({ list, timeline, filter, stats, details, bisection, search, mark, now }: State) {
  return { list, timeline, filter, stats, details, bisection, search, mark, now };
}

type RowContext = ReturnType<typeof rowContext>;

const NODES: Readonly<Record<Exclude<RowKind, 'step'>, Segment>> = {
  turn: ['◆', 'turn'],
  edits: ['◇', 'user'],
  uncertain: ['?', 'warning'],
  git: ['→', 'accent'],
  saved: ['●', 'accent'],
  rewind: ['←', 'accent'],
  tip: ['○', ''],
  compaction: ['─', 'muted'],
  session: ['·', 'muted'],
  gap: ['✗', 'error'],
};
const TITLE_STYLES: Readonly<Partial<Record<RowKind, string>>> = {
  gap: 'error',
  compaction: 'muted',
  session: 'muted',
};
const FOLD_MARKS: Readonly<Record<Fold, string>> = { closed: '▸', major: '▾', all: '▾' };
const RESULT_MARKS: Readonly<Record<CommandResult, Segment>> = {
  passed: ['✓ ', 'success'],
  failed: ['✗ ', 'error'],
  unknown: ['  ', ''],
};
/** In milliseconds. */
const SHORTEST_TIME_SHOWN = 100;
const COMMIT_MARK = text('● ', 'accent');
const FLAG_MARK = text('! ', 'warning strong');
const RAIL = text('│', 'rule');
/** Below this width, steps are indented less and the line counts are not aligned in columns. */
const NARROW = 48;
/** From this width, there is room for the number of files. */
const ROOMY = 66;

const foldOf = (entry: RowEntry): Fold | undefined => (entry.type === 'row' ? entry.fold : undefined);

/** The room is kept while the figures are on their way, so that nothing moves when they come. */
function statsColumns(context: RowContext, row: Row, width: number): Line {
  if (row.spans.length === 0 && !row.commit) return [];
  const stats = context.stats.get(rowSource(row, context.filter).key);
  if (width < NARROW) return alignRight(stats ? countsLine(stats) : [], 9);
  const files = stats && (stats.files > 1 || row.kind !== 'step') ? [text(count(stats.files, 'file'), 'muted')] : [];
  const lines = alignRight(stats ? countsLine(stats, 5) : [], 11);
  if (width >= ROOMY && (files.length > 0 || row.kind !== 'step')) return [...alignRight(files, 10), ...lines];
  return stats && stats.added + stats.removed === 0 ? alignRight(files, 11) : lines;
}

/** How a command went, or is going. */
function progressOf(context: RowContext, { row, turn }: RowEntry): Line {
  if (!turn || row.commit) return [];
  if (isInProgress(context, row)) {
    const isWaiting = context.timeline.agents.some(
      (agent) => agent.isWaiting && agent.steps.at(-1) === row.checkpoint?.id,
    );
    const elapsed = Math.max(0, context.now - Date.parse(row.time));
    return [isWaiting ? text('waiting for you', 'warning') : text(`running, ${formatDuration(elapsed)}`, 'success')];
  }
  const { exit, duration } = row.run ?? {};
  const time = duration === undefined || duration < SHORTEST_TIME_SHOWN ? undefined : formatDuration(duration);
  if (resultOf(context, turn, row) === 'failed') {
    const failures = context.details.get(turn.key)?.results.get(row.key)?.failures;
    const how = exit ? `exit ${exit}` : 'failed';
    return [text([failures ? `${failures} failed` : how, time].filter(Boolean).join(', '), 'error')];
  }
  return row.spans.length === 0 ? [text(time ?? '', 'muted')] : [];
}

/** Says where a row's work is, if it is not part of the present line. */
function placeLabel({ timeline }: RowContext, { checkpoint, kind, rewound, end }: Row): Line {
  const located = kind === 'turn' ? checkpoint : end;
  const place = located ? fullBranchOf(located) : MAIN;
  const isOnOtherBranch = end && kind !== 'step' && place !== (timeline.ownBranch ?? MAIN);
  // Work from before a fork is recorded on the older branch. It gets no label as long as it is also part of the current
  // one.
  if (isOnOtherBranch && (rewound || !end.anchor || !isLocal(end)))
    return [text(place === EARLIER ? '  (no code)' : `  (${place})`, 'accent')];
  return rewound && kind !== 'tip' ? [text('  (rewound)', 'muted')] : [];
}

function labelsOf(context: RowContext, entry: RowEntry): Line {
  if (entry.type !== 'row' || entry.turn?.rewound) return [];
  const { row, fold } = entry;
  const labels: Segment[] = [];
  if (context.mark?.key === row.key) labels.push(text('  ‹marked›', 'accent'));
  const showsSteps = fold !== undefined && fold !== 'closed';
  const pins = showsSteps ? ownPins(row, context.timeline.pins) : pinsOn(row, context.timeline.pins);
  for (const name of pins) labels.push(text(`  ⚑ ${name}`, 'pin'));
  if (row.kind === 'turn' && takenAt(row.checkpoint, 'prompt')?.risky) labels.push(text('  ! risky', 'warning'));
  const flags = entry.turn ? flagsOn(context, entry.turn, row) : [];
  for (const label of new Set(flags.map(flagLabel))) labels.push(text(`  ${label}`, 'warning'));
  if (row.chapters?.length) labels.push(text(`  ${count(row.chapters.length, 'commit')}`, 'muted'));
  if (row.ending && row.ending !== 'done') labels.push(text(`  (${row.ending})`, 'warning'));
  const [gone, ...more] = (mayHaveLost(row) && context.stats.get(rowSource(row, context.filter).key)?.vanished) || [];
  if (gone) {
    const label = `  ✗ ${omittedName(gone)}${more.length > 0 ? ` +${more.length}` : ''} gone`;
    labels.push(text(label, gone.reason === 'regenerable' ? 'muted' : 'warning'));
  }
  const conflicts = entry.isUndone ? undefined : row.completion?.conflicts;
  if (conflicts) labels.push(text(`  ✗ ${count(conflicts, 'conflict')}`, 'error'));
  if (entry.isUndone || entry.isUndoneLater) labels.push(text('  (undone)', 'muted'));
  return [...bisectLabel(context.bisection, row), ...labels, ...placeLabel(context, row)];
}

function sessionColumn({ list }: RowContext, row: Row): Line {
  if (list.sessions.size === 0) return [];
  const conversation = isAgentsRow(row) && row.kind !== 'step' ? row.checkpoint?.conversation : undefined;
  return conversation ? [sessionMark(conversation), spaces(1)] : [spaces(SHORT_NAME_LENGTH + 1)];
}

/** A flag takes the place of a ✓, which would say that all is well. */
export function reportMarks(result: CommandResult, isFlagged: boolean): Line {
  if (!isFlagged) return [RESULT_MARKS[result]];
  return result === 'failed' ? [RESULT_MARKS.failed, FLAG_MARK] : [FLAG_MARK];
}

/** All that stands before the title. */
function leadOf(context: RowContext, entry: RowEntry, width: number): Line {
  const { row, turn = row } = entry;
  const sideLine: Line = turn.rewound ? [RAIL, spaces(1)] : [];
  if (row.kind === 'step') {
    const result = resultOf(context, turn, row) === 'failed' ? 'failed' : checkResult(context, turn, row);
    const indent = width < NARROW ? [spaces(1)] : [spaces(8), ...sessionColumn(context, row)];
    const inChapter = entry.type === 'row' && entry.isInChapter ? [spaces(2)] : [];
    const mark = flagsOn(context, turn, row).length > 0 && result !== 'failed' ? FLAG_MARK : RESULT_MARKS[result];
    return [...sideLine, RAIL, ...indent, ...inChapter, row.commit ? COMMIT_MARK : mark];
  }
  const fold = foldOf(entry);
  const time = text(` ${clockTime(row.time)} `, 'muted');
  const foldMark = text(fold ? FOLD_MARKS[fold] : ' ', 'muted');
  const marks = reportMarks(checkResult(context, row), flagsOn(context, row, row).length > 0);
  return [...sideLine, NODES[row.kind], time, ...sessionColumn(context, row), foldMark, ...marks];
}

function stepTitle({ checkpoint, title }: Row, room: number): Line {
  const subagent = checkpoint?.anchor?.subagent;
  const lead: Line = [
    ...(subagent ? [text(`↳ ${subagent.type} `, 'session2')] : []),
    text(`${toolOf(checkpoint)?.name.padEnd(5)} `, 'accent'),
  ];
  const [detail] = text(title);
  const isCommand = toolOf(checkpoint)?.kind === 'shell';
  return [...lead, [isCommand ? detail : fitPath(detail, Math.max(8, room - widthOf(lead))), '']];
}

function titleOf(entry: RowEntry, room: number): Line {
  if (entry.type === 'smaller') return [text(count(entry.count, 'smaller step'), 'muted')];
  if (entry.row.commit) return [text(`${entry.row.commit.slice(0, 7)} `, 'accent'), text(entry.row.title)];
  if (entry.row.kind === 'step') return stepTitle(entry.row, room);
  return [text(entry.row.title, TITLE_STYLES[entry.row.kind])];
}

/** Rewound work loses its colours, but for the graph's and a search's. */
function dimmed([content, styles]: Segment): Segment {
  if (styles === 'rule') return [content, styles];
  return [content, styles.includes('match') ? 'muted match' : 'muted'];
}

function rowLine(context: RowContext, entry: RowEntry, width: number): Line {
  const { row } = entry;
  const lead = leadOf(context, entry, width);
  const progress = progressOf(context, entry);
  const stats = [spaces(1), ...progress, ...statsColumns(context, row, width), spaces(1)];
  const room = width - widthOf(lead) - widthOf(stats);
  // The labels may squeeze the title, but only down to half of the room.
  const leastTitleWidth = Math.min(widthOf([text(row.title)]), room >> 1);
  const labels = clip(labelsOf(context, entry), Math.max(0, room - leastTitleWidth));
  const titleRoom = room - widthOf(labels);
  const title = clip(highlightMatches(titleOf(entry, titleRoom), context.search), titleRoom);
  const line = spread([...lead, ...title, ...labels], stats, width);
  return row.rewound || (entry.type === 'row' && entry.isUndone) ? line.map(dimmed) : line;
}

export function entryLine(context: RowContext, entry: ListEntry, width: number): Line {
  if ('row' in entry) return rowLine(context, entry, width);
  return entry.type === 'now' ? [text('●', 'success'), text(' now', 'muted')] : [text('├─╯', 'rule')];
}
