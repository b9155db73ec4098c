import { formatAge } from '../../../base/durations.ts';
import { count } from '../../../base/text.ts';
import { EARLIER } from '../../../operations/inspect/earlier.ts';
import type { Row, RowKind } from '../../../operations/inspect/rows.ts';
import { isLocal, MAIN, placeOf } from '../../../store/entries.ts';
import type { Area } from '../layout.ts';
import { isAgentsRow, type ListEntry, ownPins, pinsOn, type RowEntry } from '../list.ts';
import { rowSource } from '../sources.ts';
import type { State } from '../state.ts';
import { fitPath } from '../text/cells.ts';
import { countsLine } from '../text/counts.ts';
import {
  alignRight,
  clip,
  fit,
  type Line,
  markRanges,
  over,
  type Segment,
  spaces,
  spread,
  text,
  under,
  widthOf,
} from '../text/line.ts';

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
const RAIL = text('│', 'rule');
const FILES_SHOWN_FROM = 66;

function statsOf(state: State, row: Row, width: number): Line {
  if (row.spans.length === 0) return [spaces(1)];
  const stats = state.stats.get(rowSource(state, row).key);
  const files = stats && (stats.files > 1 || row.kind !== 'step') ? [text(count(stats.files, 'file'), 'muted')] : [];
  // The room is kept while the figures are on their way, so that nothing moves when they come.
  if (width < 48) return [...alignRight(stats ? countsLine(stats) : [], 9), spaces(1)];
  if (stats && stats.added + stats.removed === 0 && width < FILES_SHOWN_FROM)
    return [...alignRight(files, 11), spaces(1)];
  return [
    ...(width >= FILES_SHOWN_FROM ? alignRight(files, 9) : []),
    ...alignRight(stats ? countsLine(stats, 5) : [], 11),
    spaces(1),
  ];
}

function marksOf(state: State, row: Row, isUnfolded: boolean): Line {
  const { checkpoint, kind, rewound, remark, end } = row;
  const place = placeOf(kind === 'turn' ? (checkpoint ?? {}) : (end ?? {}));
  // What all branches share is on the first of them, and needs no label while it is still part of this one.
  const isElsewhere =
    end && kind !== 'step' && place !== (state.timeline.ownBranch ?? MAIN) && (rewound || !end.anchor || !isLocal(end));
  return [
    ...(state.mark?.key === row.key ? [text('  ‹marked›', 'accent')] : []),
    ...(isUnfolded ? ownPins : pinsOn)(row, state.timeline.pins).map((name) => text(`  ⚑ ${name}`, 'pin')),
    ...(kind === 'turn' && checkpoint?.risky ? [text('  ! risky', 'warning')] : []),
    ...(kind === 'turn' && remark
      ? [text(remark.includes('interrupted') ? '  (interrupted)' : '  (failed)', 'warning')]
      : []),
    ...(isElsewhere
      ? [text(place === EARLIER ? '  (no code)' : `  (${place})`, 'accent')]
      : rewound && kind !== 'tip'
        ? [text('  (rewound)', 'muted')]
        : []),
  ];
}

function sessionTag({ list }: State, row: Row, width: number): Line {
  const number = isAgentsRow(row) ? list.sessions.get(row.checkpoint?.conversation ?? '') : undefined;
  if (number === undefined) return [];
  return [
    text(
      width < FILES_SHOWN_FROM ? `${number}: ` : `${row.checkpoint?.anchor?.agent} ${number}: `,
      `session${((number - 1) % 4) + 1}`,
    ),
  ];
}

function highlighted(line: Line, search: string): Line {
  const content = line
    .map(([part]) => part)
    .join('')
    .toLowerCase();
  const words = search
    .toLowerCase()
    .split(/\s+/)
    .filter((word) => word !== '' && content.includes(word));
  const ranges = words
    .map((word) => [content.indexOf(word), content.indexOf(word) + word.length] as const)
    .sort(([a], [b]) => a - b);
  return markRanges(
    line,
    ranges.filter(([start], index) => start >= (ranges[index - 1]?.[1] ?? 0)),
    'match',
  );
}

function stepTitle({ checkpoint, title }: Row, room: number): Line {
  const subagent = checkpoint?.anchor?.subagent;
  const lead: Line = [
    ...(subagent ? [text(`↳ ${subagent.type} `, 'session2')] : []),
    text(`${checkpoint?.tool?.name.padEnd(5)} `, 'accent'),
  ];
  const [detail] = text(title);
  return [
    ...lead,
    [checkpoint?.tool?.kind === 'shell' ? detail : fitPath(detail, Math.max(8, room - widthOf(lead))), ''],
  ];
}

function rowLine(state: State, entry: RowEntry, width: number, now: number): Line {
  const { row, turn } = entry;
  const side: Line = (turn ?? row).rewound ? [RAIL, spaces(1)] : [];
  const age = text(`${formatAge(now - Date.parse(row.time)).padStart(4)} `, 'muted');
  const fold = entry.type === 'row' && entry.fold ? (entry.fold === 'closed' ? '▸' : '▾') : ' ';
  const lead: Line =
    row.kind === 'step'
      ? [...side, RAIL, spaces(width < 48 ? 3 : 7)]
      : [...side, NODES[row.kind], age, text(`${fold} `, 'muted'), ...sessionTag(state, row, width)];
  const stats = statsOf(state, row, width);
  const room = width - widthOf(lead) - widthOf(stats);
  const marks =
    entry.type === 'row' && !turn?.rewound
      ? clip(marksOf(state, row, fold === '▾'), Math.max(0, room - Math.min(widthOf([text(row.title)]), room >> 1)))
      : [];
  const isQuiet = ['compaction', 'session'].includes(row.kind);
  const title: Line =
    entry.type === 'smaller'
      ? [text(count(entry.count, 'smaller step'), 'muted')]
      : row.kind === 'step'
        ? stepTitle(row, room - widthOf(marks))
        : [text(row.title, row.kind === 'gap' ? 'error' : isQuiet ? 'muted' : '')];
  const line = spread(
    [...lead, ...clip(highlighted(title, state.search), room - widthOf(marks)), ...marks],
    stats,
    width,
  );
  const dimmed = (styles: string) => (styles === 'rule' ? styles : styles.includes('match') ? 'muted match' : 'muted');
  return row.rewound ? line.map(([part, styles]) => [part, dimmed(styles)]) : line;
}

function entryLine(state: State, entry: ListEntry, width: number, now: number): Line {
  if ('row' in entry) return rowLine(state, entry, width, now);
  return entry.type === 'now' ? [text('●', 'success'), text(' now', 'muted')] : [text('├─╯', 'rule')];
}

export function timelineLines(state: State, { width, height }: Area, now: number): Line[] {
  if (state.list.entries.length === 0) return [[text(' Nothing matches this filter.', 'muted')]];
  return state.list.entries.slice(state.listTop, state.listTop + height).map((entry) => {
    const line = fit(entryLine(state, entry, width - 1, now), width - 1);
    if (entry.key !== state.selected) return [spaces(1), ...line];
    return state.focus === 'list'
      ? under('selection', [text('›', 'strong'), ...line])
      : over('strong', [text('›'), ...line]);
  });
}
